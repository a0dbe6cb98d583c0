# The settings of the Playcall chart. docs/kubernetes.md is the guide.
# A "game" in a value's name is usually a session, which is what a server keeps for one agent from step to step.

# nameOverride replaces the chart's name in labels and resource names, and fullnameOverride replaces the whole
# resource name. Neither can be changed after the install.
nameOverride: ""
fullnameOverride: ""
# Labels to add to every resource and pod.
commonLabels: {}

# No image is published. Build one from server/Dockerfile, as docs/kubernetes.md shows.
image:
  repository: playcall
  # By default, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Use at least two, so that the sessions of a stopping pod have somewhere to go. This is ignored if autoscaling is on.
replicas: 2

# Each value sets the server's flag of the same name, so maxGames sets --max-games. With null, the server's own
# default applies. docs/server.md describes the flags.
server:
  # cpu, cuda or auto.
  device: cpu
  # text or json.
  logFormat: json
  # debug, info, warning or error.
  logLevel: null
  # Seconds that a stopping pod waits for clients to move their sessions. The chart sets the pod's termination grace
  # period to 10 seconds more.
  gracePeriod: 25
  # Seconds between checks for new policy versions.
  watchInterval: null
  # Seconds without a step before a session is closed. Sessions that were opened on a stream never expire.
  idleTimeout: null
  # The limits of one pod. With these, a full pod refuses calls instead of being killed for running out of memory.
  # By the formula in docs/operations.md, they fit resources.limits.memory for two policies with files of up to 16 MiB,
  # and four gRPC requests of the largest size arriving at once. Raise the memory limit when you raise one of them.
  maxGames: 20000
  maxStateBytes: 134217728
  maxMessageBytes: 16777216
  maxQueuedSteps: null
  maxCallsPerStream: null
  maxBufferBytes: 134217728
  maxConnections: 2048
  maxPolicyBytes: null
  maxRunBytes: 25165824
  maxRunSeconds: null
  maxVersions: 3

# Where the server listens inside its pod. An IPv6 cluster needs the host "[::]".
listen:
  host: 0.0.0.0
  grpcPort: 50051
  websocketPort: 50052
  # The port of the status page, /metrics and the probes. It always uses plain HTTP.
  metricsPort: 9464

# A second port for clients. WebSocket is faster than gRPC, and is the only transport that browsers can use.
# It has the same TLS, tokens and limits as the gRPC port.
websocket:
  enabled: false
  # The origins of the web pages that may connect, such as [https://game.example.com]. Only browsers need this.
  allowedOrigins: []

# Where the policies come from. Each source is a folder of NAME.onnx and NAME/VERSION.onnx files, and you can set
# several. If you set none, the bundled policies are served.
policies:
  # An existing PersistentVolumeClaim. New versions on it are picked up without a restart.
  claim: ""
  bucket:
    # A URL such as s3://BUCKET/PREFIX, gs://... or az://...
    # New versions in it are picked up without a restart.
    url: ""
    # A Secret whose keys become environment variables, such as AWS_ACCESS_KEY_ID.
    # To use a cloud identity instead, see serviceAccount.
    secret: ""
    # Environment variables that are not secret, such as {AWS_REGION: eu-west-1} or AWS_ENDPOINT_URL.
    env: {}
  # An image with the policies in /policies. It must have `cp`, with which each pod copies them when it starts.
  image: ""
  # An init container that downloads policies into /policies. The chart mounts a volume there.
  initContainer: {}

tls:
  # A Secret with tls.crt and tls.key. Naming one turns TLS on.
  secret: ""
  # A Secret with ca.crt. If you name one, each client must present a certificate signed by that authority.
  clientCaSecret: ""

token:
  # A Secret with the token that clients must send. Without TLS, a client must set allow_plaintext_token to send it.
  secret: ""
  # The key in that Secret that holds the token.
  key: token

# The chart refuses a NodePort, a LoadBalancer or a grpcRoute unless token.secret or tls.clientCaSecret is set.
# Set this to allow them anyway, which lets anyone who can reach the server play.
allowAnonymous: false

service:
  type: ClusterIP
  port: 50051
  websocketPort: 50052
  annotations: {}

# A server handles all its calls on one thread, so more replicas usually help more than more cores.
# There is no CPU limit, because throttling would stall every session in the pod at once.
resources:
  requests:
    cpu: 500m
    memory: 512Mi
  limits:
    memory: 4Gi

# Seconds that a pod may take to load its policies and start, before Kubernetes restarts it.
startupSeconds: 120

