{{- define "nifi.access" -}}
{{- /* A spec that names a user twice is invalid, and would keep every pod from starting. */}}
{{- if eq .Values.identities.admin .Values.identities.node }}{{ fail "identities: admin and node must differ" }}{{ end }}
{{- range .Values.access.users }}
{{- if has .identity (values $.Values.identities) }}
{{- fail (printf "access.users: the chart adds %q itself: take it out, and give it more through a group" .identity) }}
{{- end }}
{{- end -}}
version: 1
users:
  - identity: {{ toJson .Values.identities.admin }}
    roles: [admin]
  # All pods share one certificate, so a new pod needs no admission.
  - identity: {{ toJson .Values.identities.node }}
    roles: [node]
    grants: # for the readiness probe
      - {resource: /flow, action: read}
      - {resource: /controller, action: read}
  {{- with .Values.access.users }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- with omit .Values.access "version" "users" }}
{{ toYaml . }}
{{- end }}
{{- end }}
