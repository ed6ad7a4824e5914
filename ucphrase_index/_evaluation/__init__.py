"""Scores tagging, keyphrases, types, facets and vocabularies against human labels."""
