"""Learns to rank keyphrases from documents that have keywords."""
