"""Headings from a thesaurus, beside Annif's lexical back ends; and a thesaurus of 300,000."""

import json
import random
import re
from pathlib import Path

from benchmarks.bench import FIELDS
from ucphrase_index import Index
from ucphrase_index._evaluation.measures import keyphrase_scores

COLLECTIONS = ("inspec", "cooking", "robotics")
BACK_ENDS = {"yake": "no", "mllm": "yes", "stwfsa": "yes"}  # Whether each learns.
_FIELDS = ("--field", "title", "--field", "text")
_LARGE, _ABSTRACTS = 300_000, 5000


def _f1(found, records):
    return keyphrase_scores(found, [{"keyphrases": own["subjects"]} for own in records])["f1"]


def _split(bench, name):
    """Two thirds to learn from, the third that is scored, and a file of all the headings."""
    records = bench.records(f"collections/{name}")
    headings = Path(bench.file([])).with_suffix(".txt")
    headings.write_text("\n".join(sorted({own for r in records for own in r["subjects"]})))
    scored = records[2::3]
    return [own for n, own in enumerate(records) if n % 3 != 2], scored, headings


def _ours(bench, taught, scored, headings):
    hidden = [record | {"subjects": []} for record in scored]
    file = bench.file([*taught, *hidden])
    where = (*_FIELDS, "--thesaurus", headings, "--db", f"{file}.db")
    bench.product("load", "corpus", file, *where[-2:])
    bench.product("train", "corpus", "--subjects", "subjects", "--out", f"{file}.model", *where)
    for model in ("shipped", f"{file}.model"):
        bench.product("enrich", "corpus", "--model", model, *where)
        with Index("corpus", db=f"{file}.db") as index:
            stored = {hit.id: hit.source["ucphrase"] for hit in index.search(size=10_000).hits}
        yield _f1([stored[str(record["id"])]["subjects"] for record in scored], scored)


def _annif(bench, back_end, taught, scored, headings):
    """Its best score over several limits and thresholds, chosen on the scored data."""
    script = Path(__file__).with_name("annif_peer.py")
    files = bench.file(taught), bench.file(scored), headings
    found = bench.run(bench.annif_python, script, back_end, *files).lines()
    return max(
        _f1([[label for label, score in own[:most] if score >= least] for own in found], scored)
        for most in (2, 3, 4, 5, 10)
        for least in (0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9)
    )


def subjects(bench):
    sets = {name: _split(bench, name) for name in COLLECTIONS}
    ours = {name: list(_ours(bench, *own)) for name, own in sets.items()}
    for number, learns in enumerate(("no", "yes")):
        yield {"tool": "ucphrase-index", "learns": learns} | {k: v[number] for k, v in ours.items()}
    for back_end, learns in BACK_ENDS.items() if bench.annif_python else ():
        scores = {name: _annif(bench, back_end, *own) for name, own in sets.items()}
        yield {"tool": f"Annif, {back_end}", "learns": learns} | scores


def large_thesaurus(bench):
    """Made-up headings of the abstracts' own words, so that far more match than would in life."""
    abstracts, chance = bench.abstracts[:_ABSTRACTS], random.Random(0)
    words = sorted(
        {w for r in bench.abstracts for w in re.findall("[a-z]{4,}", r["title"].lower())}
    )
    turtle = Path(bench.file([])).with_suffix(".ttl")
    with turtle.open("w") as file:
        file.write("@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n")
        for number in range(_LARGE):
            label, other = (" ".join(chance.sample(words, chance.choice((2, 2, 3)))) for _ in "12")
            label = json.dumps(words[number] if number < len(words) else label)
            file.write(
                f'<urn:h:{number}> a s:Concept; s:prefLabel {label}; s:altLabel "{other}".\n'
            )
    file = bench.file(abstracts)
    where = ("--db", f"{file}.db")
    bench.product("load", "corpus", file, *where)
    for name, options in (
        ("no thesaurus", FIELDS),
        ("reading the thesaurus too", ("--thesaurus", turtle)),
        ("with the stored thesaurus", ("--force",)),
    ):
        run = bench.product("enrich", "corpus", *options, *where)
        yield {"enrich": name, "seconds": round(run.seconds), "peak MB": run.peak_mb}
