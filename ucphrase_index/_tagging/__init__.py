"""The networks that score spans. Only `torch` needs PyTorch, and it is imported late."""
