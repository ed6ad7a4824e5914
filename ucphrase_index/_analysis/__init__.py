"""From stored strings to words, sentences and phrase keys."""
