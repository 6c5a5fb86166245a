# Two replicas of the GitHub App that share a queue. This file has not been run: see docs/guides/github-app.md.
# `thymus serve --register URL` writes the env_file. Put a proxy with TLS in front of ports 3000 and 3001.
services:
  thymus:
    build: .
    env_file: ${XDG_CONFIG_HOME:-${HOME}/.config}/thymus/app/.env
    environment:
      REDIS_URL: redis://redis:6379
    ports:
      - "127.0.0.1:3000-3001:3000"
    deploy:
      replicas: 2
    depends_on:
      redis:
        condition: service_healthy
    restart: unless-stopped
    # Long enough for running evaluations to finish.
    stop_grace_period: 60s
    read_only: true
    cap_drop: [ALL]

  redis:
    image: redis:8-alpine
    # It holds only pending work, which a sweep restores. BullMQ needs that no key is evicted.
    command: ["redis-server", "--save", "", "--maxmemory-policy", "noeviction"]
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 5s
    restart: unless-stopped
