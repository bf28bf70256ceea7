# docs/operations.md says what to do about each.
groups:
  - name: tendrel
    rules:
      - alert: TendrelPartDown
        expr: >-
          absent(up{job="tendrel", part="gateway"}) or
          absent(up{job="tendrel", part="worker"}) or
          absent(up{job="tendrel", part="tokenizer"}) or
          absent(up{job="tendrel", part="embedder"}) or
          absent(up{job="tendrel", part="index"}) or
          absent(up{job="tendrel", part="aligner"}) or
          max by (job, part) (up{job="tendrel", part!="tagger"}) == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "No {{ $labels.part }} is running."}
      - alert: TendrelNoTagger
        expr: >-
          max(tendrel_queue_depth{queue="layers"}) > 0 unless on () max(tendrel_tagger_model)
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "Books wait for their layers, and no tagger is ready."}
      - alert: TendrelStoreDown
        expr: >-
          max(tendrel_store_up) == 0
        for: 1m
        labels: {severity: page}
        annotations: {summary: "No gateway reaches PostgreSQL."}
      - alert: TendrelBucketDown
        expr: >-
          max(tendrel_bucket_up) == 0
        for: 1m
        labels: {severity: page}
        annotations: {summary: "No gateway reaches the bucket."}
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
      - alert: TendrelDamage
        expr: >-
          max(tendrel_faults) > 0
        for: 15m
        labels: {severity: page}
        annotations: {summary: "Stored files are damaged, and the workers have not repaired them."}
      - alert: TendrelDamageFound
        expr: >-
          sum(increase(tendrel_damaged_files_total[1h])) > 0
        labels: {severity: ticket}
        annotations: {summary: "Stored files have been found missing or changed in the last hour."}
      - alert: TendrelWebhookFailing
        expr: >-
          max(tendrel_webhooks_failing) > 0
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "A webhook has not taken its events for a quarter of an hour."}
      - alert: TendrelQdrantDown
        expr: >-
          min(tendrel_dependency_up{name="qdrant"}) == 0
        for: 3m
        labels: {severity: page}
        annotations: {summary: "The Qdrant server does not answer, or refuses its key."}
