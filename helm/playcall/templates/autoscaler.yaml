{{- if .Values.autoscaling.enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "playcall.name" . }}
  labels:
    {{- include "playcall.labels" . | nindent 4 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "playcall.name" . }}
  minReplicas: {{ .Values.autoscaling.minReplicas }}
  maxReplicas: {{ .Values.autoscaling.maxReplicas }}
  metrics:
    {{- with .Values.autoscaling.cpuPercent }}
    - type: ContainerResource
      containerResource:
        name: cpu
        container: server
        target:
          type: Utilization
          averageUtilization: {{ . }}
    {{- end }}
    {{- $targets := dict "playcall_open_games" .Values.autoscaling.openGames "playcall_queued_steps" .Values.autoscaling.queuedSteps }}
    {{- range $metric, $target := $targets }}
    {{- with $target }}
    - type: Pods
      pods:
        metric:
          name: {{ $metric }}
        target:
          type: AverageValue
          averageValue: {{ int . | quote }}
    {{- end }}
    {{- end }}
  # Each pod that goes makes its games move, so they go one at a time.
  behavior:
    scaleDown:
      policies:
        - type: Pods
          value: 1
          periodSeconds: 60
{{- end }}
