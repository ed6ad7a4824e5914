"""Reads text in which people have marked typed spans."""
