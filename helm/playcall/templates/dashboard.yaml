{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "playcall.name" . }}-dashboard
  labels:
    {{- merge (include "playcall.labels" . | fromYaml) .Values.dashboard.labels | toYaml | nindent 4 }}
  {{- with .Values.dashboard.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  playcall.json: |
    {{- .Files.Get "dashboards/playcall.json" | nindent 4 }}
{{- end }}
