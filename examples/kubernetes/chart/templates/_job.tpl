{{/* The spec of a Job that runs .command as the administrator. .volume is one more volume, named .mount. */}}
{{- define "nifi.job" -}}
backoffLimit: {{ .retries }}
podFailurePolicy:
  rules:
    # Bad usage, or a safety check: trying again would not help.
    - action: FailJob
      onExitCodes: {operator: In, values: [2, 3]}
template:
  spec:
    {{- include "nifi.podBasics" .root | nindent 4 }}
    restartPolicy: Never
    {{- with .account }}
    serviceAccountName: {{ . }}
    {{- else }}
    automountServiceAccountToken: false
    {{- end }}
    containers:
      - name: nifikit
        {{- include "nifi.container" .root | nindent 8 }}
        command:
          {{- toYaml .command | nindent 10 }}
          - --url={{ include "nifi.urls" .root }}
          - --ca=/etc/nifi/admin/ca.crt
          - --cert=/etc/nifi/admin/tls.crt
          - --key=/etc/nifi/admin/tls.key
        volumeMounts:
          - {name: admin, mountPath: /etc/nifi/admin, readOnly: true}
          {{- with .mount }}
          - {name: {{ . }}, mountPath: /etc/nifi/{{ . }}, readOnly: true}
          {{- end }}
    volumes:
      - {name: admin, secret: {secretName: {{ .root.Release.Name }}-admin}}
      {{- with .mount }}
      - {name: {{ . }}, {{ $.volume }}}
      {{- end }}
{{- end }}
