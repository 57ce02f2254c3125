{{/* The pods' names are POD.DOMAIN. */}}
{{- define "nifi.domain" -}}
{{ .Release.Name }}.{{ .Release.Namespace }}.svc.{{ .Values.clusterDomain }}
{{- end }}

{{- define "nifi.labels" -}}
{app.kubernetes.io/name: {{ .Release.Name }}}
{{- end }}

{{/* A client learns of the other nodes from either of these. */}}
{{- define "nifi.urls" -}}
https://{{ .Release.Name }}-0.{{ include "nifi.domain" . }}:8443,https://{{ .Release.Name }}-1.{{ include "nifi.domain" . }}:8443
{{- end }}

{{- define "nifi.storesSecret" -}}
{{ .Release.Name }}-node{{ if .Values.certificates.issuerRef.name }}-tls{{ end }}
{{- end }}
