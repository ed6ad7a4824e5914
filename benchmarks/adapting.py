"""What `train` gains over the shipped model, with and without keywords."""

import re
from collections import defaultdict
from itertools import combinations

from benchmarks.accuracy import our_f1, scored_records
from scripts.shipped.fields import is_kept_back
from ucphrase_index._evaluation.measures import stemmer_for

FIELDS = ("--field", "title", "--field", "text")
PART = 3000  # Characters.


def _f1(bench, records, *options):
    file = bench.file(records)
    return bench.report("eval", file, *options)["f1"]


def _trained(bench, records, *options):
    file = bench.file(records)
    where, model = ["--db", f"{file}.db"], f"{file}.model"
    bench.product("load", "corpus", file, *where)
    run = bench.product("train", "corpus", "--out", model, "--format", "json", *where, *options)
    return model, run.json() | {"peak MB": run.peak_mb}


def training(bench):
    """Fields that the shipped model never read. No keyword is trained on."""
    for name in ("collections/cooking", "collections/robotics", "liaad/en-kdd"):
        records = [
            record | {"keyphrases": record.get("keyphrases") or record["subjects"]}
            for record in bench.records(name)
        ]
        model, report = _trained(bench, records[::2], *FIELDS)
        row = {"set": name}
        for ranks, flags in (("tag", []), ("enrich", ["--own-statistics"])):
            for label, options in (("shipped", []), ("trained", ["--model", model])):
                row[f"{ranks}, {label}"] = _f1(bench, records[1::2], *flags, *options)
        yield row | {name: report[name] for name in ("changed", "helped", "seconds", "peak MB")}


def _searched_phrases(bench, titles):
    """For each title, the longest runs of a relevant query's words that it has, by their stems."""
    stemmer, found = stemmer_for("en"), defaultdict(set)

    def stems(text):
        return f" {' '.join(stemmer.stemWords(re.findall('[a-z0-9]+', text.lower())))} "

    for query in bench.records("search/home-depot/queries"):
        words = re.findall("[a-z0-9]+", query["text"].lower())
        words = [word if word.isalpha() and len(word) > 2 else "?" for word in words]
        runs = [" ".join(words[i:j]) for i, j in combinations(range(len(words) + 1), 2)]
        for id_ in (id_ for id_, grade in query["relevant"].items() if grade and id_ in titles):
            inside = [run for run in runs if "?" not in run and stems(run) in stems(titles[id_])]
            found[id_] |= {
                a for a in inside if not any(f" {a} " in f" {b} " != f" {a} " for b in inside)
            }
    return found


def listings(bench):
    """Product titles. The gold is what shoppers searched for, or the names of the categories."""
    titles = {record["id"]: record["title"] for record in bench.records("search/home-depot/docs")}
    searched = _searched_phrases(bench, titles)
    sets = {
        "home-depot": [
            {"title": t, "keyphrases": sorted(searched[id_])} for id_, t in titles.items()
        ],
        "products": [
            {"title": record["title"], "keyphrases": re.split(" & |, ", record["subjects"][0])}
            for record in bench.records("collections/products")
        ],
    }
    for name, records in sets.items():
        taught = [record for n, record in enumerate(records) if n % 3 != 2]
        scored = [record | {"text": ""} for record in records[2::3] if record["keyphrases"]]
        model, report = _trained(bench, taught, "--field", "title")
        yield {
            "set": name,
            "scored": len(scored),
            "shipped": _f1(bench, scored),
            "trained": _f1(bench, scored, "--model", model),
            "seconds": report["seconds"],
        }


def keywords(bench):
    """The scored documents are not in the index that is trained on."""
    elife = [record for record in bench.records("elife/en-train") if not is_kept_back(record)]
    for name, taught in (("inspec/dev", bench.records("inspec/train")), ("elife/en-train", elife)):
        model, report = _trained(bench, taught, *FIELDS, "--keywords", "keyphrases")
        yield {
            "set": name.split("/")[0],
            "scored": len(scored_records(bench, name)),
            "shipped": our_f1(bench, name, "--own-statistics"),
            "trained": our_f1(bench, name, "--own-statistics", "--model", model),
            "its own report": f"{report['shipped_score']} to {report['trained_score']}",
        }


def acter(bench):
    """Exact spans of two or more words, before and after training on the domain's own text."""
    records = bench.records("acter/en")
    for domain in sorted({record["domain"] for record in records}):
        own = [record for record in records if record["domain"] == domain]
        gold = [
            {
                "text": r["text"],
                "annotations": [[s for s in r["spans"] if " " in r["text"][s[0] : s[1]]]],
            }
            for r in own
        ]
        # There are few documents, and `train` reads only the start of a very long one.
        parts = [
            {"text": r["text"][n : n + PART]} for r in own for n in range(0, len(r["text"]), PART)
        ]
        model, _ = _trained(bench, parts, "--field", "text")
        for label, name in (("shipped", "shipped"), ("trained", model)):
            scores = bench.report("eval", bench.file(gold), "--model", name)
            yield {"domain": domain, "model": label} | {
                measure: scores[measure] for measure in ("precision", "recall", "f1")
            }
