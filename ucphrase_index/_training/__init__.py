"""Makes phrase models and type models."""
