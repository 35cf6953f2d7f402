# A vidqa cluster on one host. Copy .env.example to .env, fill it in, then: docker compose [--profile gpu] up -d
# Temporal has no log-in here, so every port is published on loopback. Other machines join through a tunnel.
name: vidqa

x-worker: &worker
  build:
    context: ..
    dockerfile: infra/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  volumes:
    - ./vidqa.yaml:/etc/vidqa/vidqa.yaml:ro
    - worker-cache:/home/node/.cache/vidqa

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?set it in infra/.env}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?set it in infra/.env}

x-worker-environment: &worker-environment
  <<: *s3-keys
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_REGION: us-east-1
  TEMPORAL_ADDRESS: temporal:7233
  VIDQA_CONFIG: /etc/vidqa/vidqa.yaml

x-worker-needs: &worker-needs
  temporal-namespace: { condition: service_completed_successfully }
  bucket: { condition: service_completed_successfully }

services:
  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in infra/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]
      interval: 2s
      retries: 60

  temporal-schema:
    image: temporalio/admin-tools:1.31.0
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_USER: temporal
      SQL_PASSWORD: ${POSTGRES_PASSWORD:?set it in infra/.env}
    entrypoint: [sh, -ec]
    command:
      - |
        prepare() {
          temporal-sql-tool --db "$$1" create
          temporal-sql-tool --db "$$1" setup-schema -v 0.0
          temporal-sql-tool --db "$$1" update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        prepare temporal temporal
        prepare temporal_visibility visibility

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${POSTGRES_PASSWORD:?set it in infra/.env}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
      TEMPORAL_VERSION_CHECK_DISABLED: "1"
    volumes:
      - ./temporal.yaml:/etc/temporal/dynamic.yaml:ro
    ports:
      - 127.0.0.1:7233:7233

  temporal-namespace:
    image: temporalio/admin-tools:1.31.0
    depends_on: [temporal]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [sh, -ec]
    command:
      - |
        # Each step fails until the server has caught up with the one before.
        patiently() { for try in $$(seq 60); do "$$@" && return; sleep 2; done; return 1; }
        namespace() {
          temporal operator namespace describe --namespace default ||
            temporal operator namespace create --namespace default --retention 720h
        }
        patiently namespace
        for name in VidqaRun VidqaState VidqaVariant; do
          patiently temporal operator search-attribute create --name "$$name" --type Keyword
        done

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on: [temporal]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_CSRF_COOKIE_INSECURE: "true"
    ports:
      - 127.0.0.1:8233:8080

  # SeaweedFS's other ports ask for no key. It listens on this container's loopback, and only S3 is passed on.
  s3:
    image: alpine/socat:1.8.0.3
    restart: unless-stopped
    command: ["TCP-LISTEN:8333,fork,reuseaddr,nodelay,backlog=1024", "TCP:127.0.0.1:8334,nodelay"]
    ports:
      - 127.0.0.1:8333:8333

  seaweedfs:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    network_mode: service:s3
    environment: *s3-keys
    command:
      - server
      - -s3
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -s3.port=8334
      - -s3.port.iceberg=0
    volumes:
      - seaweedfs:/data
    healthcheck:
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:8334/healthz"]
      interval: 2s
      retries: 60

  bucket:
    image: chrislusf/seaweedfs:4.18
    network_mode: service:s3
    depends_on:
      seaweedfs: { condition: service_healthy }
    entrypoint: [sh, -ec]
    command:
      - |
        exists() { echo s3.bucket.list | weed shell -master=127.0.0.1:9333 | grep -qw vidqa; }
        exists || echo s3.bucket.create -name vidqa | weed shell -master=127.0.0.1:9333
        exists

  # Serves every queue except those of dedicated models.
  worker:
    <<: *worker
    command: [worker]
    depends_on: *worker-needs
    environment:
      <<: *worker-environment
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    deploy:
      replicas: 2

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    command: [worker, --queue, llava]
    depends_on:
      <<: *worker-needs
      vllm: { condition: service_healthy }
    environment:
      <<: *worker-environment
      VLLM_API_KEY: ${VLLM_API_KEY:?set it in infra/.env}

  vllm:
    image: vllm/vllm-openai:v0.23.0
    profiles: [gpu]
    restart: unless-stopped
    entrypoint: [vllm, serve]
    command:
      - llava-hf/llava-v1.6-mistral-7b-hf
      - --logprobs-mode=raw_logits
      - --generation-config=vllm
      - --max-model-len=16384
    environment:
      VLLM_API_KEY: ${VLLM_API_KEY:?set it in infra/.env}
      VLLM_NO_USAGE_STATS: "1"
      HF_HUB_DISABLE_TELEMETRY: "1"
    shm_size: 8gb
    volumes:
      - model-weights:/root/.cache/huggingface
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8000/health"]
      interval: 10s
      # The first start downloads 15 GB.
      start_period: 60m
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

volumes:
  model-weights:
  postgres:
  seaweedfs:
  worker-cache:
