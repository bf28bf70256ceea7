# A secret with TENDREL_DATABASE_URL and TENDREL_REDIS_URL. It may also have TENDREL_QDRANT_KEY,
# TENDREL_BUCKET_KEY_ID, TENDREL_BUCKET_KEY, TENDREL_GRPC_TOKEN and TENDREL_LLM_KEY. Each part is given only
# the keys that it needs.
secret: tendrel

# The library's files. With a bucket, such as s3://books/tendrel, no pod has a volume that outlives it.
bucket:
  url: ""
  endpoint: "" # for a server other than Amazon's
  cacheSize: 20GB # of each pod's own disk

# The pods' service account, by which a cloud may give them the bucket without a key.
serviceAccount: default

# Without a bucket, a ReadWriteMany claim for the library's folder.
libraryClaim: tendrel-library

# Further TENDREL_* settings for every part, without the prefix, such as {PUBLIC_READING: "true"}.
settings: {}

image:
  # Each part's image is this, followed by the part's name. deploy/Dockerfile builds them.
  prefix: tendrel-
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []

# A secret with tls.crt, tls.key and ca.crt, whose certificate names every service. With it, gRPC speaks TLS.
grpcTlsSecret: ""

# Without a bucket, the index's own folder. It then has one replica.
indexVolume: {size: 50Gi, storageClass: ""}

# Scaling by the depth of the queues needs KEDA, and a Prometheus that scrapes the gateway.
autoscaling:
  enabled: false
  prometheus: http://prometheus:9090
  # The labels that tell this suite's metrics from another's, such as namespace="tendrel".
  selector: ""

# Each part may also have `image`, `settings`, `nodeSelector` and `tolerations` of its own.
parts:
  gateway:
    replicas: 2
    resources: {requests: {cpu: "1", memory: 1Gi}, limits: {memory: 4Gi}}
  worker:
    replicas: 2
    concurrency: 4
    resources: {requests: {cpu: 250m, memory: 1Gi}, limits: {memory: 8Gi}}
    scaling: {queues: ".+", tasksPerReplica: 16, min: 1, max: 8}
  tokenizer:
    replicas: 1
    resources: {requests: {cpu: 500m, memory: 512Mi}, limits: {memory: 6Gi}}
  embedder:
    replicas: 1
    resources: {requests: {cpu: "1", memory: 1Gi}, limits: {memory: 8Gi}}
  indexer:
    # Only with a bucket: a worker that builds the index's parts, so that the index's replicas only read.
    replicas: 1
    concurrency: 2
    resources: {requests: {cpu: "2", memory: 4Gi}, limits: {memory: 12Gi}}
  index:
    replicas: 2
    resources: {requests: {cpu: "2", memory: 4Gi}, limits: {memory: 12Gi}}
  aligner:
    replicas: 2
    resources: {requests: {cpu: "2", memory: 2Gi}, limits: {memory: 4Gi}}
    # Searches need one replica.
    scaling: {queues: literal|semantic|alignment, tasksPerReplica: 8, min: 1, max: 16}
  tagger:
    # For a GPU: image: transformer, settings: {TAGGER: bdrc, DEVICE: cuda}, and a limit of nvidia.com/gpu: 1.
    replicas: 1
    resources: {requests: {cpu: "2", memory: 1Gi}, limits: {memory: 8Gi}}
    # Parallels do not wait for the tagger. With no replica, annotating a text answers 503.
    scaling: {queues: layers, tasksPerReplica: 200, min: 0, max: 4}
