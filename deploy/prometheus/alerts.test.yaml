# promtool test rules deploy/prometheus/alerts.test.yaml
# Each alert is seen both quiet and firing.
rule_files: [alerts.yaml]

tests:
  - name: one replica stops, and later the other is removed
    interval: 1m
    input_series:
      - {series: 'up{job="intentd", instance="a"}', values: 1x4 0x30}
      - {series: 'up{job="intentd", instance="b"}', values: 1x19 stale}
      - {series: 'intentd_ready{instance="b"}', values: 1x19 stale}
    alert_rule_test:
      - {eval_time: 8m, alertname: IntentdReplicaDown}
      - eval_time: 11m
        alertname: IntentdReplicaDown
        exp_alerts:
          - exp_labels: {severity: warning, job: intentd, instance: a}
            exp_annotations: {summary: a cannot be scraped.}
      - {eval_time: 19m, alertname: IntentdNoReadyReplica}
      - eval_time: 23m
        alertname: IntentdNoReadyReplica
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No replica is ready. Read the last lines of one's log.}

  - name: a healthy release does not hide one whose pods have all gone
    interval: 1m
    input_series:
      - {series: 'up{job="intentd", service="gone"}', values: 1x4 stale}
      - {series: 'up{job="intentd", service="well"}', values: 1x10}
      - {series: 'intentd_ready{service="well"}', values: 1x10}
    alert_rule_test:
      - eval_time: 10m
        alertname: IntentdNoReadyReplica
        exp_alerts:
          - exp_labels: {severity: critical, service: gone}
            exp_annotations: {summary: No replica is ready. Read the last lines of one's log.}

  - name: callers' mistakes are not failures, but what starts after 20 minutes is
    interval: 1m
    input_series:
      - {series: 'intentd_requests_total{status="200"}', values: 0+600x40}
      - {series: 'intentd_requests_total{status="400"}', values: 0+250x40}
      - {series: 'intentd_requests_total{status="500"}', values: 0x19 0+50x20}
      - {series: 'intentd_requests_total{status="503"}', values: 0x19 0+100x20}
    alert_rule_test:
      - {eval_time: 19m, alertname: IntentdFailingRequests}
      - {eval_time: 19m, alertname: IntentdSheddingLoad}
      - eval_time: 35m
        alertname: IntentdFailingRequests
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: 5% of requests fail or time out. The log has each 500's cause.}
      - eval_time: 35m
        alertname: IntentdSheddingLoad
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: 10% of requests are refused as overload. Add replicas or cores.}

  - name: only the slow model is named
    interval: 1m
    input_series:
      - {series: 'intentd_request_duration_seconds_bucket{model="fast", le="0.01"}', values: 0+100x20}
      - {series: 'intentd_request_duration_seconds_bucket{model="fast", le="+Inf"}', values: 0+100x20}
      - {series: 'intentd_request_duration_seconds_bucket{model="slow", le="0.1"}', values: 0+98x20}
      - {series: 'intentd_request_duration_seconds_bucket{model="slow", le="0.5"}', values: 0+100x20}
      - {series: 'intentd_request_duration_seconds_bucket{model="slow", le="+Inf"}', values: 0+100x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: IntentdSlow
        exp_alerts:
          - exp_labels: {severity: warning, model: slow}
            exp_annotations: {summary: The 99th percentile for slow is 300ms.}

  - name: a passing fault is ignored, and a lasting one on any replica is not
    interval: 1m
    input_series:
      - {series: 'intentd_model_problems{model="search", instance="a"}', values: 0 1 1 0x6 1x10}
      - {series: 'intentd_model_problems{model="search", instance="b"}', values: 0x20}
      - {series: 'intentd_repository_up{instance="a"}', values: 1 0 0 1x6 0x10}
      - {series: 'intentd_repository_up{instance="b"}', values: 1x20}
      - {series: 'intentd_model_version{model="search", role="live", instance="a"}', values: 1 1 1 2x17}
      - {series: 'intentd_model_version{model="search", role="live", instance="b"}', values: 1 2x8 3x10}
      - {series: 'intentd_model_version{model="search", role="shadow", instance="b"}', values: 4x20}
    alert_rule_test:
      - {eval_time: 2m, alertname: IntentdModelLoadFailed}
      - {eval_time: 2m, alertname: IntentdRepositoryUnreachable}
      - {eval_time: 9m, alertname: IntentdReplicasDisagree}
      - eval_time: 12m
        alertname: IntentdModelLoadFailed
        exp_alerts:
          - exp_labels: {severity: warning, model: search}
            exp_annotations:
              summary: A version of search, or its routing, does not load. GET /models gives the reason.
      - eval_time: 15m
        alertname: IntentdRepositoryUnreachable
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The repository cannot be read. Running replicas keep serving, but new ones cannot start.
      - eval_time: 15m
        alertname: IntentdReplicasDisagree
        exp_alerts:
          - exp_labels: {severity: warning, model: search}
            exp_annotations: {summary: Replicas have different versions of search live. Compare their /models.}

  - name: a shadow is judged on the queries that it answered, if there are enough
    interval: 1m
    input_series:
      - {series: 'intentd_shadow_queries_total{model="busy", version="2", outcome="agreed"}', values: 0+80x40}
      - {series: 'intentd_shadow_queries_total{model="busy", version="2", outcome="disagreed"}', values: 0+20x40}
      - {series: 'intentd_shadow_queries_total{model="busy", version="2", outcome="skipped"}', values: 0+900x40}
      - {series: 'intentd_shadow_queries_total{model="idle", version="2", outcome="disagreed"}', values: 0+1x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: IntentdShadowDisagrees
        exp_alerts:
          - exp_labels: {severity: info, model: busy, version: "2"}
            exp_annotations:
              summary: The shadow version 2 of busy disagrees on 20% of queries. Run `intent compare` before promoting it.

  - name: a high share is normal until it rises, after 25 hours
    interval: 5m
    input_series:
      - {series: 'intentd_queries_total{model="search"}', values: 0+1000x330}
      - {series: 'intentd_abstentions_total{model="search"}', values: 0+400x299 120000+600x30}
      - {series: 'intentd_sampled_words_total{model="search"}', values: 0+100x330}
      - {series: 'intentd_sampled_unknown_words_total{model="search"}', values: 0+20x299 6000+50x30}
    alert_rule_test:
      - {eval_time: 25h, alertname: IntentdAbstainingMore}
      - {eval_time: 25h, alertname: IntentdUnknownWordsRising}
      - eval_time: 27h
        alertname: IntentdAbstainingMore
        exp_alerts:
          - exp_labels: {severity: warning, model: search}
            exp_annotations:
              summary: >-
                search gives no intent to 20% more of its queries than a day ago. After a rollout, roll back;
                otherwise the traffic has moved.
      - eval_time: 27h
        alertname: IntentdUnknownWordsRising
        exp_alerts:
          - exp_labels: {severity: info, model: search}
            exp_annotations:
              summary: >-
                30% more of the words that search sees are unknown than a day ago. Label some recent queries, and
                train again.
