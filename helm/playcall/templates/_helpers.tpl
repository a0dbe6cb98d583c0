{{/* Short enough for the longest suffix, the training Job's, to fit in a label. */}}
{{- define "playcall.name" -}}
{{- $chart := .Values.nameOverride | default .Chart.Name -}}
{{- $name := contains $chart .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $chart) -}}
{{- .Values.fullnameOverride | default $name | trunc 48 | trimSuffix "-" -}}
{{- end }}

{{- define "playcall.releaseLabels" -}}
app.kubernetes.io/name: {{ .Values.nameOverride | default .Chart.Name | toYaml }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The component keeps training and test pods out of the Services. */}}
{{- define "playcall.serverLabels" -}}
{{ include "playcall.releaseLabels" . }}
app.kubernetes.io/component: server
{{- end }}

{{- define "playcall.labels" -}}
{{ include "playcall.releaseLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- with .Values.commonLabels }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* Empty where the pods have no account of their own. */}}
{{- define "playcall.serviceAccount" -}}
{{ .Values.serviceAccountName | default ((.Values.serviceAccount).create | default false | ternary (include "playcall.name" .) "") }}
{{- end }}

{{/* A container's variables. It takes `bucket`, the `secret` that opens it, and a list of `more`. */}}
{{- define "playcall.env" -}}
{{- $env := list }}
{{- range $name, $value := (.bucket).env }}
{{- $env = append $env (dict "name" $name "value" $value) }}
{{- end }}
{{- with concat $env (.more | default list) }}
env: {{ toJson . }}
{{- end }}
{{- with .secret | default (.bucket).secret }}
envFrom: [{secretRef: {name: {{ quote . }}}}]
{{- end }}
{{- end }}

{{- define "playcall.host" -}}
{{ include "playcall.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "playcall.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* Tells gateways and meshes to speak HTTP/2. */}}
{{- define "playcall.appProtocol" -}}
{{ empty .Values.tls.secret | ternary "kubernetes.io/h2c" "https" }}
{{- end }}

{{/* ws or wss, and empty when WebSocket is off. `helm upgrade --reuse-values` can leave its values out. */}}
{{- define "playcall.websocketScheme" -}}
{{- if (.Values.websocket).enabled }}{{ empty .Values.tls.secret | ternary "ws" "wss" }}{{ end -}}
{{- end }}

{{/* Empty where games need neither a token nor a certificate. */}}
{{- define "playcall.checksCallers" -}}
{{- if or .Values.token.secret .Values.tls.clientCaSecret }}true{{ end -}}
{{- end }}

{{/* The value that opens the server to callers outside the cluster, or empty. */}}
{{- define "playcall.exposedBy" -}}
{{- if ne (.Values.service.type | default "ClusterIP") "ClusterIP" }}service.type={{ .Values.service.type }}
{{- else if .Values.grpcRoute.enabled }}grpcRoute.enabled{{ end -}}
{{- end }}

{{/* What every pod of the chart has in its spec. */}}
{{- define "playcall.podBasics" -}}
automountServiceAccountToken: false
{{- /* A Service named playcall would inject PLAYCALL_* variables, and the commands read their flags from those. */}}
enableServiceLinks: false
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- with .Values.imagePullSecrets }}
imagePullSecrets:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
