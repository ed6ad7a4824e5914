"""Fits the weights by which headings are chosen when no model was trained."""
