"""Readers for files that each hold one formatted document: PDF and Word."""
