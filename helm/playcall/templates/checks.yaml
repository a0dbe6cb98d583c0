{{- /* Mistakes that span several values, which the schema could not explain as well. */}}
{{- with .Values }}
{{- if and .tls.clientCaSecret (not .tls.secret) }}
{{- fail "tls.clientCaSecret needs tls.secret: client certificates are part of TLS" }}
{{- end }}
{{- if and .tls.clientCaSecret .test.enabled (not .test.clientSecret) }}
{{- fail "tls.clientCaSecret needs test.clientSecret, a certificate for `helm test` to show, or test.enabled=false" }}
{{- end }}
{{- if and .training.enabled (not (or .policies.claim (.policies.bucket).url)) }}
{{- fail "training.enabled needs policies.claim or policies.bucket.url, for the Job to publish to" }}
{{- end }}
{{- if and (or (.policies.bucket).secret (.policies.bucket).env .training.bucketSecret) (not (.policies.bucket).url) }}
{{- fail "policies.bucket.secret, policies.bucket.env and training.bucketSecret need policies.bucket.url" }}
{{- end }}
{{- if and (.serviceAccount).annotations (not .serviceAccount.create) }}
{{- fail "serviceAccount.annotations needs serviceAccount.create" }}
{{- end }}
{{- range $label, $_ := .commonLabels }}
{{- if regexMatch "^(app.kubernetes.io/(name|instance|component|version|managed-by)|helm.sh/chart)$" $label }}
{{- fail (printf "commonLabels cannot set %s, which the chart sets itself" $label) }}
{{- end }}
{{- end }}
{{- if and .grpcRoute.enabled (not .grpcRoute.parentRefs) }}
{{- fail "grpcRoute.enabled needs grpcRoute.parentRefs, the Gateways to attach to" }}
{{- end }}
{{- if and (include "playcall.exposedBy" $) (not (or (include "playcall.checksCallers" $) .allowAnonymous)) }}
{{- fail (printf "%s would let anyone outside the cluster play; set token.secret or tls.clientCaSecret, or allowAnonymous=true" (include "playcall.exposedBy" $)) }}
{{- end }}
{{- if eq (int .listen.grpcPort) (int .listen.metricsPort) }}
{{- fail "listen.grpcPort and listen.metricsPort must differ" }}
{{- end }}
{{- if (.websocket).enabled }}
{{- if not (and .listen.websocketPort .service.websocketPort) }}
{{- fail "websocket.enabled needs listen.websocketPort and service.websocketPort; upgrade with --reset-then-reuse-values" }}
{{- end }}
{{- if has (int .listen.websocketPort) (list (int .listen.grpcPort) (int .listen.metricsPort)) }}
{{- fail "listen.websocketPort must differ from listen.grpcPort and listen.metricsPort" }}
{{- end }}
{{- if eq (int .service.websocketPort) (int .service.port) }}
{{- fail "service.websocketPort and service.port must differ" }}
{{- end }}
{{- else if or (.websocket).allowedOrigins .networkPolicy.websocket }}
{{- fail "websocket.allowedOrigins and networkPolicy.websocket need websocket.enabled" }}
{{- end }}
{{- if and .autoscaling.enabled (not (or .autoscaling.cpuPercent .autoscaling.openGames .autoscaling.queuedSteps)) }}
{{- fail "autoscaling.enabled needs a target: autoscaling.cpuPercent, openGames or queuedSteps" }}
{{- end }}
{{- if and .autoscaling.enabled (gt (int .autoscaling.minReplicas) (int .autoscaling.maxReplicas)) }}
{{- fail "autoscaling.minReplicas must not be above autoscaling.maxReplicas" }}
{{- end }}
{{- if and .autoscaling.enabled (ge (int .autoscaling.openGames) (int .server.maxGames)) }}
{{- fail "autoscaling.openGames must be below server.maxGames, or pods would fill up and never be added" }}
{{- end }}
{{- end }}
