# PostgreSQL, Redis, the web server and any number of workers. See docs/deployment.md.
name: defreview

x-service: &service
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "5"}

x-site: &site
  <<: *service
  build: .
  init: true
  stop_grace_period: 15s
  environment:
    DATABASE_URL: postgresql://defreview@postgres/defreview
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    REDIS_URL: redis://redis:6379/0
    DEFREVIEW_URL: ${DEFREVIEW_URL:-http://localhost:${DEFREVIEW_PORT:-8000}}
    # The port is open to this machine only, and a proxy there arrives from Docker's gateway.
    DEFREVIEW_PROXY: "*"
  env_file:
    - {path: .env, required: false}
  # The secret key, the files, the parser's model and the backups made before upgrades.
  volumes: [data:/data]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *site
    command: [serve, --host, 0.0.0.0, --no-browser, --no-workers]
    ports: ["127.0.0.1:${DEFREVIEW_PORT:-8000}:8000"]

  worker:
    <<: *site
    command: [worker]
    healthcheck: {disable: true}
    # The web server goes first, since it fills the volume and upgrades the database.
    depends_on:
      web: {condition: service_healthy}

  postgres:
    <<: *service
    image: postgres:15
    # Docker's 64 MB is too little for the parallel queries of a large site.
    shm_size: 256mb
    environment:
      POSTGRES_USER: defreview
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, defreview]
      interval: 5s
      retries: 20

  redis:
    <<: *service
    image: redis:7
    # A job's row is the truth, so the queue need not survive a restart.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  database:
