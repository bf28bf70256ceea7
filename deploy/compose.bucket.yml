# The library's files in a bucket, so that the volumes hold only caches and the index can have replicas.
# It needs BUCKET_KEY too: docker compose -f docker-compose.yml -f deploy/compose.bucket.yml up

x-bucket: &bucket
  TENDREL_BUCKET_URL: s3://library
  TENDREL_BUCKET_ENDPOINT: http://minio:9000
  TENDREL_BUCKET_KEY_ID: tendrel
  TENDREL_BUCKET_KEY: ${BUCKET_KEY:?Set BUCKET_KEY}
  TENDREL_CACHE_SIZE: ${TENDREL_CACHE_SIZE:-}

x-index: &index
  <<: *bucket
  TENDREL_DATABASE_URL: postgresql://tendrel:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}@postgres/tendrel
  TENDREL_QDRANT_URL: http://qdrant:6333
  TENDREL_QDRANT_KEY: ${QDRANT_KEY:?Set QDRANT_KEY}

x-process: &process
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  logging: {driver: json-file, options: {max-size: 20m, max-file: "5"}}
  networks: [private]

x-ready: &ready
  postgres: {condition: service_healthy}
  minio: {condition: service_healthy}

services:
  gateway: {environment: *bucket, depends_on: *ready}
  embedder: {environment: *bucket}
  aligner: {environment: *bucket, volumes: ["library:/library"]}
  index: {environment: *index, depends_on: *ready}

  worker:
    command: worker --queues tokens,literal,semantic,alignment,layers,reprocess --host 0.0.0.0 --metrics-port 9100
    environment: *bucket
    depends_on: *ready

  # A worker without an address for the index, which therefore builds the parts itself.
  indexer:
    <<: *process
    image: tendrel-indexer:0.2.0
    build: {context: ., dockerfile: deploy/Dockerfile, args: {PART: indexer}}
    command: worker --queues seeds,vectors,upkeep --host 0.0.0.0 --metrics-port 9100
    mem_limit: ${INDEX_MEMORY_LIMIT:-12g}
    volumes: ["library:/library", "compiled:/var/cache/tendrel"]
    environment:
      <<: *index
      TENDREL_REDIS_URL: redis://:${REDIS_PASSWORD:?Set REDIS_PASSWORD}@redis
      TENDREL_TOKENIZER_ADDRESS: tokenizer:50051
      TENDREL_EMBEDDER_ADDRESS: embedder:50051
      TENDREL_BATCH_TOKENS: ${TENDREL_BATCH_TOKENS:-}
    depends_on: *ready
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9100/metrics', timeout=10)"]
      interval: 30s

  minio:
    <<: *process
    image: quay.io/minio/minio:RELEASE.2025-01-20T14-49-07Z
    # A folder at the top of its disk is a bucket.
    entrypoint: [sh, -c, "mkdir -p /data/library && exec minio server --quiet --certs-dir /tmp/certificates /data"]
    mem_limit: ${MEMORY_LIMIT:-8g}
    environment:
      MINIO_ROOT_USER: tendrel
      MINIO_ROOT_PASSWORD: ${BUCKET_KEY:?Set BUCKET_KEY}
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    volumes: ["bucket:/data"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9000/minio/health/cluster"]
      interval: 5s

volumes:
  bucket: {}
