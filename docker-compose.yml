# The suite. It needs three secrets in the environment or in .env: see docs/operations.md.

x-process: &process
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  mem_limit: ${MEMORY_LIMIT:-8g}
  logging: {driver: json-file, options: {max-size: 20m, max-file: "5"}}
  networks: [private]

x-service: &service
  <<: *process
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - >-
        import grpc; from grpc_health.v1 import health_pb2 as h, health_pb2_grpc as g;
        exit(g.HealthStub(grpc.insecure_channel("127.0.0.1:50051")).Check(h.HealthCheckRequest(), 4).status != 1)
    interval: 30s

x-client: &client
  <<: *process
  environment:
    TENDREL_DATABASE_URL: postgresql://tendrel:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}@postgres/tendrel
    TENDREL_REDIS_URL: redis://:${REDIS_PASSWORD:?Set REDIS_PASSWORD}@redis
    TENDREL_TOKENIZER_ADDRESS: tokenizer:50051
    TENDREL_EMBEDDER_ADDRESS: embedder:50051
    TENDREL_INDEX_ADDRESS: index:50051
    TENDREL_ALIGNER_ADDRESS: aligner:50051
    TENDREL_TAGGER_ADDRESS: tagger:50051
    TENDREL_PUBLIC_READING: ${TENDREL_PUBLIC_READING:-}
    TENDREL_CORS_ORIGINS: ${TENDREL_CORS_ORIGINS:-}
    TENDREL_REQUEST_SECONDS: ${TENDREL_REQUEST_SECONDS:-}
    TENDREL_SEARCH_THREADS: ${TENDREL_SEARCH_THREADS:-}
    TENDREL_RATE_LIMIT: ${TENDREL_RATE_LIMIT:-}
    TENDREL_MAX_BODY_BYTES: ${TENDREL_MAX_BODY_BYTES:-}
    TENDREL_CHUNK_TOKENS: ${TENDREL_CHUNK_TOKENS:-}
    TENDREL_BATCH_TOKENS: ${TENDREL_BATCH_TOKENS:-}
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1}
  depends_on:
    postgres: {condition: service_healthy}

services:
  gateway:
    <<: *client
    image: tendrel-gateway:0.2.0
    build: {context: ., dockerfile: deploy/Dockerfile, args: {PART: gateway}}
    command: serve --host 0.0.0.0 --processes 2 --metrics-port 9100
    tmpfs: [] # an upload is unpacked in /tmp, and may not fit in memory
    volumes: ["library:/library", "backups:/backups", "uploads:/tmp"]
    networks: [private, public]
    ports: ["${GATEWAY_ADDRESS:-127.0.0.1:8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 30s

  worker:
    <<: *client
    image: tendrel-worker:0.2.0
    build: {context: ., dockerfile: deploy/Dockerfile, args: {PART: worker}}
    command: worker --host 0.0.0.0 --metrics-port 9100
    volumes: ["library:/library"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9100/metrics', timeout=10)"]
      interval: 30s

  tokenizer:
    <<: *service
    image: tendrel-tokenizer:0.2.0
    build: {context: ., dockerfile: deploy/Dockerfile, args: {PART: tokenizer}}
    command: service tokenizer --host 0.0.0.0 --metrics-port 9100
    volumes: ["compiled:/var/cache/tendrel"]

  embedder:
    <<: *service
    image: tendrel-embedder:0.2.0
    build: {context: ., dockerfile: deploy/Dockerfile, args: {PART: embedder}}
    command: service embedder --host 0.0.0.0 --metrics-port 9100
    volumes: ["library:/library", "compiled:/var/cache/tendrel"]
    environment:
      TENDREL_VECTORS_ZH: ${TENDREL_VECTORS_ZH:-}
      TENDREL_VECTORS_BO: ${TENDREL_VECTORS_BO:-}
      TENDREL_ENCODER: ${TENDREL_ENCODER:-}
      TENDREL_PROJECTION: ${TENDREL_PROJECTION:-}

  index:
    <<: *service
    image: tendrel-index:0.2.0
    build: {context: ., dockerfile: deploy/Dockerfile, args: {PART: index}}
    command: service index --host 0.0.0.0 --metrics-port 9100
    volumes: ["index:/index", "compiled:/var/cache/tendrel"]
    mem_limit: ${INDEX_MEMORY_LIMIT:-12g}
    environment:
      TENDREL_DATA: /index
      TENDREL_QDRANT_URL: http://qdrant:6333
      TENDREL_QDRANT_KEY: ${QDRANT_KEY:?Set QDRANT_KEY}

  aligner:
    <<: *service
    image: tendrel-aligner:0.2.0
    build: {context: ., dockerfile: deploy/Dockerfile, args: {PART: aligner}}
    command: service aligner --host 0.0.0.0 --metrics-port 9100
    volumes: ["library:/library:ro", "compiled:/var/cache/tendrel"]

  tagger:
    <<: *service
    image: tendrel-tagger:0.2.0
    build: {context: ., dockerfile: deploy/Dockerfile, args: {PART: tagger}}
    command: service tagger --host 0.0.0.0 --metrics-port 9100
    volumes: ["compiled:/var/cache/tendrel"]
    environment:
      TENDREL_TAGGER: ${TENDREL_TAGGER:-}
      TENDREL_LLM_URL: ${TENDREL_LLM_URL:-}
      TENDREL_LLM_MODEL: ${TENDREL_LLM_MODEL:-}
      TENDREL_LLM_KEY: ${TENDREL_LLM_KEY:-}
      TENDREL_LLM_CACHE: /var/cache/tendrel/llm

  postgres:
    <<: *process
    image: postgres:16.4-bookworm
    user: postgres
    tmpfs: [/tmp, /var/run/postgresql]
    environment:
      POSTGRES_USER: tendrel
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tendrel]
      interval: 5s

  redis:
    <<: *process
    image: redis:7.2.5-bookworm
    user: redis
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?Set REDIS_PASSWORD}
      - --appendonly
      - "yes"
      - --maxmemory-policy
      - noeviction
    volumes: ["redis:/data"]

  qdrant:
    <<: *process
    image: qdrant/qdrant:${QDRANT_VERSION:-v1.21.0}-unprivileged # within one minor version of the client
    mem_limit: ${QDRANT_MEMORY_LIMIT:-12g}
    ulimits: {nofile: 65536}
    read_only: false
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_KEY:?Set QDRANT_KEY}
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: ["qdrant-1-21:/qdrant/storage"]

  prometheus:
    <<: *process
    image: prom/prometheus:v2.53.2
    user: nobody
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

networks:
  private: {internal: true}
  public: {}

volumes:
  library: {}
  index: {}
  compiled: {}
  backups: {}
  uploads: {}
  postgres: {}
  redis: {}
  qdrant-1-21: {} # Qdrant opens only the data of the minor version before its own
  prometheus: {}
