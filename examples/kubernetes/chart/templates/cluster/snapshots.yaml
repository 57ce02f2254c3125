{{- if and .Values.snapshots.schedule (not .Values.operator.enabled) }}
{{- $name := printf "%s-snapshot" .Release.Name }}
# Saves users and policies in a Secret, from which a starting pod restores wiped files.
apiVersion: batch/v1
kind: CronJob
metadata: {name: {{ $name }}, namespace: {{ .Release.Namespace }}}
spec:
  schedule: {{ quote .Values.snapshots.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # Or a Job whose pod never starts, as with a mistyped image, would forbid all later ones.
      activeDeadlineSeconds: 3600
      {{- include "nifi.job" (dict "root" . "retries" 3 "account" $name
        "command" (list "save-snapshot" $name "/etc/nifi/snapshot")
        "mount" "snapshot" "volume" (printf "secret: {secretName: %s, optional: true}" $name)) | nindent 6 }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ $name }}, namespace: {{ .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ $name }}, namespace: {{ .Release.Namespace }}}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ $name }}], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ $name }}, namespace: {{ .Release.Namespace }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace }}}
{{- end }}
