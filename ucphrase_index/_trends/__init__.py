"""Emerging and fading phrases, by share of documents."""
