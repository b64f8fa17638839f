# Put POSTGRES_PASSWORD, GOALPOST_API_TOKEN, the bot's token and the model's key in deploy/.env.
services:
  goalpost:
    build: { context: .., dockerfile: deploy/Dockerfile }
    deploy: { replicas: 2 }
    env_file: .env
    environment:
      DATABASE_URL: postgres://goalpost:${POSTGRES_PASSWORD:?}@postgres/goalpost
      NATS_URL: nats://nats:4222
    volumes: ["./goalpost.toml:/data/goalpost.toml:ro"]
    ports: ["127.0.0.1:8710-8711:8710"]
    depends_on:
      postgres: { condition: service_healthy }
    stop_grace_period: 45s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: goalpost
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --username, goalpost]
      interval: 2s
      retries: 30
    restart: unless-stopped

  nats:
    image: nats:2.11
    restart: unless-stopped

volumes:
  database:
