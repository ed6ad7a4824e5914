"""Opens the config file as the library opens any other."""

from ucphrase_index._formats.decoding import open_text

__all__ = ["open_text"]
