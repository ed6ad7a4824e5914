"""From scored spans to ranked keyphrases and the vocabulary."""
