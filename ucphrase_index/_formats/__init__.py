"""Reads and writes the files that users have."""
