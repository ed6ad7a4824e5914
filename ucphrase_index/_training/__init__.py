"""Training: silver labels, the attention tagger, and the fast tagger distilled from it."""
