"""Taggers: words in, scored spans out. They know nothing of stores."""
