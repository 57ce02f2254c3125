# Variables that the official image's start script turns into nifi.properties.
apiVersion: v1
kind: ConfigMap
metadata:
  name: nifi-settings
  namespace: nifi
data:
  AUTH: tls
  KEYSTORE_PATH: /etc/nifi/tls/keystore.p12
  KEYSTORE_TYPE: PKCS12
  TRUSTSTORE_PATH: /etc/nifi/tls/truststore.p12
  TRUSTSTORE_TYPE: PKCS12
  NIFI_JVM_HEAP_INIT: 2g
  NIFI_JVM_HEAP_MAX: 2g
  NIFI_CLUSTER_IS_NODE: "true"
  NIFI_CLUSTER_NODE_PROTOCOL_PORT: "11443"
  NIFI_CLUSTER_LEADER_ELECTION_IMPLEMENTATION: KubernetesLeaderElectionManager
  NIFI_STATE_MANAGEMENT_PROVIDER_CLUSTER: kubernetes-provider
  # After a full stop the nodes vote on a flow. The wait must be long enough for
  # all to start, or a node that lost its volume can win with an empty flow.
  NIFI_ELECTION_MAX_WAIT: 3 mins
