{{/* What every container starts with. */}}
{{- define "nifi.container" -}}
image: {{ .Values.image | quote }}
securityContext:
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
{{- end }}

{{/* What every pod starts with. It meets the Pod Security Standard "restricted". */}}
{{- define "nifi.podBasics" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" }}
{{- with get $.Values $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{/* A node's pod. The StatefulSet or the operator adds the volumes data, access and snapshot. */}}
{{- define "nifi.pod" -}}
{{- $name := .Release.Name }}
{{- $home := "/opt/nifi/nifi-current" -}}
metadata:
  labels: {{ include "nifi.labels" . }}
  annotations:
    checksum/settings: {{ include "nifi.settings" . | sha256sum | quote }}
    kubectl.kubernetes.io/default-container: nifi
    {{- if .Values.operator.enabled }}
    # Or the autoscaler never removes the machine of a pod whose controller it does not know.
    cluster-autoscaler.kubernetes.io/safe-to-evict: "true"
    {{- end }}
spec:
  {{- include "nifi.podBasics" . | nindent 2 }}
  {{- with .Values.affinity }}
  affinity: {{ toJson . }}
  {{- end }}
  serviceAccountName: {{ $name }}
  terminationGracePeriodSeconds: {{ if .Values.drainOnStop }}660 # for the hook and NiFi's own shutdown{{ else }}60{{ end }}
  initContainers:
    - name: prepare-conf
      {{- include "nifi.container" . | nindent 6 }}
      command: [prepare-conf, /data/conf, /etc/nifi/settings{{ if .Values.confSecret }}, /etc/nifi/conf{{ end }}]
      env:
        - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: STORE_PASSWORD, valueFrom: {secretKeyRef: {name: {{ $name }}-node, key: password}}}
        - {name: SENSITIVE_PROPS_KEY, valueFrom: {secretKeyRef: {name: {{ $name }}-node, key: sensitive-props-key}}}
      volumeMounts:
        - {name: data, mountPath: /data}
        - {name: settings, mountPath: /etc/nifi/settings, readOnly: true}
        {{- if .Values.confSecret }}
        - {name: conf, mountPath: /etc/nifi/conf, readOnly: true}
        {{- end }}
    - name: copy-stores
      {{- include "nifi.container" . | nindent 6 }}
      command: [copy-stores, /etc/nifi/tls, /etc/nifi/stores]
      volumeMounts:
        - {name: tls, mountPath: /etc/nifi/tls, readOnly: true}
        - {name: stores, mountPath: /etc/nifi/stores}
    - name: reconcile
      {{- include "nifi.container" . | nindent 6 }}
      command:
        - nifikit
        - reconcile
        - --home={{ $home }}
        - --spec=/etc/nifi/access/spec.{{ if .Values.operator.enabled }}json{{ else }}yaml{{ end }}
        - --snapshot=/etc/nifi/snapshot/snapshot.json
        - --replace-damaged
        - --before-start
      volumeMounts:
        - {name: data, mountPath: {{ $home }}/conf, subPath: conf}
        - {name: access, mountPath: /etc/nifi/access, readOnly: true}
        - {name: snapshot, mountPath: /etc/nifi/snapshot, readOnly: true}
  containers:
    - name: nifi
      {{- include "nifi.container" . | nindent 6 }}
      # The image's own start script would overwrite the settings.
      command: [sh, -c, tail -F logs/nifi-app.log 2>/dev/null & exec bin/nifi.sh run]
      env:
        - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        # nifikit, in this container, speaks to its own node as that node.
        - {name: NIFIKIT_URL, value: "https://$(POD_NAME).{{ include "nifi.domain" . }}:8443"}
        - {name: NIFIKIT_KEYSTORE, value: /etc/nifi/stores/keystore.p12}
        - {name: NIFIKIT_TRUSTSTORE, value: /etc/nifi/stores/truststore.p12}
        - {name: NIFI_KEYSTORE_PASSWORD, valueFrom: {secretKeyRef: {name: {{ $name }}-node, key: password}}}
        - {name: NIFI_TRUSTSTORE_PASSWORD, valueFrom: {secretKeyRef: {name: {{ $name }}-node, key: password}}}
      ports:
        - {name: https, containerPort: 8443}
        - {name: cluster, containerPort: 11443}
        - {name: load-balance, containerPort: 6342}
      # Ready means connected; an open port does not. There is no liveness
      # probe, because a drained node that is restarted joins again.
      readinessProbe:
        exec:
          command: [sh, -uc, nifikit nodes --ready "$POD_NAME"]
        periodSeconds: 10
        timeoutSeconds: 10
      {{- if .Values.drainOnStop }}
      lifecycle:
        preStop:
          exec:
            command:
              - sh
              - -uc
              - >-
                nifikit drain --node "$POD_NAME" --timeout 10m --url "$NIFIKIT_URL,{{ include "nifi.urls" . }}"
                --ca /etc/nifi/admin/ca.crt --cert /etc/nifi/admin/tls.crt --key /etc/nifi/admin/tls.key
                >/proc/1/fd/1 2>&1
      {{- end }}
      resources: {{ toJson .Values.resources }}
      volumeMounts:
        - {name: stores, mountPath: /etc/nifi/stores, readOnly: true}
        {{- if .Values.drainOnStop }}
        - {name: admin, mountPath: /etc/nifi/admin, readOnly: true}
        {{- end }}
        - {name: data, mountPath: {{ $home }}/conf, subPath: conf}
        - {name: data, mountPath: {{ $home }}/state, subPath: state}
        - {name: data, mountPath: {{ $home }}/database_repository, subPath: database}
        - {name: data, mountPath: {{ $home }}/flowfile_repository, subPath: flowfile}
        - {name: data, mountPath: {{ $home }}/content_repository, subPath: content}
        - {name: data, mountPath: {{ $home }}/provenance_repository, subPath: provenance}
        - {name: data, mountPath: {{ $home }}/nar_repository, subPath: nars}
        - {name: data, mountPath: {{ $home }}/assets, subPath: assets}
    - name: renew-stores
      {{- include "nifi.container" . | nindent 6 }}
      command: [copy-stores, /etc/nifi/tls, /etc/nifi/stores, "5"]
      resources:
        requests: {cpu: 5m, memory: 8Mi}
        limits: {memory: 32Mi}
      volumeMounts:
        - {name: tls, mountPath: /etc/nifi/tls, readOnly: true}
        - {name: stores, mountPath: /etc/nifi/stores}
  volumes:
    - {name: settings, configMap: {name: {{ $name }}-conf}}
    - {name: tls, secret: {secretName: {{ include "nifi.storesSecret" . }}}}
    - {name: stores, emptyDir: {medium: Memory}}
    {{- with .Values.confSecret }}
    - {name: conf, secret: {secretName: {{ quote . }}}}
    {{- end }}
    {{- if .Values.drainOnStop }}
    - {name: admin, secret: {secretName: {{ $name }}-admin}}
    {{- end }}
{{- end }}
