{{/* The server's volumes, as a map from each one's name to its source. Each is mounted read-only at /mnt/NAME. */}}
{{- define "playcall.serverVolumes" -}}
{{- with .Values.policies.claim }}
claim-policies:
  persistentVolumeClaim:
    claimName: {{ quote . }}
    readOnly: true
{{- end }}
{{- if .Values.policies.image }}
image-policies:
  emptyDir: {}
{{- end }}
{{- if .Values.policies.initContainer }}
fetched-policies:
  emptyDir: {}
{{- end }}
{{- with .Values.tls.secret }}
tls:
  secret:
    secretName: {{ quote . }}
{{- end }}
{{- with .Values.tls.clientCaSecret }}
client-ca:
  secret:
    secretName: {{ quote . }}
    items: [{key: ca.crt, path: ca.crt}]
{{- end }}
{{- with .Values.token.secret }}
token:
  secret:
    secretName: {{ quote . }}
    items: [{key: {{ quote $.Values.token.key }}, path: token}]
{{- end }}
{{- end }}

{{- define "playcall.serverArgs" -}}
{{- with .Values.listen -}}
- --listen={{ .host }}:{{ .grpcPort }}
- --metrics-listen={{ .host }}:{{ .metricsPort }}
{{- end }}
{{- if include "playcall.websocketScheme" . }}
- --websocket-listen={{ .Values.listen.host }}:{{ .Values.listen.websocketPort }}
{{- range .Values.websocket.allowedOrigins }}
- {{ printf "--allow-origin=%s" . | quote }}
{{- end }}
{{- end }}
{{- range $flag, $value := .Values.server }}
{{- if not (kindIs "invalid" $value) }}
{{- /* Helm would print a large number as 5.36870912e+08. */}}
- --{{ kebabcase $flag }}={{ toJson $value | trimAll "\"" }}
{{- end }}
{{- end }}
{{- if .Values.tls.secret }}
- --tls-cert=/mnt/tls/tls.crt
- --tls-key=/mnt/tls/tls.key
{{- end }}
{{- if .Values.tls.clientCaSecret }}
- --tls-client-ca=/mnt/client-ca/ca.crt
{{- end }}
{{- if .Values.token.secret }}
- --token-file=/mnt/token/token
{{- end }}
{{- /* checks.yaml has made sure that this stays inside the cluster, unless allowAnonymous is set. */}}
{{- if not (include "playcall.checksCallers" .) }}
- --allow-anonymous
{{- end }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- if .Values.policies.claim }}
- /mnt/claim-policies
{{- end }}
{{- with (.Values.policies.bucket).url }}
- {{ quote . }}
{{- end }}
{{- if .Values.policies.image }}
- /mnt/image-policies
{{- end }}
{{- if .Values.policies.initContainer }}
- /mnt/fetched-policies
{{- end }}
{{- end }}

{{- define "playcall.initContainers" -}}
{{- with .Values.policies.image }}
- name: copy-policies
  image: {{ quote . }}
  command: [cp, -RL, /policies/., /mnt/image-policies]
  securityContext: {{ toJson $.Values.securityContext }}
  resources: {{ toJson $.Values.resources }}
  volumeMounts:
    - name: image-policies
      mountPath: /mnt/image-policies
{{- end }}
{{- with .Values.policies.initContainer }}
{{- $defaults := dict "name" "fetch-policies" "securityContext" $.Values.securityContext }}
{{- $container := mergeOverwrite (deepCopy $defaults) . }}
{{- $mounts := list (dict "name" "fetched-policies" "mountPath" "/policies") (dict "name" "tmp" "mountPath" "/tmp") }}
- {{ concat $mounts (.volumeMounts | default list) | set $container "volumeMounts" | toJson }}
{{- end }}
{{- end }}
