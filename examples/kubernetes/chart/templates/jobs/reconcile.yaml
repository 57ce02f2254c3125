{{- if not .Values.operator.enabled }}
# Applies the spec to the running cluster, which files alone never reach. With
# Kubernetes' growing pauses, its retries outlast a first start.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-reconcile
  namespace: {{ .Release.Namespace }}
  annotations: {helm.sh/hook: "post-install,post-upgrade,post-rollback"}
spec:
  {{- include "nifi.job" (dict "root" . "retries" 8
    "command" (list "nifikit" "reconcile" "--spec=/etc/nifi/access/spec.yaml")
    "mount" "access" "volume" (printf "configMap: {name: %s-access}" .Release.Name)) | nindent 2 }}
{{- end }}
