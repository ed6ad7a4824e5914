"""Elasticsearch and OpenSearch, through one adapter."""
