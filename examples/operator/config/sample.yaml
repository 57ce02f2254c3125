# Written by examples/kubernetes/render. Change the chart, or a copy of this file.
---
apiVersion: nifikit.example.com/v1alpha1
kind: NiFiCluster
metadata: {name: nifi}
spec:
  replicas: 3
  clientSecret: nifi-admin
  nodeIdentity: "CN=nifi-node"
  storage: {size: 50Gi}
  access:
    version: 1
    users:
      - identity: "CN=admin"
        roles: [admin]
      # All pods share one certificate, so a new pod needs no admission.
      - identity: "CN=nifi-node"
        roles: [node]
        grants: # for the readiness probe
          - {resource: /flow, action: read}
          - {resource: /controller, action: read}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nifi}
      annotations:
        checksum/settings: "d9f3e4f94c5ae86d17d9f66c354beb8e172caa2792953eaeacae195cc01a0fcb"
        kubectl.kubernetes.io/default-container: nifi
        # Or the autoscaler never removes the machine of a pod whose controller it does not know.
        cluster-autoscaler.kubernetes.io/safe-to-evict: "true"
    spec:
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      serviceAccountName: nifi
      terminationGracePeriodSeconds: 60
      initContainers:
        - name: prepare-conf
          image: "nifi-nifikit:2.6.0"
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          command: [prepare-conf, /data/conf, /etc/nifi/settings]
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: STORE_PASSWORD, valueFrom: {secretKeyRef: {name: nifi-node, key: password}}}
            - {name: SENSITIVE_PROPS_KEY, valueFrom: {secretKeyRef: {name: nifi-node, key: sensitive-props-key}}}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: settings, mountPath: /etc/nifi/settings, readOnly: true}
        - name: copy-stores
          image: "nifi-nifikit:2.6.0"
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          command: [copy-stores, /etc/nifi/tls, /etc/nifi/stores]
          volumeMounts:
            - {name: tls, mountPath: /etc/nifi/tls, readOnly: true}
            - {name: stores, mountPath: /etc/nifi/stores}
        - name: reconcile
          image: "nifi-nifikit:2.6.0"
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          command:
            - nifikit
            - reconcile
            - --home=/opt/nifi/nifi-current
            - --spec=/etc/nifi/access/spec.json
            - --snapshot=/etc/nifi/snapshot/snapshot.json
            - --replace-damaged
            - --before-start
          volumeMounts:
            - {name: data, mountPath: /opt/nifi/nifi-current/conf, subPath: conf}
            - {name: access, mountPath: /etc/nifi/access, readOnly: true}
            - {name: snapshot, mountPath: /etc/nifi/snapshot, readOnly: true}
      containers:
        - name: nifi
          image: "nifi-nifikit:2.6.0"
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          # The image's own start script would overwrite the settings.
          command: [sh, -c, tail -F logs/nifi-app.log 2>/dev/null & exec bin/nifi.sh run]
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            # nifikit, in this container, speaks to its own node as that node.
            - {name: NIFIKIT_URL, value: "https://$(POD_NAME).nifi.nifi.svc.cluster.local:8443"}
            - {name: NIFIKIT_KEYSTORE, value: /etc/nifi/stores/keystore.p12}
            - {name: NIFIKIT_TRUSTSTORE, value: /etc/nifi/stores/truststore.p12}
            - {name: NIFI_KEYSTORE_PASSWORD, valueFrom: {secretKeyRef: {name: nifi-node, key: password}}}
            - {name: NIFI_TRUSTSTORE_PASSWORD, valueFrom: {secretKeyRef: {name: nifi-node, key: password}}}
          ports:
            - {name: https, containerPort: 8443}
            - {name: cluster, containerPort: 11443}
            - {name: load-balance, containerPort: 6342}
          # Ready means connected; an open port does not. There is no liveness
          # probe, because a drained node that is restarted joins again.
          readinessProbe:
            exec:
              command: [sh, -uc, nifikit nodes --ready "$POD_NAME"]
            periodSeconds: 10
            timeoutSeconds: 10
          resources: {"limits":{"memory":"4Gi"},"requests":{"cpu":"1","memory":"4Gi"}}
          volumeMounts:
            - {name: stores, mountPath: /etc/nifi/stores, readOnly: true}
            - {name: data, mountPath: /opt/nifi/nifi-current/conf, subPath: conf}
            - {name: data, mountPath: /opt/nifi/nifi-current/state, subPath: state}
            - {name: data, mountPath: /opt/nifi/nifi-current/database_repository, subPath: database}
            - {name: data, mountPath: /opt/nifi/nifi-current/flowfile_repository, subPath: flowfile}
            - {name: data, mountPath: /opt/nifi/nifi-current/content_repository, subPath: content}
            - {name: data, mountPath: /opt/nifi/nifi-current/provenance_repository, subPath: provenance}
            - {name: data, mountPath: /opt/nifi/nifi-current/nar_repository, subPath: nars}
            - {name: data, mountPath: /opt/nifi/nifi-current/assets, subPath: assets}
        - name: renew-stores
          image: "nifi-nifikit:2.6.0"
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          command: [copy-stores, /etc/nifi/tls, /etc/nifi/stores, "5"]
          resources:
            requests: {cpu: 5m, memory: 8Mi}
            limits: {memory: 32Mi}
          volumeMounts:
            - {name: tls, mountPath: /etc/nifi/tls, readOnly: true}
            - {name: stores, mountPath: /etc/nifi/stores}
      volumes:
        - {name: settings, configMap: {name: nifi-conf}}
        - {name: tls, secret: {secretName: nifi-node}}
        - {name: stores, emptyDir: {medium: Memory}}
