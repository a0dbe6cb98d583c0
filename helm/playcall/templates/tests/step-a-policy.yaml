{{- if .Values.test.enabled }}
{{- $caSecret := and .Values.tls.secret .Values.test.caSecret }}
{{- $clientSecret := and .Values.tls.clientCaSecret .Values.test.clientSecret }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "playcall.name" . }}-test
  labels:
    {{- include "playcall.labels" . | nindent 4 }}
    app.kubernetes.io/component: test
  annotations:
    helm.sh/hook: test
spec:
  {{- include "playcall.podBasics" . | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: step-a-policy
      image: {{ include "playcall.image" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      command: [playcall]
      args:
        - bench
        - {{ quote .Values.test.policy }}
        - --server={{ include "playcall.host" . }}:{{ .Values.service.port }}
        - --games=1
        - --seconds=1
        - --wait={{ .Values.startupSeconds }}
        {{- if .Values.tls.secret }}
        - --tls
        - --tls-server-name={{ .Values.test.serverName | default (include "playcall.host" .) }}
        {{- end }}
        {{- if $caSecret }}
        - --tls-ca=/mnt/credentials/ca.crt
        {{- end }}
        {{- if $clientSecret }}
        - --tls-cert=/mnt/credentials/tls.crt
        - --tls-key=/mnt/credentials/tls.key
        {{- end }}
        {{- if .Values.token.secret }}
        - --token-file=/mnt/credentials/token
        {{- if not .Values.tls.secret }}
        - --allow-plaintext-token
        {{- end }}
        {{- end }}
      resources:
        requests: {cpu: 100m, memory: 128Mi}
        limits: {memory: 512Mi}
      securityContext:
        {{- toYaml .Values.securityContext | nindent 8 }}
  {{- if or $caSecret $clientSecret .Values.token.secret }}
      volumeMounts:
        - name: credentials
          mountPath: /mnt/credentials
          readOnly: true
  volumes:
    - name: credentials
      projected:
        sources:
          {{- with $caSecret }}
          - secret:
              name: {{ quote . }}
              items: [{key: ca.crt, path: ca.crt}]
          {{- end }}
          {{- with $clientSecret }}
          - secret:
              name: {{ quote . }}
              items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
          {{- end }}
          {{- with .Values.token.secret }}
          - secret:
              name: {{ quote . }}
              items: [{key: {{ quote $.Values.token.key }}, path: token}]
          {{- end }}
  {{- end }}
  nodeSelector: {{ toJson .Values.nodeSelector }}
  tolerations: {{ toJson .Values.tolerations }}
{{- end }}
