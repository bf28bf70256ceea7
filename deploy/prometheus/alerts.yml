# docs/operations.md says what to do about each.
groups:
  - name: tendrel
    rules:
      - record: tendrel:replicas
        expr: count by (part) (up{job="tendrel"} == 1)
      - alert: TendrelPartDown
        expr: >-
          absent(tendrel:replicas{part="gateway"}) or
          absent(tendrel:replicas{part="worker"}) or
          absent(tendrel:replicas{part="tokenizer"}) or
          absent(tendrel:replicas{part="embedder"}) or
          absent(tendrel:replicas{part="index"}) or
          absent(tendrel:replicas{part="aligner"})
        for: 2m
        labels: {severity: page}
        annotations: {summary: "No {{ $labels.part }} is running."}
      - alert: TendrelStoreDown
        expr: >-
          max(tendrel_store_up) == 0
        for: 1m
        labels: {severity: page}
        annotations: {summary: "No gateway reaches PostgreSQL."}
      - alert: TendrelBrokerDown
        expr: >-
          sum(rate(tendrel_broker_failures_total[2m])) > 0
        for: 3m
        labels: {severity: page}
        annotations: {summary: "Workers cannot reach Redis."}
      - alert: TendrelServerErrors
        expr: >-
          sum(rate(tendrel_http_requests_total{status=~"5.."}[5m]))
          / sum(rate(tendrel_http_requests_total[5m])) > 0.02
        for: 5m
        labels: {severity: page}
        annotations: {summary: "Over 2% of requests fail."}
      - alert: TendrelSlowSearch
        expr: >-
          histogram_quantile(0.95, sum by (le) (rate(tendrel_http_seconds_bucket{route="search"}[10m]))) > 2.5
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "One search in twenty takes over 2.5 s."}
      - alert: TendrelQueueStalled
        expr: >-
          max by (queue) (tendrel_queue_age_seconds{queue!="reprocess"}) > 1800
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "A task has waited half an hour in {{ $labels.queue }}."}
      - alert: TendrelJobsParked
        expr: >-
          max(tendrel_jobs_parked) > 0
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "Jobs have failed, and await a retry."}
