# `namespace` and `service` keep Kubernetes releases apart, and do nothing elsewhere.
groups:
  - name: intentd-serving
    rules:
      # A release whose pods have all gone is remembered for an hour.
      - alert: IntentdNoReadyReplica
        expr: |
          count by (namespace, service) (last_over_time(up{job="intentd"}[1h]))
            unless count by (namespace, service) (intentd_ready == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica is ready. Read the last lines of one's log.

      - alert: IntentdReplicaDown
        expr: up{job="intentd"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."

      - alert: IntentdFailingRequests
        expr: |
          sum by (namespace, service) (rate(intentd_requests_total{status=~"500|504"}[5m]))
            / sum by (namespace, service) (rate(intentd_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail or time out. The log has each 500's cause."

      - alert: IntentdSheddingLoad
        expr: |
          sum by (namespace, service) (rate(intentd_requests_total{status="503"}[5m]))
            / sum by (namespace, service) (rate(intentd_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests are refused as overload. Add replicas or cores."

      # Raise the bound if more than one request in a hundred is a bulk one.
      - alert: IntentdSlow
        expr: |
          histogram_quantile(0.99, sum by (namespace, service, model, le) (
            rate(intentd_request_duration_seconds_bucket[5m]))) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The 99th percentile for {{ $labels.model }} is {{ $value | humanizeDuration }}."

  - name: intentd-versions
    rules:
      # The wait lets a slow copy finish.
      - alert: IntentdModelLoadFailed
        expr: max by (namespace, service, model) (intentd_model_problems) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "A version of {{ $labels.model }}, or its routing, does not load. GET /models gives the reason."

      - alert: IntentdRepositoryUnreachable
        expr: min by (namespace, service) (intentd_repository_up) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The repository cannot be read. Running replicas keep serving, but new ones cannot start.

      - alert: IntentdReplicasDisagree
        expr: |
          max by (namespace, service, model) (intentd_model_version{role="live"})
            != min by (namespace, service, model) (intentd_model_version{role="live"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Replicas have different versions of {{ $labels.model }} live. Compare their /models."

  # Each needs some traffic, so that a handful of queries cannot set it off.
  - name: intentd-answers
    rules:
      - alert: IntentdShadowDisagrees
        expr: |
          sum by (namespace, service, model, version) (rate(intentd_shadow_queries_total{outcome="disagreed"}[15m]))
            / (sum by (namespace, service, model, version) (
                rate(intentd_shadow_queries_total{outcome=~"agreed|disagreed"}[15m])) > 0.1)
            > 0.1
        for: 15m
        labels: {severity: info}
        annotations:
          summary: >-
            The shadow version {{ $labels.version }} of {{ $labels.model }} disagrees on
            {{ $value | humanizePercentage }} of queries. Run `intent compare` before promoting it.

      - alert: IntentdAbstainingMore
        expr: |
          sum by (namespace, service, model) (rate(intentd_abstentions_total[30m]))
            / (sum by (namespace, service, model) (rate(intentd_queries_total[30m])) > 0.1)
          - sum by (namespace, service, model) (rate(intentd_abstentions_total[30m] offset 1d))
            / sum by (namespace, service, model) (rate(intentd_queries_total[30m] offset 1d))
          > 0.1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.model }} gives no intent to {{ $value | humanizePercentage }} more of its queries than a day
            ago. After a rollout, roll back; otherwise the traffic has moved.

      - alert: IntentdUnknownWordsRising
        expr: |
          sum by (namespace, service, model) (rate(intentd_sampled_unknown_words_total[30m]))
            / (sum by (namespace, service, model) (rate(intentd_sampled_words_total[30m])) > 0.1)
          - sum by (namespace, service, model) (rate(intentd_sampled_unknown_words_total[30m] offset 1d))
            / sum by (namespace, service, model) (rate(intentd_sampled_words_total[30m] offset 1d))
          > 0.1
        for: 30m
        labels: {severity: info}
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} more of the words that {{ $labels.model }} sees are unknown than a day
            ago. Label some recent queries, and train again.
