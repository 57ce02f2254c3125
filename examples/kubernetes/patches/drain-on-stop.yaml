# Drains a node whenever its pod stops. Only for data that does not outlive the
# pod: see the README.
spec:
  template:
    spec:
      # The hook and NiFi's own shutdown share this time.
      terminationGracePeriodSeconds: 660
      containers:
        - name: nifi
          lifecycle:
            preStop:
              exec:
                command:
                  - sh
                  - -uc
                  - >-
                    drain -node "$POD_NAME" -timeout 10m
                    -url "https://$NIFI_CLUSTER_ADDRESS:8443,https://nifi-0.nifi.nifi.svc.cluster.local:8443,https://nifi-1.nifi.nifi.svc.cluster.local:8443"
                    -ca /etc/nifi/admin/ca.crt -cert /etc/nifi/admin/tls.crt -key /etc/nifi/admin/tls.key
                    >/proc/1/fd/1 2>&1
          volumeMounts:
            - {name: admin, mountPath: /etc/nifi/admin, readOnly: true}
      volumes:
        - {name: admin, secret: {secretName: nifi-admin}}
