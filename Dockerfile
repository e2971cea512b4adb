# An image for CI jobs that test Ascend code: make dist && docker build --tag jumar .
FROM python:3.13-slim
RUN apt-get update && apt-get install --yes --no-install-recommends g++ cmake make \
    && rm -rf /var/lib/apt/lists/*
RUN --mount=source=build/dist,target=/dist pip install --no-cache-dir /dist/*.whl pytest
