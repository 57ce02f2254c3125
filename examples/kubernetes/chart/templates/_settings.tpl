{{/* prepare-conf fills in the variables. */}}
{{- define "nifi.defaults" -}}
{{- $host := printf "${POD_NAME}.%s" (include "nifi.domain" .) }}
nifi.nar.library.autoload.directory: ./nar_extensions
{{- if .Values.python }}
nifi.python.command: python3
{{- end }}
nifi.python.extensions.source.directory.default: ./python_extensions
nifi.web.https.host: {{ $host }}
nifi.web.proxy.host: {{ with .Values.route.host }}{{ . }},{{ . }}:443{{ else }}""{{ end }}
nifi.remote.input.host: {{ $host }}
nifi.remote.input.socket.port: "10000"
nifi.sensitive.props.key: ${SENSITIVE_PROPS_KEY}
nifi.security.autoreload.enabled: "true"
nifi.security.keystore: /etc/nifi/stores/keystore.p12
nifi.security.keystoreType: PKCS12
nifi.security.keystorePasswd: ${STORE_PASSWORD}
nifi.security.keyPasswd: ${STORE_PASSWORD}
nifi.security.truststore: /etc/nifi/stores/truststore.p12
nifi.security.truststoreType: PKCS12
nifi.security.truststorePasswd: ${STORE_PASSWORD}
nifi.security.user.login.identity.provider: ""
nifi.state.management.provider.cluster: kubernetes-provider
nifi.cluster.is.node: "true"
nifi.cluster.protocol.is.secure: "true"
nifi.cluster.node.address: {{ $host }}
nifi.cluster.node.protocol.port: "11443"
{{- /* Four sockets offload large FlowFiles faster than the shipped one. */}}
nifi.cluster.load.balance.connections.per.node: "4"
nifi.cluster.leader.election.implementation: KubernetesLeaderElectionManager
{{- /* After a full stop the nodes vote on a flow. The wait must be long enough for all
to start, or a node that lost its volume can win with an empty flow. */}}
nifi.cluster.flow.election.max.wait.time: 3 mins
{{- end }}

{{- define "nifi.settings" -}}
nifi.properties: |
{{- $properties := include "nifi.defaults" . | fromYaml }}
{{- range $key, $value := .Values.properties }}{{ $_ := set $properties $key $value }}{{ end }}
{{- range $key, $value := $properties }}
  {{ $key }}={{ replace "\\" "\\\\" $value }}
{{- end }}
bootstrap.conf: |
  java.arg.2=-Xms{{ .Values.heap }}
  java.arg.3=-Xmx{{ .Values.heap }}
{{- end }}
