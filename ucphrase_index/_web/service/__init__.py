"""The tagging service that the ingest processor calls."""
