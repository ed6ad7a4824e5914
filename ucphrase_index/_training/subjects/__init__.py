"""Learns from catalogued documents which of a thesaurus's headings to give."""
