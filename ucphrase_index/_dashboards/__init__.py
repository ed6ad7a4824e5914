"""Ready dashboards for Kibana and OpenSearch Dashboards."""
