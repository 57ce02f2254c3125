# Written by examples/kubernetes/render. Change the chart, or a copy of this file.
---
# Drains the nodes that a lower replica count removes. The count may fall only once it is complete.
apiVersion: batch/v1
kind: Job
metadata:
  name: nifi-shrink
  namespace: nifi
  annotations: {helm.sh/hook: "pre-upgrade,pre-rollback"}
spec:
  backoffLimit: 3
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
            - shrink
            - --replicas=2
            - --timeout=30m
            - --url=https://nifi-0.nifi.nifi.svc.cluster.local:8443,https://nifi-1.nifi.nifi.svc.cluster.local:8443
            - --ca=/etc/nifi/admin/ca.crt
            - --cert=/etc/nifi/admin/tls.crt
            - --key=/etc/nifi/admin/tls.key
          volumeMounts:
            - {name: admin, mountPath: /etc/nifi/admin, readOnly: true}
      volumes:
        - {name: admin, secret: {secretName: nifi-admin}}
