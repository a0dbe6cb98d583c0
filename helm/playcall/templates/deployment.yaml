{{- $volumes := include "playcall.serverVolumes" . | fromYaml }}
{{- $unlistingSeconds := 5 }}
{{- $exitSeconds := 5 -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "playcall.name" . }}
  labels:
    {{- include "playcall.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      {{- toYaml .Values.rollingUpdate | nindent 6 }}
  selector:
    matchLabels:
      {{- include "playcall.serverLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "playcall.serverLabels" . | fromYaml) .Values.podLabels (.Values.commonLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "playcall.podBasics" . | nindent 6 }}
      # Always named: once set and then left out, Kubernetes would keep the old one.
      serviceAccountName: {{ include "playcall.serviceAccount" . | default "default" | quote }}
      terminationGracePeriodSeconds: {{ add $unlistingSeconds .Values.server.gracePeriod $exitSeconds }}
      {{- with include "playcall.initContainers" . | fromYamlArray }}
      initContainers:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: server
          image: {{ include "playcall.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [playcall-server]
          args:
            {{- include "playcall.serverArgs" . | nindent 12 }}
          {{- include "playcall.env" (dict "bucket" .Values.policies.bucket "more" .Values.extraEnv) | indent 10 }}
          ports:
            - name: grpc
              containerPort: {{ .Values.listen.grpcPort }}
            {{- if include "playcall.websocketScheme" . }}
            - name: websocket
              containerPort: {{ .Values.listen.websocketPort }}
            {{- end }}
            - name: metrics
              containerPort: {{ .Values.listen.metricsPort }}
          # HTTP, because the kubelet's gRPC probes cannot do TLS. A server with no policy yet is alive but not ready.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 1
            failureThreshold: {{ .Values.startupSeconds }}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 3
          # Patient, since restarting a pod that is only busy would hand its load to the others.
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          # The Service must drop the pod before its games are told to move, or they could land on it again.
          lifecycle:
            preStop:
              sleep: {seconds: {{ $unlistingSeconds }}}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            {{- range $name, $_ := $volumes }}
            - name: {{ $name }}
              mountPath: /mnt/{{ $name }}
              readOnly: true
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {}
        {{- range $name, $source := $volumes }}
        - name: {{ $name }}
          {{- toYaml $source | nindent 10 }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- $spread := .Values.topologySpreadConstraints }}
      {{- if kindIs "invalid" $spread }}
      {{- $spread = list (dict "topologyKey" "kubernetes.io/hostname" "maxSkew" 1 "whenUnsatisfiable" "ScheduleAnyway") }}
      {{- end }}
      {{- with $spread }}
      topologySpreadConstraints:
        {{- range . }}
        {{- $selector := .labelSelector | default (dict "matchLabels" (include "playcall.serverLabels" $ | fromYaml)) }}
        - {{ set (deepCopy .) "labelSelector" $selector | toJson }}
        {{- end }}
      {{- end }}
      {{- range $key := list "nodeSelector" "tolerations" "affinity" "priorityClassName" "runtimeClassName" }}
      {{- with get $.Values $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
