{{- if .Values.operator.enabled }}
apiVersion: nifikit.example.com/v1alpha1
kind: NiFiCluster
metadata: {name: {{ .Release.Name }}}
spec:
  {{- /* With autoscale the count is the operator's, and an upgrade must leave it as it is. */}}
  {{- $live := and .Values.operator.spec.autoscale (lookup "nifikit.example.com/v1alpha1" "NiFiCluster" .Release.Namespace .Release.Name) }}
  replicas: {{ if $live }}{{ $live.spec.replicas }}{{ else }}{{ .Values.replicas }}{{ end }}
  clientSecret: {{ .Release.Name }}-admin
  nodeIdentity: {{ quote .Values.identities.node }}
  storage: {size: {{ .Values.storage.size }}{{ with .Values.storage.className }}, className: {{ quote . }}{{ end }}}
  {{- with .Values.operator.spec }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  access:
    {{- include "nifi.access" . | nindent 4 }}
  template:
    {{- include "nifi.pod" . | nindent 4 }}
{{- end }}
