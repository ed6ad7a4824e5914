"""Speed without a server."""

import time
from collections import Counter

import numpy as np

from benchmarks.bench import FIELDS
from benchmarks.peers import FASTEST
from ucphrase_index._analysis.fields import texts_of
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._base import jsonio
from ucphrase_index._base.options.enriching import Hardware, RecipeOptions
from ucphrase_index._base.parallel import BATCH_DOCUMENTS, batches
from ucphrase_index._phrases.grouping import WordHashes
from ucphrase_index._pipeline.enricher import Enricher
from ucphrase_index._pipeline.recipe import recipe_for
from ucphrase_index._ranking.extraction import TaggedBatch, analyse
from ucphrase_index._tagging.registry import load_tagger

ABSTRACTS, STAGED = 15_000, 7500
SUBSETS = {
    "YAKE": 3000,
    "spaCy + TF-IDF": 1000,
    "KeyBERT, n-grams": 50,
    "KeyBERT, noun phrases": 150,
}


def speed(bench):
    """Raw text to JSON. `tag` and the fastest peer take turns, and each one's median counts.

    A slow peer gets fewer abstracts, and its time past start-up is scaled.
    """
    file = bench.file(bench.abstracts[:ABSTRACTS])
    turns = [
        (
            bench.product("tag", file, *FIELDS, "--device", bench.device).seconds,
            bench.peer(FASTEST, file, "--top", 10).seconds,
        )
        for _ in range(3)
    ]
    ours, fastest = np.median(turns, 0).tolist()
    times = {"ucphrase-index": ours, FASTEST: fastest}
    times |= {peer: bench.peer_seconds(peer, count, ABSTRACTS) for peer, count in SUBSETS.items()}
    for tool, seconds in times.items():
        yield {
            "tool": tool,
            "run on": SUBSETS.get(tool, ABSTRACTS),
            "abstracts/s": round(ABSTRACTS / seconds, 1),
            "ours is": round(seconds / ours, 2),
        }


def long_documents(bench):
    prose = " ".join(record["abstract"] for record in bench.abstracts[:12_000])
    kinds = {
        "prose": prose,
        "one word repeated": "moss " * 2_000_000,
        "no punctuation": "".join(c if c.isalnum() else " " for c in prose),
    }
    for kind, text in kinds.items():
        row = {"text": kind}
        for label, size in (("100 KB", 10**5), ("1 MB", 10**6), ("10 MB", 10**7)):
            run = bench.product("tag", bench.file([{"text": text[:size]}]), "--field", "text")
            row[label] = f"{run.seconds:.1f} s, {run.peak_mb} MB"
        yield row


def stages(bench):
    """Where one core's time goes. The precisions take turns, and each stage's least time counts."""
    runs = {"int8": [], "fp32": []}
    for precision in [*runs] * 3:
        hardware = Hardware(device="cpu", precision=precision)
        runs[precision].append(_stages(bench.abstracts[:STAGED], hardware))
    for precision, own in runs.items():
        seconds = {stage: min(run[stage] for run in own) for stage in own[0]}
        seconds["all"] = sum(seconds.values())
        yield {"ms": precision} | {k: round(v / STAGED * 1000, 2) for k, v in seconds.items()}


def _stages(abstracts, hardware):
    model, recipe = recipe_for(RecipeOptions(fields=["title", "abstract"]))
    enricher, tagger = Enricher(model, recipe, hardware), load_tagger(model, "fast", hardware, {})
    splitter, hashes, seconds = Splitter(model.lexicon), WordHashes(), Counter()

    def timed(stage, function, *arguments):
        started = time.perf_counter()
        result = function(*arguments)
        seconds[stage] += time.perf_counter() - started
        return result

    for records in batches(abstracts, BATCH_DOCUMENTS):
        documents = [texts_of(record, recipe.fields) for record in records]
        texts = [text.value for document in documents for text in document]
        words = timed("words and sentences", splitter.split, texts)
        scores = timed("candidates and network", tagger.score, words)
        tagged = TaggedBatch(documents, words, scores, None, hashes.of(words.table))
        analysis = timed("decoding, keys and the ranker's network", analyse, tagged, model.ranker)
        done = timed("ranking and spans", enricher.finish, analysis, None)
        timed("JSON", lambda items: list(map(jsonio.dumps, items)), done)
    return seconds
