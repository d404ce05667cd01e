# Lets KServe run intentd. Put in the image that you built from deploy/Dockerfile.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: intentd
spec:
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8080"
  supportedModelFormats:
    - name: intentd
      version: "1"
      autoSelect: true
      priority: 1
  protocolVersions: [v2, grpc-v2]
  containers:
    - name: kserve-container
      image: registry.example/intentd:0.1.0
      args:
        - --models=/mnt/models
        - --default-model={{.Name}}
        - --listen=0.0.0.0:8080
      readinessProbe:
        httpGet: {path: /v2/health/ready, port: 8080}
        periodSeconds: 2
      livenessProbe:
        httpGet: {path: /v2/health/live, port: 8080}
      resources:
        requests: {cpu: "1", memory: 256Mi}
        limits: {cpu: "1", memory: 1Gi}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        readOnlyRootFilesystem: true
        runAsNonRoot: true
