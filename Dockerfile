FROM python:3.11-slim AS build
# Such as postgres,temporal
ARG EXTRAS=""
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN python -m venv /opt/greenroom \
    && /opt/greenroom/bin/pip install --no-cache-dir --constraint constraints.txt ".[local${EXTRAS:+,$EXTRAS}]"

FROM python:3.11-slim
# llama.cpp needs OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 1000 --create-home greenroom && chmod 700 /home/greenroom
COPY --from=build /opt/greenroom /opt/greenroom
ENV PATH=/opt/greenroom/bin:$PATH \
    GREENROOM_HOME=/home/greenroom \
    HF_HOME=/home/greenroom/models \
    PYTHONUNBUFFERED=1
USER 1000
WORKDIR /home/greenroom
VOLUME /home/greenroom
ENTRYPOINT ["greenroom"]
CMD ["run"]
