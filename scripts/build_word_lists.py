"""Builds models/usage/en-lists.json.gz and de-endings.json.gz."""

import argparse
import html
from pathlib import Path

from scripts.shipped.corpora import records
from scripts.shipped.fields import FIELDS, open_records
from scripts.wordlists.english import english_lists
from scripts.wordlists.german import german_endings
from scripts.wordlists.wordnet import Nouns
from ucphrase_index._base import jsonio
from ucphrase_index._models.phrase_model import MULTILINGUAL, SHIPPED, Model, packed

_FURTHER_FILES = ("ntrex/en", "guides/en", "collections/eurlex", "collections/open-data")
_MAX_DOCUMENTS_PER_FIELD = 20_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    given = parser.parse_args()
    sets = [open_records(given.data, name) for name, _ in FIELDS.values()]
    sets += [list(records(given.data / f"{name}.jsonl.gz")) for name in _FURTHER_FILES]
    texts = [
        html.unescape(f"{record['title']}\n{record['text']}")
        for documents in sets
        for record in documents[:_MAX_DOCUMENTS_PER_FIELD]
    ]
    english, german = (Model.load(name).lexicon for name in (SHIPPED, f"{MULTILINGUAL}/de"))
    folder = Path(__file__).parents[1] / "models/usage"
    for name, content in (
        ("en-lists", english_lists(texts, Nouns(given.wordnet), english)),
        ("de-endings", german_endings(german)),
    ):
        (folder / f"{name}.json.gz").write_bytes(packed(jsonio.dumps(content)))


if __name__ == "__main__":
    main()
