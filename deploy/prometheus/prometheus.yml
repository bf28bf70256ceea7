global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

# A name resolves to each of its replicas.
scrape_configs:
  - job_name: tendrel
    dns_sd_configs:
      - {names: [gateway, worker, indexer, tokenizer, embedder, index, aligner, tagger], type: A, port: 9100}
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: part}
