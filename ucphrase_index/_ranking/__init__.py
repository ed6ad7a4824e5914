"""Turns the phrases and nouns of a batch into candidates, and ranks those as keyphrases."""
