"""The Java ingest processor's sources, which `ucphrase-index plugin` builds."""
