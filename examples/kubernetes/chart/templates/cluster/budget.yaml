# An eviction waits until the nodes that were evicted before are connected again.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
spec:
  maxUnavailable: {{ .Values.budget.maxUnavailable }}
  selector:
    matchLabels: {{ include "nifi.labels" . }}
