"""Trains a phrase model on unlabelled text."""
