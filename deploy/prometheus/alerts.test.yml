# promtool test rules alerts.test.yml. Each alert is quiet for ten good minutes, and then fires.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="tendrel", part="gateway"}', values: 1x40}
      - {series: 'up{job="tendrel", part="worker"}', values: 1x40}
      - {series: 'up{job="tendrel", part="tokenizer"}', values: 1x40}
      - {series: 'up{job="tendrel", part="embedder"}', values: 1x40}
      - {series: 'up{job="tendrel", part="index"}', values: 1x10 0x30}
      - {series: 'up{job="tendrel", part="aligner"}', values: 1x40}
    alert_rule_test:
      - {alertname: TendrelPartDown, eval_time: 10m, exp_alerts: []}
      - alertname: TendrelPartDown
        eval_time: 40m
        exp_alerts:
          - {exp_labels: {severity: page, job: tendrel, part: index}, exp_annotations: {summary: "No index is running."}}
  - interval: 1m
    input_series:
      - {series: 'tendrel_store_up', values: 1x10 0x30}
    alert_rule_test:
      - {alertname: TendrelStoreDown, eval_time: 10m, exp_alerts: []}
      - alertname: TendrelStoreDown
        eval_time: 40m
        exp_alerts:
          - {exp_labels: {severity: page}, exp_annotations: {summary: "No gateway reaches PostgreSQL."}}
  - interval: 1m
    input_series:
      - {series: 'tendrel_broker_failures_total', values: 0x10 0+30x30}
    alert_rule_test:
      - {alertname: TendrelBrokerDown, eval_time: 10m, exp_alerts: []}
      - alertname: TendrelBrokerDown
        eval_time: 40m
        exp_alerts:
          - {exp_labels: {severity: page}, exp_annotations: {summary: "Workers cannot reach Redis."}}
  - interval: 1m
    input_series:
      - {series: 'tendrel_http_requests_total{status="200"}', values: 0+100x40}
      - {series: 'tendrel_http_requests_total{status="503"}', values: 0+1x10 20+10x30}
    alert_rule_test:
      - {alertname: TendrelServerErrors, eval_time: 10m, exp_alerts: []}
      - alertname: TendrelServerErrors
        eval_time: 40m
        exp_alerts:
          - {exp_labels: {severity: page}, exp_annotations: {summary: "Over 2% of requests fail."}}
  - interval: 1m
    input_series:
      - {series: 'tendrel_http_seconds_bucket{route="search", le="1"}', values: 0+10x10 100x30}
      - {series: 'tendrel_http_seconds_bucket{route="search", le="5"}', values: 0+10x41}
      - {series: 'tendrel_http_seconds_bucket{route="search", le="+Inf"}', values: 0+10x41}
    alert_rule_test:
      - {alertname: TendrelSlowSearch, eval_time: 10m, exp_alerts: []}
      - alertname: TendrelSlowSearch
        eval_time: 40m
        exp_alerts:
          - {exp_labels: {severity: ticket}, exp_annotations: {summary: "One search in twenty takes over 2.5 s."}}
  - interval: 1m
    input_series:
      - {series: 'tendrel_queue_age_seconds{queue="semantic"}', values: 0+60x40}
      - {series: 'tendrel_queue_age_seconds{queue="reprocess"}', values: 9000x40}
    alert_rule_test:
      - {alertname: TendrelQueueStalled, eval_time: 10m, exp_alerts: []}
      - alertname: TendrelQueueStalled
        eval_time: 40m
        exp_alerts:
          - {exp_labels: {severity: ticket, queue: semantic}, exp_annotations: {summary: "A task has waited half an hour in semantic."}}
  - interval: 1m
    input_series:
      - {series: 'tendrel_jobs_parked', values: 0x10 1x30}
    alert_rule_test:
      - {alertname: TendrelJobsParked, eval_time: 10m, exp_alerts: []}
      - alertname: TendrelJobsParked
        eval_time: 40m
        exp_alerts:
          - {exp_labels: {severity: ticket}, exp_annotations: {summary: "Jobs have failed, and await a retry."}}
  - interval: 1m
    input_series:
      - {series: 'tendrel_queue_depth{queue="layers"}', values: 5x40}
      - {series: 'tendrel_tagger_model{layer="tsawa"}', values: 1x10 stale}
    alert_rule_test:
      - {alertname: TendrelNoTagger, eval_time: 10m, exp_alerts: []}
      - alertname: TendrelNoTagger
        eval_time: 40m
        exp_alerts:
          - {exp_labels: {severity: ticket}, exp_annotations: {summary: "Books wait for their layers, and no tagger is ready."}}
  - interval: 1m
    input_series:
      - {series: 'tendrel_faults', values: 0x10 1x30}
      - {series: 'tendrel_damaged_files_total', values: 0x10 1x30}
    alert_rule_test:
      - {alertname: TendrelDamage, eval_time: 20m, exp_alerts: []}
      - {alertname: TendrelDamageFound, eval_time: 10m, exp_alerts: []}
      - alertname: TendrelDamage
        eval_time: 40m
        exp_alerts:
          - {exp_labels: {severity: page}, exp_annotations: {summary: "Stored files are damaged, and the workers have not repaired them."}}
      - alertname: TendrelDamageFound
        eval_time: 20m
        exp_alerts:
          - {exp_labels: {severity: ticket}, exp_annotations: {summary: "Stored files have been found missing or changed in the last hour."}}
  - interval: 1m
    input_series:
      - {series: 'tendrel_webhooks_failing', values: 0x10 1x30}
    alert_rule_test:
      - {alertname: TendrelWebhookFailing, eval_time: 20m, exp_alerts: []}
      - alertname: TendrelWebhookFailing
        eval_time: 40m
        exp_alerts:
          - {exp_labels: {severity: ticket}, exp_annotations: {summary: "A webhook has not taken its events for a quarter of an hour."}}
  - interval: 1m
    input_series:
      - {series: 'tendrel_dependency_up{name="qdrant"}', values: 1x10 0x30}
    alert_rule_test:
      - {alertname: TendrelQdrantDown, eval_time: 10m, exp_alerts: []}
      - alertname: TendrelQdrantDown
        eval_time: 40m
        exp_alerts:
          - {exp_labels: {severity: page}, exp_annotations: {summary: "The Qdrant server does not answer, or refuses its key."}}
  - interval: 1m
    input_series:
      - {series: tendrel_bucket_up, values: 1x10 0x10}
    alert_rule_test:
      - {alertname: TendrelBucketDown, eval_time: 10m, exp_alerts: []}
      - alertname: TendrelBucketDown
        eval_time: 15m
        exp_alerts:
          - {exp_labels: {severity: page}, exp_annotations: {summary: "No gateway reaches the bucket."}}
