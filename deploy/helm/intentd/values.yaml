image:
  # Build deploy/Dockerfile, and push it where the cluster can pull it.
  repository: intentd
  # The chart's appVersion if empty, followed by -cuda with a GPU.
  tag: ""
  pullSecrets: []

# Where the models are. With neither, the bundled model is served.
models:
  # A bucket, such as s3://models/prod.
  url: ""
  # Or a volume that holds a repository, such as {persistentVolumeClaim: {claimName: models}}.
  volume: {}

# Any other flag as its variable, such as INTENTD_DEFAULT_MODEL: search, and the AWS_ settings.
env: {}
# Secrets whose keys become variables: INTENTD_API_KEY, INTENTD_ADMIN_TOKEN, AWS_ACCESS_KEY_ID and
# AWS_SECRET_ACCESS_KEY.
envFromSecrets: []
# A kubernetes.io/tls Secret. With it the server, its probes and its scrapes use HTTPS.
tlsSecret: ""

# Used only while the autoscaler is off.
replicas: 2
autoscaling:
  enabled: true
  minReplicas: 2
  maxReplicas: 10
  # A percentage of the CPU request.
  targetCPUUtilization: 60
  # Replaces the CPU target if not empty. With a GPU, scale on intentd_queued_requests.
  metrics: []
disruptionBudget:
  enabled: true
  maxUnavailable: 1

# The server takes its number of threads from the CPU limit. A swap holds two versions in memory.
resources:
  requests: {cpu: "2", memory: 512Mi}
  limits: {cpu: "2", memory: 1Gi}

gpu:
  # Needs the image from deploy/Dockerfile.cuda.
  enabled: false
  runtimeClassName: ""
  # Laid over `resources`, since the CUDA libraries need more memory.
  resources:
    requests: {memory: 4Gi}
    limits: {memory: 8Gi, nvidia.com/gpu: 1}

shutdown:
  # How long a stopping pod keeps answering, while load balancers learn that it is leaving.
  delaySeconds: 5
  drainSeconds: 25
# How long the first load may take.
startupSeconds: 120

service:
  type: ClusterIP
  port: 8080
  annotations: {}
serviceAccount:
  # Such as the role that may read the bucket.
  annotations: {}

# The first two need the Prometheus Operator, and the last Grafana's dashboard sidecar.
serviceMonitor:
  enabled: false
  interval: 15s
  labels: {}
  # With tlsSecret: the certificate's serverName, and its ca.
  tlsConfig: {}
alerts:
  enabled: false
  labels: {}
dashboard:
  enabled: false

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
