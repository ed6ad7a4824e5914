"""Trains a type model on labelled text."""
