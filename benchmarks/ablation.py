"""The UCPhrase paper's Tables 3 to 5: supervision and features, layers, and classifiers."""

from ucphrase_index._analysis.fields import texts_of
from ucphrase_index._base.options.enriching import MAX_TOP_K, Hardware, RecipeOptions
from ucphrase_index._evaluation.gold import evaluate
from ucphrase_index._evaluation.measures import keyphrase_scores
from ucphrase_index._formats.source import Record
from ucphrase_index._pipeline.in_memory import enrich_together
from ucphrase_index._pipeline.recipe import recipe_for
from ucphrase_index._pipeline.router import Router

ABSTRACTS, FOR_A_GAZETTEER = 500, 2000  # A list of general terms matches few of their phrases.
SCORED = {"kp20k": 150, "duc2001": 15}  # The first so many documents of each.
# Each row's table, its options, and the paper's KP20k recall, F1@10 and tagging F1.
ROWS = (
    ("3, 4, 5", (), "72.9 / 19.7 / 73.9"),
    ("3", ("--gazetteer",), "68.7 / 17.7 / 72.0"),
    ("3", ("--classifier", "embedding", "--gazetteer"), "73.0 / 19.2 / 63.2"),
    ("3", ("--classifier", "embedding"), "79.3 / 19.7 / 71.4"),
    ("3", ("--classifier", "fine-tuned"), "80.3 / 19.7 / 71.6"),
    ("5", ("--classifier", "tie-or-break"), "72.4 / 19.3 / 70.1"),
    ("5", ("--classifier", "bio-crf"), "66.2 / 18.1 / 73.7"),
    ("4", ("--layers", "12"), "81.8 / 20.6 / 72.9"),
)


def ablation(bench):
    """Every variant learns from ACL abstracts, and is scored on other text."""
    db = ["--db", bench.scratch / "ablation.db"]
    bench.product("load", "corpus", bench.file(bench.abstracts[:FOR_A_GAZETTEER]), *db)
    for tables, options, paper in ROWS:
        model = f"{bench.file([])}.model"
        listed = [bench.data / "hyperlinks"] if "--gazetteer" in options else []
        run = bench.product(
            *("train", "corpus", "--field", "title", "--field", "abstract", "--out", model),
            *("--tagger", "attention", "--device", bench.device, "--format", "json", *db),
            *("--max-docs", FOR_A_GAZETTEER if listed else ABSTRACTS),
            *options,
            *listed,
        )
        yield {
            "table": tables,
            "options": " ".join(options) or "none",
            "paper": paper,
            "labels": run.json()["core_phrases"],
            **_scores(bench, model),
            "seconds": round(run.seconds),
        }


def _scores(bench, model):
    """As the paper does: plain TF-IDF over the tagger's phrases of two or more words."""
    loaded, recipe = recipe_for(
        RecipeOptions(
            model=model,
            tagger="attention",
            fields=["title", "text"],
            ranker="tfidf",
            top_k=MAX_TOP_K,
        )
    )
    router, scores = Router(loaded, recipe, Hardware(device=bench.device)), {}
    for name, count in SCORED.items():
        gold = bench.records(f"{name}/dev")[:count]
        done, _ = enrich_together(router, [texts_of(r, recipe.fields) for r in gold])
        ranked = [enrichment["keyphrases"] for enrichment in done]
        everything = keyphrase_scores(ranked, gold, multiword=True, top=MAX_TOP_K)
        scores[f"{name} recall"] = everything["recall"]
        scores[f"{name} F1@10"] = keyphrase_scores(ranked, gold, multiword=True)["f1"]
    sentences = [Record(record, "tagging", 0) for record in bench.records("kp20k-tagging/dev")]
    tagging = evaluate(router, sentences, None, False)
    return scores | {f"tagging {name}": tagging[name] for name in ("precision", "recall", "f1")}
