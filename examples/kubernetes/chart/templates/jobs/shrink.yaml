{{- if not .Values.operator.enabled }}
# Drains the nodes that a lower replica count removes. The count may fall only once it is complete.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-shrink
  namespace: {{ .Release.Namespace }}
  annotations: {helm.sh/hook: "pre-upgrade,pre-rollback"}
spec:
  {{- include "nifi.job" (dict "root" . "retries" 3
    "command" (list "nifikit" "shrink" (printf "--replicas=%d" (int .Values.replicas)) "--timeout=30m")) | nindent 2 }}
{{- end }}
