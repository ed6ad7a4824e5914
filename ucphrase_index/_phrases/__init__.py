"""From a tagger's scores to the phrases of a text: spans, mentions, candidates and tokens."""
