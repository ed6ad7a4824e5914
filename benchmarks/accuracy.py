"""Accuracy beside the peers, after training, and in French."""

import re

from benchmarks.bench import FIELDS
from benchmarks.peers import PEERS
from ucphrase_index._evaluation.measures import keyphrase_scores, tagging_scores

SETS = ("kp20k", "inspec", "duc2001", "krapivin")
SAMPLED = ("KeyBERT, n-grams",)  # So slow, and so far behind, that every fifth document will do.
LENGTHS = ((1, 9), (1, 2), (2, 2), (2, 3), (2, 9))


def peer_f1(bench, peer, name, language="en"):
    """The peer's best score over several limits on phrase length, chosen on the scored data."""
    records = bench.records(name)[:: 5 if peer in SAMPLED else 1]
    ranked = bench.peer(peer, bench.file(records), "--language", language).lines()
    return max(
        keyphrase_scores(
            ([p for p in own if least <= len(re.split("[ -]", p)) <= most] for own in ranked),
            records,
            language,
            name.startswith("kp20k"),
        )["f1"]
        for least, most in LENGTHS
    )


def our_f1(bench, name, *options):
    return bench.report("eval", bench.data / f"{name}.jsonl.gz", *options)["f1"]


def our_row(bench, label, *options):
    scores = {name: our_f1(bench, f"{name}/dev", *options) for name in ("kp20k-tagging", *SETS)}
    return {"tool": label, **scores}


def accuracy(bench):
    yield our_row(bench, "ucphrase-index")
    yield our_row(bench, "with the set's own statistics", "--own-statistics")
    yield our_row(bench, "with --ranker tfidf", "--ranker", "tfidf", "--own-statistics")


def peers(bench):
    sentences = bench.records("kp20k-tagging/dev")
    spans = [map(tuple, own) for own in bench.peer("spans", bench.file(sentences)).lines()]
    tagging = tagging_scores(spans, [record["annotations"] for record in sentences])["f1"]
    for peer in PEERS:
        scores = {name: peer_f1(bench, peer, f"{name}/dev") for name in SETS}
        yield {
            "tool": peer,
            "kp20k-tagging": tagging if peer.startswith("spaCy") else None,
            **scores,
        }


def trained(bench, file, *options):
    db, model = ["--db", f"{file}.db"], f"{file}.model"
    bench.product("load", "corpus", file, *db)
    run = bench.product("train", "corpus", "--out", model, "--format", "json", *db, *options)
    return model, {
        "seconds": round(run.seconds),
        "peak MB": run.peak_mb,
        "agreement": run.json()["agreement"],
    }


def training(bench):
    """A model trained without labels on each corpus, scored beside the shipped one."""
    text = ["--field", "title", "--field", "text"]
    corpora = {
        "1,000 ACL abstracts": (bench.abstracts[:1000], FIELDS, "kp20k"),
        "the 100 DUC articles": (bench.records("duc2001/dev"), text, "duc2001"),
    }
    for label, (records, fields, scored) in corpora.items():
        model, facts = trained(bench, bench.file(records), *fields)
        attention = ["--model", model, "--tagger", "attention", "--precision"]
        yield {
            "trained on": label,
            **facts,
            "attention tagging F1": our_f1(bench, "kp20k-tagging/dev", *attention, "auto"),
            "the same in fp32": our_f1(bench, "kp20k-tagging/dev", *attention, "fp32"),
            "fast tagging F1": our_f1(bench, "kp20k-tagging/dev", "--model", model),
            "scored on": scored,
            "F1@10": our_f1(bench, f"{scored}/dev", "--model", model),
            "shipped F1@10": our_f1(bench, f"{scored}/dev"),
        }


def french(bench):
    options = ["--field", "title", "--field", "text", "--language", "fr"]
    model, facts = trained(bench, bench.file(bench.records("taln-fr/dev")), *options)
    for name in ("taln-fr/dev", "wikinews-fr/test"):
        scores = {
            "ours": our_f1(bench, name, "--model", model),
            "YAKE": peer_f1(bench, "YAKE", name, "fr"),
        }
        yield {"set": name.split("/")[0], **scores, **facts}
