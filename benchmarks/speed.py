"""Speed without a server."""

import time

import numpy as np

from benchmarks.bench import FIELDS
from ucphrase_index._base import jsonio
from ucphrase_index._base.options.enriching import RecipeOptions

ABSTRACTS = 15_000
SUBSETS = {
    "YAKE": 3000,
    "spaCy + TF-IDF": 1000,
    "KeyBERT, n-grams": 50,
    "KeyBERT, noun phrases": 150,
}


def speed(bench):
    """Raw text to JSON. A slow peer gets fewer abstracts, and its time past start-up is scaled."""
    file = bench.file(bench.abstracts[:ABSTRACTS])
    ours = bench.product("tag", file, *FIELDS, "--device", bench.device).seconds
    yield {
        "tool": "ucphrase-index",
        "run on": ABSTRACTS,
        "abstracts/s": round(ABSTRACTS / ours),
        "ours is": 1,
    }
    for peer, count in SUBSETS.items():
        start_up, whole = (
            bench.peer(peer, bench.file(bench.abstracts[:n]), "--top", 10).seconds
            for n in (2, count)
        )
        seconds = start_up + (whole - start_up) * ABSTRACTS / count
        yield {
            "tool": peer,
            "run on": count,
            "abstracts/s": round(ABSTRACTS / seconds, 1),
            "ours is": round(seconds / ours, 1),
        }


def models(bench):
    """The shipped models in turn, three times over, so that a drift in speed falls on both."""
    file, runs = bench.file(bench.abstracts[:ABSTRACTS]), {"shipped:en-1": [], "shipped:en-2": []}
    for _ in range(3):
        for name, own in runs.items():
            own.append(bench.product("tag", file, *FIELDS, "--model", name))
    seconds = {name: np.median([run.seconds for run in own]) for name, own in runs.items()}
    for name, own in runs.items():
        yield {
            "model": name,
            "abstracts/s": round(ABSTRACTS / seconds[name]),
            "against en-1": round(float(seconds["shipped:en-1"] / seconds[name]), 2),
            "peak MB": max(run.peak_mb for run in own),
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
    """Where one core's time goes, beside what the network's arithmetic alone would take."""
    from ucphrase_index._base.options.enriching import Hardware
    from ucphrase_index._base.parallel import batches
    from ucphrase_index._engine.enricher import Enricher
    from ucphrase_index._engine.recipe import recipe_for
    from ucphrase_index._phrases.analysis import Tagged, analyse
    from ucphrase_index._phrases.grouping import WordHashes
    from ucphrase_index._taggers.fast import fast_parts
    from ucphrase_index._taggers.registry import load_tagger
    from ucphrase_index._text.fields import texts_of
    from ucphrase_index._text.words import Splitter

    model, recipe = recipe_for(RecipeOptions(fields=["title", "abstract"]))
    enricher, tagger = Enricher(model, recipe, Hardware()), load_tagger(model, "fast", Hardware())
    splitter, hashes, seconds, rows = Splitter(model.lexicon), WordHashes(), {}, 0

    def timed(stage, function, *arguments):
        started = time.perf_counter()
        result = function(*arguments)
        seconds[stage] = seconds.get(stage, 0) + time.perf_counter() - started
        return result

    for records in batches(bench.abstracts[:7500], 96):
        documents = [texts_of(record, recipe.fields) for record in records]
        words = timed(
            "words and sentences", splitter.split, [t.value for d in documents for t in d]
        )
        scores = timed("candidates and network", tagger.score, words)
        tagged = Tagged(documents, words, scores, None, hashes.of(words.table))
        analyses = timed("decoding, keys and the ranker's network", analyse, tagged, model.ranker)
        done = timed("ranking", enricher.finish, analyses, [""] * len(records), None)
        timed("JSON", lambda items: list(map(jsonio.dumps, items)), done)
        rows += len(words) + int(words.opens.sum())
    square = np.ones((1500, 1500), np.float32)
    best = min(_seconds(lambda: square @ square) for _ in range(5))
    weights = sum(
        w.size for name, w in fast_parts(model)[1].items() if name.startswith(("conv", "outputs"))
    )
    seconds["all"] = sum(seconds.values())
    seconds["the network's multiplications at this core's peak"] = rows * weights / 1500**3 * best
    for stage, spent in seconds.items():
        yield {"stage": stage, "µs an abstract": round(spent / 7500 * 1e6)}


def _seconds(function):
    started = time.perf_counter()
    function()
    return time.perf_counter() - started
