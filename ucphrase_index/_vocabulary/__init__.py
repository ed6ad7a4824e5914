"""Builds an index's vocabulary, and lists, compares and exports it."""
