# Has the learner and the workers share a GPU. It needs the NVIDIA Container Toolkit.
#
#   docker-compose -f docker-compose.yml -f docker-compose.gpu.yml up

x-cuda: &cuda
  image: ${AGON_IMAGE:-agon:cuda}

x-gpu: &gpu
  <<: *cuda
  deploy:
    resources:
      reservations:
        devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

services:
  token:
    <<: *cuda
    build:
      args: {TOOLCHAIN: cuda}
  store: *cuda
  coordinator: *cuda
  train: *cuda
  learner:
    <<: *gpu
    # Without a working GPU it exits, and does not train slowly instead.
    command: agon-learner --device cuda --probe-listen 127.0.0.1:7702 --metrics-listen 0.0.0.0:7703
  worker:
    <<: *gpu
    command: >-
      agon-self-play-worker --device ${AGON_WORKER_DEVICE:-cuda}
      --probe-listen 127.0.0.1:7702 --metrics-listen 0.0.0.0:7703