# With these settings, an upgrade waits for a new pod to be ready before it stops an old one.
rollingUpdate:
  maxSurge: 1
  maxUnavailable: 0

disruptionBudget:
  enabled: true
  maxUnavailable: 1

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  # The target for mean CPU use, as a percentage of the CPU request. 0 turns this target off.
  cpuPercent: 100
  # The target for the mean number of open sessions in a pod. 0 turns this target off.
  # It needs a metrics adapter that serves playcall_open_games.
  openGames: 0
  # The target for the mean number of steps waiting in a pod. 0 turns this target off.
  # It needs a metrics adapter that serves playcall_queued_steps.
  queuedSteps: 0

networkPolicy:
  enabled: false
  # The peers that may connect by gRPC or WebSocket. By default, these are the pods of this namespace.
  games:
    - podSelector: {}
  # Extra peers that may connect only by WebSocket, such as an ingress controller.
  websocket: []
  # The peers that may read the metrics.
  monitoring:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring

# A GRPCRoute that exposes the server through a Gateway. It needs the Gateway API.
grpcRoute:
  enabled: false
  # The Gateways to attach to, such as [{name: public}].
  parentRefs: []
  hostnames: []

# A ServiceMonitor that makes Prometheus scrape the pods. It needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  # The labels by which your Prometheus selects monitors, such as {release: kube-prometheus-stack}.
  labels: {}
  interval: 15s

# A PrometheusRule with the alerts in docs/monitoring.md. It needs the Prometheus Operator.
alerts:
  enabled: false
  labels: {}
  # Alert when more calls than this fail each second with one status code, over all pods.
  errorsPerSecond: 1
  # Alert when the 99th percentile of a policy's latency exceeds this. The default is one frame at 60 Hz.
  latencySeconds: 0.016
  # Alert when a pod's open sessions exceed this share of server.maxGames.
  capacity: 0.8
  # Alert when a policy's mean return is lower by this share than its mean over the previous 24 hours, or when a
  # candidate's is lower by this share than the stable version's.
  returnDrop: 0.2
  # The alerts on returns stay quiet with fewer episodes than this in 30 minutes, because the mean is then too noisy.
  minEpisodes: 50

# A ConfigMap from which Grafana's sidecar loads the dashboard. The dashboard covers every Helm release in the
# cluster, so enable it in only one.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}

# A Job that trains a recipe and publishes the policy to policies.claim, or to policies.bucket if there is no claim.
# Changing anything here starts a new training run.
training:
  enabled: false
  image:
    repository: playcall-trainer
    tag: ""
    pullPolicy: IfNotPresent
  # The name of a bundled recipe. `trainer recipes` lists them.
  recipe: cartpole-memory
  # The name to publish the policy under. By default, it is the recipe's name.
  policy: ""
  # By default, the new version is held if the policy has a release file, or a live version from another run.
  # Set this to make it live anyway.
  live: false
  # A Secret with keys that may write to the bucket. By default, the Job uses policies.bucket.secret.
  bucketSecret: ""
  # Extra arguments for `trainer train`, such as [--seed=1, --steps=2e5].
  args: []
  resources:
    requests:
      cpu: "2"
      memory: 2Gi
  nodeSelector: {}
  tolerations: []

# `helm test` connects through the Service, and takes some steps with this policy.
test:
  enabled: true
  policy: cartpole-memory
  # With TLS, the name to expect in the server's certificate. By default, it is the Service's NAME.NAMESPACE.svc.
  serverName: ""
  # With TLS, a Secret whose ca.crt signed the server's certificate. By default, the public authorities are trusted.
  caSecret: ""
  # If tls.clientCaSecret is set, a Secret with the tls.crt and tls.key that the test presents.
  clientSecret: ""

# These two security contexts meet the restricted Pod Security Standard, and apply to every pod of the chart.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# A service account is needed only to give the pods a cloud identity for the bucket. The server never calls the
# Kubernetes API.
serviceAccount:
  create: false
  # For example, {eks.amazonaws.com/role-arn: ARN}.
  annotations: {}
# With serviceAccount.create, the name of the new account, which defaults to the name of the chart's other resources.
# Without it, the name of an existing account to use.
serviceAccountName: ""

# The remaining values are passed unchanged to the server's pods.
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
runtimeClassName: ""
# By default, pods spread over nodes where they can. A constraint with no labelSelector selects the server's pods.
topologySpreadConstraints: null
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
