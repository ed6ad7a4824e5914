"""Accuracy in English, beside the peers."""

import re

from benchmarks.peers import PEERS
from scripts.shipped.fields import is_kept_back
from ucphrase_index._evaluation.measures import keyphrase_scores, tagging_scores

SETS = {
    "elife": "elife/en-train",
    "dh": "dh/en-train",
    "pensoft": "pensoft/en-test",
    "kdd": "liaad/en-kdd",
    **{name: f"{name}/dev" for name in ("kp20k", "inspec", "duc2001", "krapivin")},
}
SAMPLED = ("KeyBERT, n-grams",)  # So slow, and so far behind, that every fifth document will do.
LENGTHS = ((1, 9), (1, 2), (2, 2), (2, 3), (2, 9))


def scored_records(bench, name):
    """Of a set that the shipped model learnt from, only the documents that were kept back."""
    is_open = name.endswith("en-train")
    return [record for record in bench.records(name) if not is_open or is_kept_back(record)]


def peer_f1(bench, peer, name):
    records = scored_records(bench, name)[:: 5 if peer in SAMPLED else 1]
    ranked = bench.peer(peer, bench.file(records)).lines()
    return best_f1(ranked, records, "en", name.startswith("kp20k"))


def best_f1(ranked, records, language, multiword=False):
    """A peer's best score over several limits on phrase length, chosen on the scored data."""
    lengths = LENGTHS if language == "en" else (*LENGTHS, (1, 1))
    return max(
        keyphrase_scores(
            ([p for p in own if least <= len(re.split("[ -]", p)) <= most] for own in ranked),
            records,
            language,
            multiword,
        )["f1"]
        for least, most in lengths
    )


def our_f1(bench, name, *options):
    return bench.report("eval", bench.file(scored_records(bench, name)), *options)["f1"]


def our_row(bench, label, *options):
    sets = {"kp20k-tagging": "kp20k-tagging/dev", **SETS}
    scores = {label: our_f1(bench, name, *options) for label, name in sets.items()}
    return {"tool": label, **scores}


def accuracy(bench):
    yield our_row(bench, "ucphrase-index", "--own-statistics")
    yield our_row(bench, "as tag ranks")
    yield our_row(bench, "with --ranker tfidf", "--ranker", "tfidf", "--own-statistics")


def peers(bench):
    sentences = bench.records("kp20k-tagging/dev")
    spans = [map(tuple, own) for own in bench.peer("spans", bench.file(sentences)).lines()]
    tagging = tagging_scores(spans, [record["annotations"] for record in sentences])["f1"]
    for peer in PEERS:
        scores = {label: peer_f1(bench, peer, name) for label, name in SETS.items()}
        yield {
            "tool": peer,
            "kp20k-tagging": tagging if peer.startswith("spaCy") else None,
            **scores,
        }
