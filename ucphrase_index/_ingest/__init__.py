"""Ingest pipelines that send new documents to the tagging service."""
