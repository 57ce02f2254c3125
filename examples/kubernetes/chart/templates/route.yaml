{{- $route := .Values.route }}
{{- $name := printf "%s-ui" .Release.Name }}
{{- $passthrough := eq $route.tls "passthrough" }}
{{- if $route.host }}
# A session must stay on one node, which alone knows its token and its pending changes.
apiVersion: v1
kind: Service
metadata: {name: {{ $name }}, namespace: {{ .Release.Namespace }}}
spec:
  selector: {{ include "nifi.labels" . }}
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 86400}}
  ports:
    - {name: https, port: 8443, appProtocol: https}
---
{{- if eq $route.kind "Ingress" }}
{{- $nginx := dict "ssl-passthrough" "true" }}
{{- if not $passthrough }}
{{- $nginx = dict "backend-protocol" "HTTPS" "affinity" "cookie" "affinity-mode" "persistent" "session-cookie-max-age" "86400" }}
{{- end }}
{{- $annotations := deepCopy $route.annotations }}
{{- range $key, $value := $nginx }}{{ $_ := merge $annotations (dict (print "nginx.ingress.kubernetes.io/" $key) $value) }}{{ end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  annotations: {{ toJson $annotations }}
spec:
  {{- with $route.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if not $passthrough }}
  tls:
    - hosts: [{{ quote $route.host }}]
      secretName: {{ required "route.secretName must name the Secret of the public certificate" $route.secretName | quote }}
  {{- end }}
  rules:
    - host: {{ quote $route.host }}
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: {{ $name }}, port: {name: https}}}}
{{- else }}
{{- if not $route.parentRefs }}{{ fail "route.parentRefs must name a Gateway" }}{{ end }}
apiVersion: gateway.networking.k8s.io/v1
kind: {{ if $passthrough }}TLSRoute{{ else }}HTTPRoute{{ end }}
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  annotations: {{ toJson $route.annotations }}
spec:
  parentRefs: {{ toJson $route.parentRefs }}
  hostnames: [{{ quote $route.host }}]
  rules:
    - backendRefs: [{name: {{ $name }}, port: 8443}]
      {{- if not $passthrough }}
      sessionPersistence: {type: Cookie}
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: {{ $name }}, namespace: {{ .Release.Namespace }}}
spec:
  targetRefs: [{group: "", kind: Service, name: {{ $name }}}]
  validation:
    hostname: {{ quote $route.host }}
    caCertificateRefs:
      - {group: "", kind: ConfigMap, name: {{ required "route.caConfigMap must name a ConfigMap with the nodes' ca.crt" $route.caConfigMap | quote }}}
      {{- end }}
{{- end }}
{{- end }}
