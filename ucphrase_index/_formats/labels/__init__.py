"""Reads labelled text, for training and scoring type models."""
