# The image that ../Dockerfile builds.
image: nifi-nifikit:2.6.0
imagePullSecrets: []

# Before an upgrade or a rollback lowers this, the nodes that go are drained.
replicas: 3
# Only for rendering plain manifests: leaves the StatefulSet's count to kubectl scale.
scaleByHand: false

heap: 2g
resources:
  requests: {cpu: "1", memory: 4Gi}
  limits: {memory: 4Gi}
# Neither can be changed on a StatefulSet that exists. An empty class is the default one.
storage: {size: 50Gi, className: ""}
nodeSelector: {}
tolerations: []
affinity: {}
# The operator needs the same, as -cluster-domain.
clusterDomain: cluster.local

# Allows processors written in Python, as the official image does.
python: true
# Lines of nifi.properties, over the chart's own. A change restarts the nodes in turn.
# ${POD_NAME} in a value stands for the name of the pod.
properties: {}
# A Secret whose files are laid over NiFi's conf folder at each start, such as an
# authorizers.xml for LDAP. A nifi.properties in it holds only the lines to change.
confSecret: ""

# What NiFi sees in the two certificates. The chart adds both to the spec.
identities:
  admin: CN=admin
  node: CN=nifi-node
# Who else may do what, as a spec for nifikit reconcile.
access:
  users: []

certificates:
  # With a name, cert-manager issues both certificates. The issuer must supply its CA.
  issuerRef: {name: "", kind: Issuer}

snapshots:
  # When to save users and policies in the Secret NAME-snapshot. Empty means never.
  # The operator ignores this, and saves them at its -access-interval.
  schedule: "17 * * * *"

budget:
  maxUnavailable: 1

# Drains a node whenever its pod stops. Only for data that does not outlive the pod.
drainOnStop: false

# A way to the UI from outside.
route:
  # The public name. Empty means no route.
  host: ""
  # Ingress or Gateway.
  kind: Ingress
  # passthrough keeps client certificates. terminate allows sessions by cookie.
  tls: passthrough
  # For an Ingress: its class, and with terminate the Secret of the public certificate.
  className: ""
  secretName: ""
  annotations: {}
  # For a Gateway: its listeners, and with terminate a ConfigMap with the nodes' ca.crt.
  parentRefs: []
  caConfigMap: ""

operator:
  # Renders a NiFiCluster for the operator, in place of the StatefulSet and its Jobs.
  # Never change it on a release that exists: the two use different volumes.
  enabled: false
  # More of that resource's spec, such as autoscale or drainOnDisruption.
  spec: {}
