# One address for each ready pod. Only this Service has the metrics, so that a load balancer never exposes them.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "playcall.name" . }}-headless
  labels:
    {{- include "playcall.labels" . | nindent 4 }}
    app.kubernetes.io/component: headless
spec:
  clusterIP: None
  selector:
    {{- include "playcall.serverLabels" . | nindent 4 }}
  ports:
    - name: grpc
      port: {{ .Values.listen.grpcPort }}
      targetPort: grpc
      appProtocol: {{ include "playcall.appProtocol" . }}
    {{- with include "playcall.websocketScheme" . }}
    - name: websocket
      port: {{ $.Values.listen.websocketPort }}
      targetPort: websocket
      appProtocol: kubernetes.io/{{ . }}
    {{- end }}
    - name: metrics
      port: {{ .Values.listen.metricsPort }}
      targetPort: metrics
      appProtocol: http
