{{- if not .Values.operator.enabled }}
# Gives each pod the name POD.{{ include "nifi.domain" . }}.
apiVersion: v1
kind: Service
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
spec:
  clusterIP: None
  # A node that joins or offloads is not ready, and its peers must still find it.
  publishNotReadyAddresses: true
  selector: {{ include "nifi.labels" . }}
  ports:
    - {name: https, port: 8443}
    - {name: cluster, port: 11443}
    - {name: load-balance, port: 6342}
{{- end }}
