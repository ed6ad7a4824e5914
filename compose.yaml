# For trying the product on one machine: security is off, and every port is on loopback.
name: ucphrase

x-token: &token
  UCPHRASE_TOKEN: ${UCPHRASE_TOKEN:?set UCPHRASE_TOKEN to a long secret}

services:
  elasticsearch:
    build:
      context: .
      target: elasticsearch
      args:
        ELASTICSEARCH_VERSION: ${ELASTICSEARCH_VERSION:-8.19.21}
    environment:
      <<: *token
      discovery.type: single-node
      xpack.security.enabled: "false"
      ucphrase.service.url: http://service:8642
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    entrypoint:
      - bash
      - -c
      - >-
        printf %s "$$UCPHRASE_TOKEN" | bin/elasticsearch-keystore add -x -f ucphrase.service.token
        && exec /usr/local/bin/docker-entrypoint.sh eswrapper
    init: true
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["data:/usr/share/elasticsearch/data"]
    healthcheck:
      test: ["CMD", "curl", "-fs", "http://127.0.0.1:9200/_cluster/health"]
      interval: 5s
      retries: 60

  kibana:
    image: kibana:${ELASTICSEARCH_VERSION:-8.19.21}
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
    ports: ["127.0.0.1:5601:5601"]
    depends_on:
      elasticsearch: { condition: service_healthy }

  service:
    build:
      context: .
      target: service
    environment:
      <<: *token
      UCPHRASE_URL: http://elasticsearch:9200
    ports: ["127.0.0.1:8642:8642"]
    stop_grace_period: 2m

volumes:
  data:
