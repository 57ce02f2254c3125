# The lines that prepare-conf lays over the image's own, at each start of a pod.
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-conf, namespace: {{ .Release.Namespace }}}
data:
  {{- include "nifi.settings" . | nindent 2 }}
