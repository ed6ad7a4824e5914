"""Accuracy beside the peers, after training, and in French."""

import re

from benchmarks.bench import SMALL_TRAINING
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
    yield our_row(bench, "ucphrase-index", "--own-statistics")
    yield our_row(bench, "with the model's statistics")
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


def training(bench):
    """A model trained without labels on 1,000 ACL abstracts, scored beside the shipped one."""
    model, facts = bench.trained("acl", *SMALL_TRAINING)
    yield our_row(bench, "shipped")
    yield our_row(bench, f"trained: {facts}", "--model", model)
    for precision in ("auto", "fp32"):
        options = ["--model", model, "--tagger", "attention", "--precision", precision]
        yield {
            "tool": f"its attention tagger, {precision}",
            "F1": our_f1(bench, "kp20k-tagging/dev", *options),
        }


def french(bench):
    options = ["--field", "title", "--field", "text", "--language", "fr"]
    model, facts = bench.trained("taln-fr/dev", *options)
    for name in ("taln-fr/dev", "wikinews-fr/test"):
        scores = {
            "ours": our_f1(bench, name, "--model", model),
            "YAKE": peer_f1(bench, "YAKE", name, "fr"),
        }
        yield {"set": name.split("/")[0], **scores, **facts}
