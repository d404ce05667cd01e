{{- $values := .Values }}
{{- $gpu := $values.gpu.enabled }}
{{- $scheme := $values.tlsSecret | empty | ternary "HTTP" "HTTPS" }}
{{- if and $values.models.url $values.models.volume }}
  {{- fail "set models.url or models.volume, not both" }}
{{- end }}

{{- $env := dict "INTENTD_LISTEN" "0.0.0.0:8080" "INTENTD_LOG_FORMAT" "json" }}
{{- $_ := set $env "INTENTD_SHUTDOWN_DELAY" (printf "%ds" (int $values.shutdown.delaySeconds)) }}
{{- $_ := set $env "INTENTD_DRAIN_TIMEOUT" (printf "%ds" (int $values.shutdown.drainSeconds)) }}
{{- if $gpu }}
  {{- $_ := set $env "INTENTD_DEVICE" "cuda" }}
{{- end }}
{{- if or $values.models.url $values.models.volume }}
  {{- $_ := set $env "INTENTD_MODELS" ($values.models.url | default "/models") }}
{{- end }}
{{- $volumes := dict }}
{{- with $values.models.volume }}
  {{- $_ := set $volumes "models" . }}
{{- end }}
{{- with $values.tlsSecret }}
  {{- $_ := set $volumes "tls" (dict "secret" (dict "secretName" .)) }}
  {{- $_ := set $env "INTENTD_TLS_CERT" "/tls/tls.crt" }}
  {{- $_ := set $env "INTENTD_TLS_KEY" "/tls/tls.key" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
{{ include "intentd.metadata" . }}
spec:
  {{- if not $values.autoscaling.enabled }}
  replicas: {{ $values.replicas }}
  {{- end }}
  strategy:
    # A pod that cannot load its models never replaces one that has.
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "intentd.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "intentd.labels" . | nindent 8 }}
      annotations: {{ toJson $values.podAnnotations }}
    spec:
      serviceAccountName: {{ include "intentd.name" . }}
      # A Service named intentd would otherwise set variables that begin with INTENTD_.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add $values.shutdown.delaySeconds $values.shutdown.drainSeconds 5 }}
      {{- if and $gpu $values.gpu.runtimeClassName }}
      runtimeClassName: {{ quote $values.gpu.runtimeClassName }}
      {{- end }}
      imagePullSecrets:
        {{- range $values.image.pullSecrets }}
        - name: {{ quote . }}
        {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: intentd
          {{- $tag := $values.image.tag | default (print .Chart.AppVersion (ternary "-cuda" "" $gpu)) }}
          image: "{{ $values.image.repository }}:{{ $tag }}"
          ports:
            - {name: http, containerPort: 8080}
          env:
            {{- range $name, $value := mergeOverwrite $env $values.env }}
            - name: {{ quote $name }}
              {{- /* Helm would print a large number with an exponent, and JSON does not. */}}
              value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
            {{- end }}
          envFrom:
            {{- range $values.envFromSecrets }}
            - secretRef: {name: {{ quote . }}}
            {{- end }}
          # Not /readyz, which fails for as long as the repository is empty.
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 1
            failureThreshold: {{ $values.startupSeconds }}
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            timeoutSeconds: 5
          resources: {{ mergeOverwrite (deepCopy $values.resources) (ternary $values.gpu.resources dict $gpu) | toJson }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            {{- range $name, $_ := $volumes }}
            - {name: {{ $name }}, mountPath: /{{ $name }}}
            {{- end }}
      volumes:
        {{- range $name, $source := $volumes }}
        - {{ merge (dict "name" $name) $source | toJson }}
        {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "intentd.selector" . | nindent 14 }}
      nodeSelector: {{ toJson $values.nodeSelector }}
      affinity: {{ toJson $values.affinity }}
      tolerations:
        {{- if $gpu }}
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
        {{- end }}
        {{- range $values.tolerations }}
        - {{ toJson . }}
        {{- end }}
