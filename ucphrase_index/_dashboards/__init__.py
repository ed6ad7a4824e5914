"""Ready-made dashboards for Kibana and OpenSearch Dashboards."""
