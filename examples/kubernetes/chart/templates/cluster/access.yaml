{{- if not .Values.operator.enabled }}
# Who may do what. The init container and the reconcile Job both apply it.
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-access, namespace: {{ .Release.Namespace }}}
data:
  spec.yaml: |
    {{- include "nifi.access" . | nindent 4 }}
{{- end }}
