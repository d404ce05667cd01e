{{- define "intentd.name" -}}
{{- ternary .Release.Name (printf "%s-intentd" .Release.Name) (contains "intentd" .Release.Name) | trunc 63 -}}
{{- end }}

{{- define "intentd.selector" -}}
app.kubernetes.io/name: intentd
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "intentd.labels" -}}
{{ include "intentd.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Ends with the labels, so that a template can add to them. */}}
{{- define "intentd.metadata" -}}
metadata:
  name: {{ include "intentd.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "intentd.labels" . | nindent 4 }}
{{- end }}
