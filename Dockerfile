# Two images: `service` (the default), and `elasticsearch`, which has the plugin.
ARG ELASTICSEARCH_VERSION=8.19.21

FROM maven:3-eclipse-temurin-21 AS plugin
ARG ELASTICSEARCH_VERSION
COPY plugin /plugin
RUN cp "$(/plugin/build elasticsearch "$ELASTICSEARCH_VERSION")" /ucphrase.zip

FROM elasticsearch:${ELASTICSEARCH_VERSION} AS elasticsearch
COPY --from=plugin /ucphrase.zip /tmp/ucphrase.zip
RUN bin/elasticsearch-plugin install --batch file:///tmp/ucphrase.zip

FROM python:3.11-slim AS service
# Give `serve,torch` for a service that runs the attention tagger or the full type tagger.
ARG EXTRAS=serve
COPY constraints.txt /source/
COPY slim /source/slim
COPY ucphrase_index /source/ucphrase_index
COPY cli /source/cli
COPY mappings /source/mappings
COPY models /source/models
COPY plugin /source/plugin
RUN pip install --no-cache-dir --constraint /source/constraints.txt uv \
    && uv pip install --system --no-cache --compile-bytecode --torch-backend cpu \
        --constraint /source/constraints.txt "/source/slim[$EXTRAS]" \
    && useradd --create-home ucphrase
USER ucphrase
WORKDIR /home/ucphrase
EXPOSE 8642
ENTRYPOINT ["ucphrase-index"]
CMD ["serve", "--host", "0.0.0.0"]
