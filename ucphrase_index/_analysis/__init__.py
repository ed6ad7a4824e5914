"""Text analysis: from a document's stored strings to words, sentences and phrase keys."""
