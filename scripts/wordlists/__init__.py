"""Learns the word lists in `models/usage` that find names, measures and dictionary forms."""
