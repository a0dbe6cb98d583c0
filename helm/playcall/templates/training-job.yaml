{{- define "playcall.trainingPod" -}}
metadata:
  labels:
    {{- include "playcall.releaseLabels" . | nindent 4 }}
    app.kubernetes.io/component: training
spec:
  {{- include "playcall.podBasics" . | nindent 2 }}
  restartPolicy: Never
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
        - --publish=/mnt/claim-policies
        {{- with .policy }}
        - --name={{ . }}
        {{- end }}
        {{- range .args }}
        - {{ quote . }}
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
        - name: claim-policies
          mountPath: /mnt/claim-policies
  nodeSelector: {{ toJson .nodeSelector }}
  tolerations: {{ toJson .tolerations }}
  {{- end }}
  volumes:
    - name: tmp
      emptyDir: {}
    - name: run
      emptyDir: {}
    - name: claim-policies
      persistentVolumeClaim:
        claimName: {{ quote .Values.policies.claim }}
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
