{{- define "playcall.trainingPod" -}}
metadata:
  labels:
    {{- include "playcall.releaseLabels" . | nindent 4 }}
    app.kubernetes.io/component: training
    {{- with .Values.commonLabels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- include "playcall.podBasics" . | nindent 2 }}
  restartPolicy: Never
  {{- $claim := .Values.policies.claim }}
  {{- if not $claim }}
  serviceAccountName: {{ include "playcall.serviceAccount" . | default "default" | quote }}
  {{- end }}
  {{- with .Values.training }}
  containers:
    - name: trainer
      image: "{{ .image.repository }}:{{ .image.tag | default $.Chart.AppVersion }}"
      imagePullPolicy: {{ .image.pullPolicy }}
      command: [trainer]
      args:
        - train
        - {{ quote .recipe }}
        - --out=/mnt/run
        {{- if $claim }}
        - --publish=/mnt/claim-policies
        {{- else }}
        - {{ printf "--publish=%s" ($.Values.policies.bucket).url | quote }}
        {{- end }}
        {{- with .policy }}
        - --name={{ . }}
        {{- end }}
        {{- if .live }}
        - --live
        {{- end }}
        {{- range .args }}
        - {{ quote . }}
        {{- end }}
      {{- if not $claim }}
      {{- include "playcall.env" (dict "bucket" $.Values.policies.bucket "secret" .bucketSecret) | indent 6 }}
      {{- end }}
      resources:
        {{- toYaml .resources | nindent 8 }}
      securityContext:
        {{- toYaml $.Values.securityContext | nindent 8 }}
      volumeMounts:
        - name: tmp
          mountPath: /tmp
        - name: run
          mountPath: /mnt/run
        {{- if $claim }}
        - name: claim-policies
          mountPath: /mnt/claim-policies
        {{- end }}
  nodeSelector: {{ toJson .nodeSelector }}
  tolerations: {{ toJson .tolerations }}
  {{- end }}
  volumes:
    - name: tmp
      emptyDir: {}
    - name: run
      emptyDir: {}
    {{- with $claim }}
    - name: claim-policies
      persistentVolumeClaim:
        claimName: {{ quote . }}
    {{- end }}
{{- end }}

{{- if .Values.training.enabled }}
{{- $pod := include "playcall.trainingPod" . }}
apiVersion: batch/v1
kind: Job
metadata:
  # A Job's pod cannot be changed, so another pod makes another Job, and the same pod never trains twice.
  name: {{ include "playcall.name" . }}-train-{{ sha256sum $pod | trunc 8 }}
  labels:
    {{- include "playcall.labels" . | nindent 4 }}
spec:
  backoffLimit: 2
  template:
    {{- $pod | nindent 4 }}
{{- end }}
