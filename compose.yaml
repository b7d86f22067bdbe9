# Two workers for the home in ./home (or $GREENROOM_HOME), with PostgreSQL and Temporal. See docs/reference/many-machines.md.
#   export POSTGRES_PASSWORD=...
#   docker compose run --rm worker move-database   # once, if the home has a history in SQLite
#   docker compose up --detach
#   docker compose run --rm worker review
# The control room is at http://127.0.0.1:8420, and its token in the home's data/web-token.
name: greenroom

services:
  worker:
    build:
      context: .
      args:
        EXTRAS: postgres,temporal
    command: worker
    deploy:
      replicas: 2
    environment:
      DATABASE_URL: postgresql://greenroom@postgres/greenroom
      # Apart from the URL, so that the password needs no escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
      TEMPORAL_ADDRESS: temporal:7233
      # By default it listens only on the container's own loopback, which no published port reaches.
      GREENROOM_HOST: 0.0.0.0
      GREENROOM_PORT: 8420
    ports:
      # One for each worker.
      - 127.0.0.1:8420-8421:8420
    volumes:
      # It must exist, and belong to user 1000.
      - type: bind
        source: ${GREENROOM_HOME:-./home}
        target: /home/greenroom
    depends_on:
      postgres: {condition: service_healthy}
      temporal: {condition: service_healthy}
    restart: unless-stopped
    # Long enough for a write in flight to be seen through.
    stop_grace_period: 180s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: greenroom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, greenroom]
      interval: 3s
      retries: 20
    restart: unless-stopped

  # Temporal's single-process server. It needs no volume: workers start lost workflows again from the database.
  temporal:
    image: temporalio/temporal
    command: server start-dev --ip 0.0.0.0 --headless
    healthcheck:
      test: [CMD, temporal, operator, namespace, describe, --namespace, default]
      interval: 3s
      retries: 20
    restart: unless-stopped

volumes:
  postgres:
