# Written by examples/kubernetes/render. Change the chart, or a copy of this file.
---
# The lines that prepare-conf lays over the image's own, at each start of a pod.
apiVersion: v1
kind: ConfigMap
metadata: {name: nifi-conf, namespace: nifi}
data:
  nifi.properties: |
    nifi.cluster.flow.election.max.wait.time=3 mins
    nifi.cluster.is.node=true
    nifi.cluster.leader.election.implementation=KubernetesLeaderElectionManager
    nifi.cluster.load.balance.connections.per.node=4
    nifi.cluster.node.address=${POD_NAME}.nifi.nifi.svc.cluster.local
    nifi.cluster.node.protocol.port=11443
    nifi.cluster.protocol.is.secure=true
    nifi.nar.library.autoload.directory=./nar_extensions
    nifi.python.command=python3
    nifi.python.extensions.source.directory.default=./python_extensions
    nifi.remote.input.host=${POD_NAME}.nifi.nifi.svc.cluster.local
    nifi.remote.input.socket.port=10000
    nifi.security.autoreload.enabled=true
    nifi.security.keyPasswd=${STORE_PASSWORD}
    nifi.security.keystore=/etc/nifi/stores/keystore.p12
    nifi.security.keystorePasswd=${STORE_PASSWORD}
    nifi.security.keystoreType=PKCS12
    nifi.security.truststore=/etc/nifi/stores/truststore.p12
    nifi.security.truststorePasswd=${STORE_PASSWORD}
    nifi.security.truststoreType=PKCS12
    nifi.security.user.login.identity.provider=
    nifi.sensitive.props.key=${SENSITIVE_PROPS_KEY}
    nifi.state.management.provider.cluster=kubernetes-provider
    nifi.web.https.host=${POD_NAME}.nifi.nifi.svc.cluster.local
    nifi.web.proxy.host=
  bootstrap.conf: |
    java.arg.2=-Xms2g
    java.arg.3=-Xmx2g
