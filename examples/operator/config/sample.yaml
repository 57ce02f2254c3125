# The pod of the StatefulSet recipe in examples/kubernetes, which explains it.
apiVersion: nifikit.example.com/v1alpha1
kind: NiFiCluster
metadata:
  name: nifi
spec:
  replicas: 3
  clientSecret: nifi-admin
  nodeIdentity: CN=nifi-node
  storage: {size: 50Gi}
  access:
    users:
      - {identity: CN=admin, roles: [admin]}
      - identity: CN=nifi-node
        grants: # for the readiness probe
          - {resource: /flow, action: read}
          - {resource: /controller, action: read}
      - identity: CN=alice
    groups:
      - {name: analysts, members: [CN=alice], roles: [reader]}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nifi}
    spec:
      serviceAccountName: nifi
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: prepare-conf
          image: nifi-nifikit:2.6.0
          command: [prepare-conf, /data/conf]
          securityContext: &unprivileged
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
        - name: reconcile
          image: nifi-nifikit:2.6.0
          command:
            - reconcile
            - -home=/opt/nifi/nifi-current
            - -spec=/etc/nifi/access/spec.json
            - -snapshot=/etc/nifi/snapshot/snapshot.json
            - -replace-damaged
          securityContext: *unprivileged
          volumeMounts:
            - {name: data, mountPath: /opt/nifi/nifi-current/conf, subPath: conf}
            - {name: access, mountPath: /etc/nifi/access, readOnly: true}
            - {name: snapshot, mountPath: /etc/nifi/snapshot, readOnly: true}
      containers:
        - name: nifi
          image: nifi-nifikit:2.6.0
          envFrom:
            - configMapRef: {name: nifi-settings}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - {name: NIFI_CLUSTER_ADDRESS, value: $(POD_NAME).nifi.nifi.svc.cluster.local}
            - {name: NIFI_WEB_HTTPS_HOST, value: $(NIFI_CLUSTER_ADDRESS)}
            - {name: NIFI_REMOTE_INPUT_HOST, value: $(NIFI_CLUSTER_ADDRESS)}
            - name: NIFI_SENSITIVE_PROPS_KEY
              valueFrom: {secretKeyRef: {name: nifi-node, key: sensitive-props-key}}
            - {name: KEYSTORE_PASSWORD, valueFrom: &password {secretKeyRef: {name: nifi-node, key: password}}}
            - {name: TRUSTSTORE_PASSWORD, valueFrom: *password}
            - {name: NIFI_KEYSTORE_PASSWORD, valueFrom: *password}
            - {name: NIFI_TRUSTSTORE_PASSWORD, valueFrom: *password}
          ports:
            - {name: https, containerPort: 8443}
            - {name: cluster, containerPort: 11443}
            - {name: load-balance, containerPort: 6342}
          readinessProbe:
            exec:
              command:
                - sh
                - -uc
                - >-
                  nodes -ready "$POD_NAME" -url "https://$NIFI_CLUSTER_ADDRESS:8443"
                  -keystore "$KEYSTORE_PATH" -truststore "$TRUSTSTORE_PATH"
            periodSeconds: 15
            timeoutSeconds: 10
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext: *unprivileged
          volumeMounts:
            - {name: tls, mountPath: /etc/nifi/tls, readOnly: true}
            - {name: data, mountPath: /opt/nifi/nifi-current/conf, subPath: conf}
            - {name: data, mountPath: /opt/nifi/nifi-current/state, subPath: state}
            - {name: data, mountPath: /opt/nifi/nifi-current/database_repository, subPath: database}
            - {name: data, mountPath: /opt/nifi/nifi-current/flowfile_repository, subPath: flowfile}
            - {name: data, mountPath: /opt/nifi/nifi-current/content_repository, subPath: content}
            - {name: data, mountPath: /opt/nifi/nifi-current/provenance_repository, subPath: provenance}
            - {name: data, mountPath: /opt/nifi/nifi-current/nar_repository, subPath: nars}
            - {name: data, mountPath: /opt/nifi/nifi-current/assets, subPath: assets}
      volumes:
        - {name: tls, secret: {secretName: nifi-node}}
