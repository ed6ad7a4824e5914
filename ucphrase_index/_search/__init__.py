"""Searching an enriched index: ranking, facets for a query, keys, suggestions and spelling."""
