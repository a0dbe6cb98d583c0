apiVersion: v1
kind: Service
metadata:
  name: {{ include "playcall.name" . }}
  labels:
    {{- include "playcall.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "playcall.serverLabels" . | nindent 4 }}
  ports:
    - name: grpc
      port: {{ .Values.service.port }}
      targetPort: grpc
      appProtocol: {{ include "playcall.appProtocol" . }}
    {{- with include "playcall.websocketScheme" . }}
    - name: websocket
      port: {{ $.Values.service.websocketPort }}
      targetPort: websocket
      appProtocol: kubernetes.io/{{ . }}
    {{- end }}
