"""Readers for the exports of catalogues, databases and reference managers."""
