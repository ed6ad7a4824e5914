"""The networks that score spans. Only the `torch` subpackage, imported late, needs PyTorch."""
