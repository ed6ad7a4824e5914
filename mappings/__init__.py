"""Index mappings, as data."""
