"""The vocabulary as a thesaurus: its hierarchy, its exports, and another's gaps."""
