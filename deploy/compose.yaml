# Two servers and a worker behind a proxy. docs/deploy.md says what goes in .env.
name: hopwire

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: hopwire
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?Set it in deploy/.env}

x-hopwire: &hopwire
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  # Hopwire takes up to 25 seconds to finish what is under way.
  stop_grace_period: 30s
  # For provider keys and any other variable.
  env_file: .env
  environment:
    <<: *s3-keys
    AWS_ENDPOINT_URL: http://s3:8333
    HOPWIRE_DATABASE_URL: postgres://hopwire:${POSTGRES_PASSWORD:?Set it in deploy/.env}@postgres/hopwire
    HOPWIRE_MEDIA_URL: s3://hopwire
    HOPWIRE_PUBLIC_URL: ${HOPWIRE_PUBLIC_URL:?Set it in deploy/.env}
    HOPWIRE_SECRET: ${HOPWIRE_SECRET:?Set it in deploy/.env}
  depends_on:
    postgres: { condition: service_healthy }
    s3: { condition: service_healthy }

x-server: &server
  <<: *hopwire
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:3000/healthz"]
    interval: 5s

services:
  server-1: *server
  server-2: *server

  worker:
    <<: *hopwire
    command: [worker]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: hopwire
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, hopwire]
      interval: 2s
      retries: 30

  # It makes the bucket at the first upload.
  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [server, -dir=/data, -ip=s3, -ip.bind=0.0.0.0, -s3, -volume.max=0, -master.telemetry=false, -master.volumePreallocate=false]
    environment: *s3-keys
    volumes:
      - s3:/data
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 2s
      retries: 30

  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      HOPWIRE_PUBLIC_URL: ${HOPWIRE_PUBLIC_URL}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on: [server-1, server-2]

volumes:
  certificates:
  postgres:
  s3:
