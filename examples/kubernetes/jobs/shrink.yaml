# Drains every node but those in -keep. Lower the replica count only once it is complete.
apiVersion: batch/v1
kind: Job
metadata:
  name: nifi-shrink
  namespace: nifi
spec:
  backoffLimit: 3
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
        - name: shrink
          image: nifi-nifikit:2.6.0
          command:
            - shrink
            - -keep=nifi-0,nifi-1
            - -timeout=30m
            - -url=https://nifi-0.nifi.nifi.svc.cluster.local:8443,https://nifi-1.nifi.nifi.svc.cluster.local:8443
            - -ca=/etc/nifi/admin/ca.crt
            - -cert=/etc/nifi/admin/tls.crt
            - -key=/etc/nifi/admin/tls.key
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: admin, mountPath: /etc/nifi/admin, readOnly: true}
      volumes:
        - {name: admin, secret: {secretName: nifi-admin}}
