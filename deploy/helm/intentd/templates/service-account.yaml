apiVersion: v1
kind: ServiceAccount
{{ include "intentd.metadata" . }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
automountServiceAccountToken: false
