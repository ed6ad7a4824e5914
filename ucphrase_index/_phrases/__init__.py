"""From a tagger's scores to spans, candidates and ranked keyphrases."""
