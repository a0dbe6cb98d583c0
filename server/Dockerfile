# Build from the repository's root:
#
#   docker build -f server/Dockerfile -t playcall:0.1.0 .
#   docker build -f server/Dockerfile -t playcall-gpu:0.1.0 --target gpu .
#   docker build -f server/Dockerfile -t playcall-trainer:0.1.0 --target trainer .

# Any Debian-like image with Python 3.11 or later, venv and pip.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS base
RUN useradd --uid 10001 --user-group --home-dir /tmp --no-create-home playcall \
    && python3 -m venv --without-pip /opt/playcall
# The base's pip fills the environment from outside, which saves a second copy of pip.
ENV PIP_PYTHON=/opt/playcall/bin/python \
    PIP_NO_CACHE_DIR=1 \
    PIP_DISABLE_PIP_VERSION_CHECK=1 \
    PATH=/opt/playcall/bin:${PATH} \
    PYTHONUNBUFFERED=1

FROM base AS trainer
RUN --mount=type=bind,target=/source \
    pip install --constraint /source/constraints.txt '/source[server,trainer,storage]' \
    && install --directory --owner playcall --group playcall /work
WORKDIR /work
# Numbers, since Kubernetes cannot tell from a name that a user is not root.
USER 10001:10001
ENTRYPOINT ["trainer"]

FROM base AS server
# A container must listen beyond its own loopback, and whoever publishes its port chooses who can reach it.
# A token or a client certificate is still required where one is configured.
ENV PLAYCALL_ALLOW_ANONYMOUS=true \
    PLAYCALL_LISTEN=0.0.0.0:50051 \
    PLAYCALL_METRICS_LISTEN=0.0.0.0:9464
EXPOSE 50051 9464
ENTRYPOINT ["playcall-server"]

FROM server AS gpu
# CUDA and cuDNN come as wheels, in folders that the loader must be told of. The node supplies the driver.
RUN --mount=type=bind,target=/source \
    pip install '/source[server-gpu,storage]' 'onnxruntime-gpu[cuda,cudnn]' \
    && ls -d /opt/playcall/lib/python*/site-packages/nvidia/*/lib > /etc/ld.so.conf.d/nvidia-wheels.conf \
    && ldconfig
# GKE mounts the driver here when a pod starts, too late for ldconfig.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    PLAYCALL_DEVICE=cuda
USER 10001:10001

FROM server AS cpu
RUN --mount=type=bind,target=/source pip install '/source[server,storage]'
USER 10001:10001
