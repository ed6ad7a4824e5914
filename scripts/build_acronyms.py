"""Builds models/usage/en-acronyms.json.gz: the acronyms that public texts define."""

import argparse
from collections import defaultdict
from pathlib import Path

from scripts.build_usage import FIELDS
from scripts.shipped.corpora import records
from ucphrase_index import Tagger
from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base import jsonio
from ucphrase_index._base.parallel import batches
from ucphrase_index._models.phrase_model import SHIPPED, Model, packed
from ucphrase_index._phrases.evidence import read_evidence

_CORPORA = sorted({*FIELDS, *(f"acl/acl-{year}" for year in range(2016, 2026))})


def build(data: Path) -> dict[str, list[str]]:
    """Each acronym's long forms. Both are signatures, so that spellings do not matter."""
    tagger, spellings = Tagger(language="en"), Spellings(Model.load(SHIPPED).lexicon)
    pairs: set[tuple[str, str]] = set()
    for name in _CORPORA:
        texts = (r.get("text") or r["abstract"] for r in records(data / f"{name}.jsonl.gz"))
        for batch in batches(texts, 500):
            for enrichment in tagger.tag_many(batch):
                pairs.update(
                    (spellings.acronym_signature(e.acronym), spellings.signature(e.phrase))
                    for e in read_evidence(enrichment["phrases"], enrichment["evidence"])
                    if e.acronym
                )
    long_forms = defaultdict(list)
    for acronym, long_form in sorted(pairs):
        long_forms[acronym].append(long_form)
    return long_forms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the corpora that models/usage/README.md lists")
    parser.add_argument("--out", type=Path, default=Path("models/usage/en-acronyms.json.gz"))
    arguments = parser.parse_args()
    arguments.out.write_bytes(packed(jsonio.dumps(build(arguments.data))))


if __name__ == "__main__":
    main()
