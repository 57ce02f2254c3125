{{- define "nifi.access" -}}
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
