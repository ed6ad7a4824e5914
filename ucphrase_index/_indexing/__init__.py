"""The jobs that write to documents: load, enrich, watch and clean."""
