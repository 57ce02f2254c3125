{{- if not .Values.operator.enabled }}
{{- if and .Values.scaleByHand .Release.IsUpgrade }}{{ fail "scaleByHand is only for plain manifests: under Helm, set replicas" }}{{ end }}
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
spec:
  {{- if .Values.scaleByHand }}
  # No replicas here: applying this file again must never remove undrained nodes.
  {{- else }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  serviceName: {{ .Release.Name }}
  # Started in order, the first pod would hold the flow election alone. Had it lost
  # its volume, its empty flow would then replace everyone's.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{ include "nifi.labels" . }}
  template:
    {{- include "nifi.pod" . | nindent 4 }}
        - {name: access, configMap: {name: {{ .Release.Name }}-access}}
        - {name: snapshot, secret: {secretName: {{ .Release.Name }}-snapshot, optional: true}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ .Values.storage.size }}}
  # Kubernetes cannot know whether a volume still holds FlowFiles.
  persistentVolumeClaimRetentionPolicy: {whenScaled: Retain, whenDeleted: Retain}
{{- end }}
