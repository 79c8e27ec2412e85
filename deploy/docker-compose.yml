# `docker-compose up` in this folder builds the image, starts a cluster and trains a run.
# docs/deployment.md lists the variables.

x-container: &container
  image: ${AGON_IMAGE:-agon:cpu}
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "2"}

x-member: &member
  <<: *container
  restart: unless-stopped
  environment:
    AGON_COORDINATOR: coordinator:7700
    AGON_STORE: store:7701
    AGON_TOKEN_FILE: /etc/agon/token
    AGON_LOG_FORMAT: ${AGON_LOG_FORMAT:-text}
  volumes: ["token:/etc/agon:ro"]
  depends_on:
    token: {condition: service_completed_successfully}

x-daemon: &daemon
  <<: *member
  healthcheck:
    test: [CMD, agon, health, "127.0.0.1:7702"]
    interval: 5s
    timeout: 10s
    start_period: 60s

services:
  token:
    <<: *container
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        BASE_IMAGE: ${AGON_BASE_IMAGE:-debian:12-slim}
    command: agon token /etc/agon/token
    volumes: ["token:/etc/agon"]
    network_mode: none

  store:
    <<: *daemon
    command: >-
      agon-replay-store --listen 0.0.0.0:7701
      --probe-listen 127.0.0.1:7702 --metrics-listen 0.0.0.0:7703
    volumes: ["token:/etc/agon:ro", "runs:/var/lib/agon"]

  coordinator:
    <<: *daemon
    command: >-
      agon-coordinator --listen 0.0.0.0:7700
      --probe-listen 127.0.0.1:7702 --metrics-listen 0.0.0.0:7703
    ports: ["${AGON_PUBLISH:-127.0.0.1:7700}:7700"]

  learner:
    <<: *daemon
    command: agon-learner --probe-listen 127.0.0.1:7702 --metrics-listen 0.0.0.0:7703

  worker:
    <<: *daemon
    command: >-
      agon-self-play-worker --device ${AGON_WORKER_DEVICE:-cpu}
      --probe-listen 127.0.0.1:7702 --metrics-listen 0.0.0.0:7703
    # Workers fill every core, but yield to the learner, whose one task is the stage's longest.
    cpu_shares: 128

  train:
    <<: *member
    command: agon train --continue ${AGON_TRAIN:-configs/connect_four.yaml}
    restart: "no"
    depends_on:
      store: {condition: service_healthy}
      coordinator: {condition: service_healthy}

volumes:
  runs:
  token:
