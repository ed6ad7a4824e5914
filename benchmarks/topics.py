"""A collection's facet against people's subjects, and its counts against a text search."""

import re
from collections import Counter

from benchmarks import facet_peers
from ucphrase_index import Index
from ucphrase_index._evaluation.facets import broad_recovery
from ucphrase_index._evaluation.subjects import scores, subjects_of

COLLECTIONS = ("inspec", "cooking", "robotics")
_WITH_BROAD_SUBJECTS = (
    *COLLECTIONS,
    "eurlex",
    "open-data",
    "gpo-covid",
    "films",
    "reuters",
    "tib-economics-de",
)
_MEASURES = ("recovery", "fit", "reach", "vocabulary")
_FIELDS = ("--field", "title", "--field", "text")
_COMMONEST = 100


def topics(bench):
    files = {name: bench.data / f"collections/{name}.jsonl.gz" for name in COLLECTIONS}
    for facet in ("topics", "keyphrases"):
        options = ("--subjects", "subjects", "--facet", facet, *_FIELDS)
        found = {name: bench.report("eval", file, *options) for name, file in files.items()}
        yield {"facet": facet, **{name: _cell(own) for name, own in found.items()}}
    for peer, run in facet_peers.PEERS.items():
        row = {"facet": peer}
        for name in COLLECTIONS:
            records = bench.records(f"collections/{name}")
            values = run(bench, [{"title": r["title"], "text": r["text"]} for r in records])
            subjects = [subjects_of(record, "subjects") for record in records]
            row[name] = _cell(scores(values, subjects, _vocabulary(values), "en"))
        yield row


def areas(bench):
    """The areas against the broad subjects, beside the commonest topics and NMF."""
    for name in _WITH_BROAD_SUBJECTS:
        records = bench.records(f"collections/{name}")
        with Index(name, db=bench.scratch / "areas.db") as index:
            index.load(bench.file(records))
            index.enrich(fields=("title", "text"))
            facets = {own: index.evaluate("subjects", facet=own) for own in ("areas", "topics")}
        known = [record for record in records if subjects_of(record, "subjects")]
        subjects = [subjects_of(record, "subjects") for record in known]
        yield {
            "collection": name,
            "areas": facets["areas"]["broad_recovery"],
            "24 commonest topics": facets["topics"]["broad_recovery"],
            "NMF": broad_recovery(facet_peers.nmf_areas(known), subjects),
            "documents with an area": f"{facets['areas']['reach']}%",
            "topics": _cell(facets["topics"]),
        }


def term_counts(bench):
    """The commonest terms' documents, against a regular expression of their spellings."""
    peps, url = bench.records("peps/en"), bench.node.url
    bench.enriched(len(bench.abstracts))
    bench.product("load", "peps", bench.file(peps), "--url", url)
    bench.product("enrich", "peps", *_FIELDS, "--url", url)
    for name, records, body in (
        (f"acl-{len(bench.abstracts)}", bench.abstracts, "abstract"),
        ("peps", peps, "text"),
    ):
        with Index(name, url=url) as index:
            common = index.vocab(top=None, min_docs=20)
        entries = sorted(common, key=lambda entry: -entry["doc_count"])[:_COMMONEST]
        texts = [f"{record['title']}\n.\n{record[body]}".lower() for record in records]
        errors = {e["phrase"]: e["doc_count"] / _using(e, texts) - 1 for e in entries}
        worst = max(errors, key=lambda phrase: abs(errors[phrase]))
        yield {
            "collection": name,
            "terms within 5%": sum(abs(error) <= 0.05 for error in errors.values()),
            "mean error": f"{sum(map(abs, errors.values())) / len(errors):.2%}",
            "worst": f"{worst} {errors[worst]:+.1%}",
        }


def _using(entry, texts):
    spellings = {own.lower() for own in entry["variants"]}
    choices = "|".join(r"[\s-]+".join(map(re.escape, re.split("[ -]", s))) for s in spellings)
    pattern = re.compile(rf"(?<!\w)(?:{choices})(?!\w)")
    openings = {re.split("[ -]", own)[0] for own in spellings}  # Looking for these saves time.
    likely = (text for text in texts if any(map(text.__contains__, openings)))
    return sum(bool(pattern.search(text)) for text in likely)


def _vocabulary(values):
    """A peer's is its values, in order of their documents."""
    sizes = Counter(value for own in values for value in own)
    return dict.fromkeys(v.partition(facet_peers.NUMBER)[0] for v, _ in sizes.most_common())


def _cell(found):
    return " / ".join(f"{found[measure]:.0f}" for measure in _MEASURES)
