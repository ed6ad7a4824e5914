"""Typed phrases: a model that learns their boundaries and types from labels."""
