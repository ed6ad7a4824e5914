"""Turns documents into enrichments, in this process or in workers."""
