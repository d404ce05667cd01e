{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
{{ include "intentd.metadata" . }}
    grafana_dashboard: "1"
data:
  intentd.json: |
    {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
