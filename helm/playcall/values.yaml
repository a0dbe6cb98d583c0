# The chart's name in labels and in resources' names, and those whole names. Neither can change after an install.
nameOverride: ""
fullnameOverride: ""
# On every resource and pod.
commonLabels: {}

# No image is published. Build one from server/Dockerfile, as docs/kubernetes.md shows.
image:
  repository: playcall
  # By default, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Ignored under autoscaling. With two, the games of a pod that drains have somewhere to go.
replicas: 2

# Each becomes the server's flag of the same name, and null leaves the server's own default.
server:
  # cpu, cuda or auto.
  device: cpu
  # text or json.
  logFormat: json
  # debug, info, warning or error.
  logLevel: null
  # Seconds that a stopping pod waits for its games to move. Kubernetes is told to wait longer.
  gracePeriod: 25
  # Seconds between checks for new policy versions.
  watchInterval: null
  # Seconds without a step before a game is closed, unless it is on a stream.
  idleTimeout: null
  # The limits of one pod. Keep maxStateBytes well under resources.limits.memory, so that a full pod
  # refuses new games instead of being killed.
  maxGames: 20000
  maxStateBytes: 536870912
  maxMessageBytes: null
  maxQueuedSteps: null
  maxCallsPerStream: null
  maxPolicyBytes: null

# Where the server listens inside its pod. An IPv6 cluster needs the host "[::]".
listen:
  host: 0.0.0.0
  grpcPort: 50051
  websocketPort: 50052
  # /metrics and the probes, always plain HTTP.
  metricsPort: 9464

# A second port for games, beside gRPC: faster, and the only way in for browsers. It has the same TLS, tokens and limits.
websocket:
  enabled: false
  # The web pages that may connect, such as [https://game.example.com]. A native client sends no origin and needs none.
  allowedOrigins: []

# Each source that is set adds a folder of NAME.onnx and NAME/VERSION.onnx. With none, the bundled policies are served.
policies:
  # An existing PersistentVolumeClaim. New versions on it are picked up without a restart.
  claim: ""
  bucket:
    # s3://BUCKET/PREFIX, or gs:// or az://. New versions in it are picked up without a restart.
    url: ""
    # A Secret whose keys become variables, such as AWS_ACCESS_KEY_ID. With a cloud identity, see serviceAccount.
    secret: ""
    # Variables that are no secret, such as {AWS_REGION: eu-west-1} or AWS_ENDPOINT_URL.
    env: {}
  # An image that has `cp`, and the policies in /policies.
  image: ""
  # A container that downloads policies into /policies, which the chart mounts.
  initContainer: {}

tls:
  # A Secret with tls.crt and tls.key. Naming one turns TLS on.
  secret: ""
  # A Secret with ca.crt. Naming one makes games show a certificate that it signed.
  clientCaSecret: ""

token:
  # A Secret with the token that games must send. Without TLS, a client sends it only with allow_plaintext_token.
  secret: ""
  key: token

# A NodePort, a LoadBalancer or a grpcRoute needs token.secret, tls.clientCaSecret or this, which lets anyone play.
allowAnonymous: false

service:
  type: ClusterIP
  port: 50051
  websocketPort: 50052
  annotations: {}

# One server is one event loop, so add replicas before cores. A CPU limit would stall every game in the pod at once.
resources:
  requests:
    cpu: 500m
    memory: 512Mi
  limits:
    memory: 2Gi

# Seconds that a pod may take to load and warm its policies.
startupSeconds: 120

# A new pod is ready before an old one drains.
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
  # Mean use, as a percentage of the CPU request. 0 turns this target off.
  cpuPercent: 100
  # Mean open games in a pod. 0 turns this target off. Needs an adapter that serves playcall_open_games.
  openGames: 0
  # Mean steps waiting in a pod. 0 turns this target off. Needs an adapter that serves playcall_queued_steps.
  queuedSteps: 0

networkPolicy:
  enabled: false
  # The peers that may call the server, on either port. By default, the pods of this namespace.
  games:
    - podSelector: {}
  # More peers, for the WebSocket port alone, such as an ingress controller.
  websocket: []
  # The peers that may read the metrics.
  monitoring:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring

# Needs the Gateway API.
grpcRoute:
  enabled: false
  # The Gateways to attach to, such as [{name: public}].
  parentRefs: []
  hostnames: []

# Needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  # Whatever your Prometheus selects monitors by, such as {release: kube-prometheus-stack}.
  labels: {}
  interval: 15s

# A PrometheusRule, which needs the Prometheus Operator.
alerts:
  enabled: false
  labels: {}
  # Calls a second that fail with one status code, over all pods.
  errorsPerSecond: 1
  # The 99th percentile of a policy's latency. This is a frame at 60 Hz.
  latencySeconds: 0.016
  # The share of server.maxGames that is open in a pod.
  capacity: 0.8
  # How far a policy's mean return may fall, as a share of its mean over the day before, or of the stable version's.
  returnDrop: 0.2
  # With fewer episodes than this in half an hour, the mean return is too noisy to judge.
  minEpisodes: 50

# A ConfigMap for Grafana's sidecar. The dashboard shows every release, so one is enough for a cluster.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}

# A Job that trains a recipe and publishes it to policies.claim, or else policies.bucket.
# Changing anything here starts a new run.
training:
  enabled: false
  image:
    repository: playcall-trainer
    tag: ""
    pullPolicy: IfNotPresent
  # One of `trainer recipes`.
  recipe: cartpole-memory
  # The name to serve it under. By default, the recipe's.
  policy: ""
  # Make the new version live even over another run's, or under a release file. Otherwise it is then held.
  live: false
  # A Secret like policies.bucket.secret that may also write. By default, that one.
  bucketSecret: ""
  # More for `trainer train`, such as [--seed=1, --steps=2e5].
  args: []
  resources:
    requests:
      cpu: "2"
      memory: 2Gi
  nodeSelector: {}
  tolerations: []

# `helm test` steps a policy through the Service.
test:
  enabled: true
  policy: cartpole-memory
  # Under TLS, a name in the server's certificate. By default, the Service's NAME.NAMESPACE.svc.
  serverName: ""
  # Under TLS, a Secret whose ca.crt signed the server's certificate. By default, the public authorities.
  caSecret: ""
  # Under tls.clientCaSecret, a Secret with the tls.crt and tls.key to show.
  clientSecret: ""

# These two meet the restricted Pod Security Standard, and apply to every pod of the chart.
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

# For a cloud identity that may read the bucket. The server itself never calls Kubernetes.
serviceAccount:
  create: false
  # Such as {eks.amazonaws.com/role-arn: ARN}.
  annotations: {}
# The account to create, by default under the release's name, or else an existing one to use.
serviceAccountName: ""

# The rest is passed to the server's pods as it is.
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
