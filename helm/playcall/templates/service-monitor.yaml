{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "playcall.name" . }}
  labels:
    {{- merge (include "playcall.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "playcall.releaseLabels" . | nindent 6 }}
      app.kubernetes.io/component: headless
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
      # The alerts find this release's pods by this job name.
      relabelings:
        - action: replace
          targetLabel: job
          replacement: {{ include "playcall.name" . }}
{{- end }}
