# The worker image, which also submits jobs. From the repository's root:
#   docker build -f deploy/Dockerfile -t jre:cpu .
#   docker build -f deploy/Dockerfile -t jre:cuda --build-arg DEVICE=cuda .
ARG DEVICE=cpu

FROM python:3.11-slim-bookworm AS base
# Java runs Beam's job server, which only the submitter starts.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends openjdk-17-jre-headless tini \
    && rm -rf /var/lib/apt/lists/*
ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore

FROM base AS cpu
RUN pip install --index-url https://download.pytorch.org/whl/cpu "torch<2.16"

# torch's default wheel brings the CUDA libraries; the host gives only the driver.
FROM base AS cuda
RUN pip install "torch<2.16"
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM ${DEVICE} AS worker
COPY pyproject.toml setup.py README.md LICENSE NOTICE /src/
COPY jre_core /src/jre_core
COPY pipelines /src/pipelines
RUN pip install "/src[s3,gs]" \
    && rm -rf /src \
    && useradd --create-home --uid 9999 jre \
    && install --directory --owner jre /data
USER 9999
WORKDIR /data
ENTRYPOINT ["tini", "--", "jre"]
CMD ["worker-pool"]
