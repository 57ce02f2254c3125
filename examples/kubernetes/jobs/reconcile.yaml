# Written by examples/kubernetes/render. Change the chart, or a copy of this file.
---
# Applies the spec to the running cluster, which files alone never reach. With
# Kubernetes' growing pauses, its retries outlast a first start.
apiVersion: batch/v1
kind: Job
metadata:
  name: nifi-reconcile
  namespace: nifi
  annotations: {helm.sh/hook: "post-install,post-upgrade,post-rollback"}
spec:
  backoffLimit: 8
  podFailurePolicy:
    rules:
      # Bad usage, or a safety check: trying again would not help.
      - action: FailJob
        onExitCodes: {operator: In, values: [2, 3]}
  template:
    spec:
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: nifikit
          image: "nifi-nifikit:2.6.0"
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          command:
            - nifikit
            - reconcile
            - --spec=/etc/nifi/access/spec.yaml
            - --url=https://nifi-0.nifi.nifi.svc.cluster.local:8443,https://nifi-1.nifi.nifi.svc.cluster.local:8443
            - --ca=/etc/nifi/admin/ca.crt
            - --cert=/etc/nifi/admin/tls.crt
            - --key=/etc/nifi/admin/tls.key
          volumeMounts:
            - {name: admin, mountPath: /etc/nifi/admin, readOnly: true}
            - {name: access, mountPath: /etc/nifi/access, readOnly: true}
      volumes:
        - {name: admin, secret: {secretName: nifi-admin}}
        - {name: access, configMap: {name: nifi-access}}
