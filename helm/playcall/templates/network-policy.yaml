{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "playcall.name" . }}
  labels:
    {{- include "playcall.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "playcall.serverLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: grpc
      from:
        - podSelector:
            matchLabels:
              {{- include "playcall.releaseLabels" . | nindent 14 }}
              app.kubernetes.io/component: test
        {{- with .Values.networkPolicy.games }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    {{- /* A rule with no peers would let everyone in. */}}
    {{- if include "playcall.websocketScheme" . }}
    {{- with concat (.Values.networkPolicy.games | default list) (.Values.networkPolicy.websocket | default list) }}
    - ports:
        - port: websocket
      from:
        {{- toYaml . | nindent 8 }}
    {{- end }}
    {{- end }}
    {{- with .Values.networkPolicy.monitoring }}
    - ports:
        - port: metrics
      from:
        {{- toYaml . | nindent 8 }}
    {{- end }}
{{- end }}
