"""Headings from a thesaurus, beside stem matching and Annif; and a thesaurus of 300,000."""

import json
import math
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.bench import FIELDS
from scripts.subjects.corpora import catalogue, write_thesaurus
from ucphrase_index import Index
from ucphrase_index._evaluation.measures import keyphrase_scores, stemmer_for

COLLECTIONS = ("inspec", "eurlex", "tib-economics-de", "gpo-covid", "cooking", "robotics")
# Annif's projects, in the order in which they are trained, and whether each learns.
PROJECTS = {"yake": "no", "mllm": "yes", "omikuji": "yes", "ensemble": "yes"}
_FIELDS = ("--field", "title", "--field", "text")
_MAX_LABEL_WORDS = 6
_LARGE, _ABSTRACTS = 300_000, 5000


def _f1(found, records, language):
    gold = [{"keyphrases": record["subjects"]} for record in records]
    return keyphrase_scores(found, gold, language)["f1"]


def _best_f1(found, records, language):
    """A peer's best score over several limits and thresholds, chosen on the scored data."""
    return max(
        _f1([[h for h, score in row[:most] if score >= least] for row in found], records, language)
        for most in (2, 3, 4, 5, 7, 10)
        for least in (0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9)
    )


def _split(records):
    """Two thirds to learn from, and the third that is scored."""
    return [record for n, record in enumerate(records) if n % 3 != 2], records[2::3]


def _ours(bench, language, headings, records):
    """Yields the score without training, and then with it."""
    taught, scored = _split(records)
    file = bench.file([*taught, *(record | {"subjects": []} for record in scored)])
    thesaurus = write_thesaurus(headings, Path(f"{file}.thesaurus.jsonl"))
    where = (*_FIELDS, "--language", language, "--thesaurus", thesaurus, "--db", f"{file}.db")
    bench.product("load", "corpus", file, *where[-2:])
    bench.product("train", "corpus", "--subjects", "subjects", "--out", f"{file}.model", *where)
    for model in ((), ("--model", f"{file}.model")):
        bench.product("enrich", "corpus", *model, *where)
        with Index("corpus", db=f"{file}.db") as index:
            stored = {hit.id: hit.source["ucphrase"] for hit in index.search(size=10_000).hits}
        yield _f1([stored[str(record["id"])]["subjects"] for record in scored], scored, language)


def _stem_matching(language, headings, records):
    """Finds every label by its stems, and ranks the headings by TF-IDF, as a share of the best."""
    stemmer, by_stems = stemmer_for(language), defaultdict(set)

    def stems(text):
        return tuple(stemmer.stemWords(re.findall(r"\w+", text.lower())))

    for heading in headings:
        for label in (heading["label"], *heading["synonyms"]):
            by_stems[stems(re.sub(r" \(.*\)", "", label))].add(heading["label"])
    counts = [
        Counter(
            label
            for start in range(len(words))
            for end in range(start + 1, min(start + _MAX_LABEL_WORDS, len(words)) + 1)
            for label in sorted(by_stems.get(words[start:end], ()))
        )
        for words in (stems(f"{record['title']} {record['text']}") for record in records)
    ]
    documents, ranked = Counter(label for found in counts for label in found), []
    for found in _split(counts)[1]:
        scores = Counter({h: n * math.log(len(counts) / documents[h]) for h, n in found.items()})
        best = max(scores.values(), default=0) or 1
        ranked.append([(label, score / best) for label, score in scores.most_common(10)])
    return _best_f1(ranked, _split(records)[1], language)


def _annif(bench, language, headings, records):
    script, scored = Path(__file__).with_name("annif_peer.py"), _split(records)[1]
    files = [*map(bench.file, _split(records)), bench.file(headings)]
    found = bench.run(bench.annif_python, script, language, *files).json()
    return {project: _best_f1(found[project], scored, language) for project in PROJECTS}


def subjects(bench):
    sets = {name: catalogue(bench.data, name) for name in COLLECTIONS}
    ours = {name: list(_ours(bench, *collection)) for name, collection in sets.items()}
    for number, learns in enumerate(("no", "yes")):
        yield {"tool": "ucphrase-index", "learns": learns} | {k: v[number] for k, v in ours.items()}
    scores = {name: _stem_matching(*collection) for name, collection in sets.items()}
    yield {"tool": "stem matching with TF-IDF", "learns": "no"} | scores
    if bench.annif_python:
        annif = {name: _annif(bench, *collection) for name, collection in sets.items()}
        for project, learns in PROJECTS.items():
            scores = {name: found[project] for name, found in annif.items()}
            yield {"tool": f"Annif, {project}", "learns": learns} | scores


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
