# The service's name is the model's, as in `intent publish --name search`.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: search
spec:
  predictor:
    model:
      modelFormat: {name: intentd}
      protocolVersion: v2
      # A repository's root. KServe copies a bucket once, at start; a pvc:// is followed as it changes.
      storageUri: s3://models/prod
      # For gRPC through Knative, which must be told that the port speaks HTTP/2:
      # ports: [{name: h2c, containerPort: 8080, protocol: TCP}]
