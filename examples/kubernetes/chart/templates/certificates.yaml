{{- define "nifi.commonName" -}}
{{- if not (regexMatch "^CN=[^,=]+$" .) }}
{{- fail (printf "identities: with cert-manager an identity is CN= and a name, and %q is not" .) }}
{{- end }}
{{- trimPrefix "CN=" . | quote }}
{{- end }}

{{- if .Values.certificates.issuerRef.name }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: {{ .Release.Name }}-node, namespace: {{ .Release.Namespace }}}
spec:
  issuerRef: {{ toJson .Values.certificates.issuerRef }}
  secretName: {{ include "nifi.storesSecret" . }}
  commonName: {{ include "nifi.commonName" .Values.identities.node }}
  dnsNames:
    - "*.{{ include "nifi.domain" . }}"
    {{- with .Values.route.host }}
    - {{ quote . }} # NiFi refuses a Host that its certificate does not name
    {{- end }}
  usages: [digital signature, key encipherment, server auth, client auth]
  keystores:
    pkcs12:
      create: true
      profile: Modern2023 # the default uses RC2
      passwordSecretRef: {name: {{ .Release.Name }}-node, key: password}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: {{ .Release.Name }}-admin, namespace: {{ .Release.Namespace }}}
spec:
  issuerRef: {{ toJson .Values.certificates.issuerRef }}
  secretName: {{ .Release.Name }}-admin
  commonName: {{ include "nifi.commonName" .Values.identities.admin }}
  usages: [digital signature, key encipherment, client auth]
{{- end }}
