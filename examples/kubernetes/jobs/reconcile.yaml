# Applies the spec to the running cluster, which files alone never reach.
apiVersion: batch/v1
kind: Job
metadata:
  name: nifi-reconcile
  namespace: nifi
spec:
  # With Kubernetes' growing pauses, this outlasts a first start.
  backoffLimit: 8
  podFailurePolicy:
    rules:
      # Bad usage, or a safety check: trying again would not help.
      - action: FailJob
        onExitCodes: {operator: In, values: [2, 3]}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: reconcile
          image: nifi-nifikit:2.6.0
          command:
            - reconcile
            - -spec=/etc/nifi/access/spec.yaml
            - -url=https://nifi-0.nifi.nifi.svc.cluster.local:8443,https://nifi-1.nifi.nifi.svc.cluster.local:8443
            - -ca=/etc/nifi/admin/ca.crt
            - -cert=/etc/nifi/admin/tls.crt
            - -key=/etc/nifi/admin/tls.key
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: admin, mountPath: /etc/nifi/admin, readOnly: true}
            - {name: access, mountPath: /etc/nifi/access, readOnly: true}
      volumes:
        - {name: admin, secret: {secretName: nifi-admin}}
        - {name: access, configMap: {name: nifi-access}}
