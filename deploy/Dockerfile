# One image holds all five programs. From the repository's root:
#
#   docker build -f deploy/Dockerfile -t agon:cpu .
#   docker build -f deploy/Dockerfile -t agon:cuda --build-arg TOOLCHAIN=cuda .

# Debian, Ubuntu or a relative of theirs. CUDA's libraries come with PyTorch's wheel.
ARG BASE_IMAGE=debian:12-slim

FROM ${BASE_IMAGE} AS runtime
# New volumes take their owner from these folders.
RUN useradd --uid 10001 --user-group --no-create-home --no-log-init agon \
    && install --directory --owner agon --group agon /var/lib/agon /etc/agon
ENV PATH=/opt/agon/bin:$PATH AGON_DATA_DIR=/var/lib/agon/runs
# For the GPU's driver, which the host provides. Some clusters mount it in this folder.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility LD_LIBRARY_PATH=/usr/local/nvidia/lib64
WORKDIR /opt/agon/share/agon
USER 10001:10001
CMD ["agon", "--help"]

FROM ${BASE_IMAGE} AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/*
# cpu, or cuda to add LibTorch's CUDA half and NVIDIA's libraries.
ARG TOOLCHAIN=cpu
ENV AGON_TOOLCHAIN=$TOOLCHAIN
WORKDIR /src
# The toolchain has its own layer, so that a change to the source does not install it again.
COPY environment.yml pyproject.toml ./
COPY tools/lib/toolchain.sh tools/lib/
RUN ["bash", "-c", "source tools/lib/toolchain.sh && use_toolchain"]
COPY . .
RUN tools/install /opt/agon

FROM runtime
COPY --from=build /opt/agon /opt/agon
