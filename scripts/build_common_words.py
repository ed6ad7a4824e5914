"""Rebuilds the detector's lists of common words: python -m scripts.build_common_words."""

from itertools import islice
from pathlib import Path

from scripts.multilingual.sources import frequencies
from ucphrase_index._analysis import segmenting
from ucphrase_index._analysis.common_words import TABLE, WORDS_PER_LANGUAGE
from ucphrase_index._base import jsonio
from ucphrase_index._base.languages import NAMES
from ucphrase_index._models.phrase_model import packed

if __name__ == "__main__":
    lists = {
        code: " ".join(islice(filter(str.isalpha, frequencies(code)), WORDS_PER_LANGUAGE))
        for code in NAMES
        if code not in segmenting.LANGUAGES
    }
    Path(f"models/usage/{TABLE}.json.gz").write_bytes(packed(jsonio.dumps(lists)))
