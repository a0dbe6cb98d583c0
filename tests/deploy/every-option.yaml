# Values with every option of the chart on, but for the names and a bucket, which have tests of their own.
commonLabels: {studio: north}
image: {repository: games/playcall, tag: "7", pullPolicy: Always}
imagePullSecrets: [{name: pull}]
server:
  watchInterval: 0.1
  idleTimeout: 60
  logLevel: info
  maxPolicyBytes: 1073741824
  maxMessageBytes: 8388608
  maxQueuedSteps: 1000000
  maxCallsPerStream: 64
  maxRunSeconds: 2.5
websocket: {enabled: true, allowedOrigins: [https://game.example.com, "http://localhost:5173"]}
policies:
  claim: policies
  image: games/policies:1
  initContainer:
    image: games/downloader:1
    command: [cp, /remote/fetched.onnx, /policies]
    volumeMounts: [{name: remote, mountPath: /remote}]
tls: {secret: server-tls, clientCaSecret: game-tls}
token: {secret: tokens, key: games}
allowAnonymous: true
service: {type: LoadBalancer, port: 443, websocketPort: 8443, annotations: {team: games}}
autoscaling: {enabled: true, openGames: 5000, queuedSteps: 200}
networkPolicy:
  enabled: true
  websocket: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress}}}]
grpcRoute:
  enabled: true
  parentRefs: [{name: public, sectionName: grpc}]
  hostnames: [agents.example.com]
serviceMonitor: {enabled: true, labels: {release: monitoring}}
alerts: {enabled: true, labels: {release: monitoring}}
dashboard: {enabled: true, annotations: {grafana_folder: Games}}
training:
  enabled: true
  recipe: cartpole-reinforce
  policy: trained
  live: true
  args: [--steps=3000, --set=evaluation.episodes=1]
  nodeSelector: {pool: training}
  tolerations: [{key: training, operator: Exists}]
test: {policy: claimed, caSecret: server-tls, clientSecret: game-tls}
podAnnotations: {team: games}
podLabels: {team: games}
nodeSelector: {pool: serving}
tolerations: [{key: serving, operator: Exists}]
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: Exists}]}]
priorityClassName: games
runtimeClassName: sandbox
topologySpreadConstraints: [{topologyKey: topology.kubernetes.io/zone, maxSkew: 2, whenUnsatisfiable: DoNotSchedule}]
serviceAccount: {create: true, annotations: {team: games}}
serviceAccountName: downloader
extraArgs: [--max-calls-per-stream=32]
extraEnv: [{name: TZ, value: UTC}]
extraVolumes: [{name: remote, persistentVolumeClaim: {claimName: remote}}]
extraVolumeMounts: [{name: remote, mountPath: /remote}]
