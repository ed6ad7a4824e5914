"""Document storage: a search cluster, or the embedded SQLite store. No model code is here."""
