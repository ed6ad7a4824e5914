"""The ten other languages: keyphrases beside YAKE, term spans, detection and speed."""

import statistics

from benchmarks.accuracy import best_f1
from benchmarks.bench import FIELDS
from scripts.multilingual.keywords import KEYWORDED
from scripts.shipped.fields import is_kept_back
from ucphrase_index._analysis.segmenting import spaced
from ucphrase_index._base.languages import NAMES

SETS = (
    ("de", "dhd/de-train"),
    ("fr", "taln-fr/dev"),
    ("fr", "wikinews-fr/test"),
    ("fr", "termith/fr-train"),
    ("fr", "acter/fr"),
    ("es", "openstax/es-test"),
    ("pt", "liaad/pt-news"),
    ("nl", "acter/nl"),
    ("pl", "liaad/pl-pak2018"),
    ("pl", "openstax/pl-train"),
    ("ru", "russian/ru-ng"),
    ("ru", "russian/ru-cyberleninka"),
    ("zh", "csl/zh-train"),
    ("ja", "japanese/ja-web"),
)
TEXT = "--field", "title", "--field", "text"
CHARACTERS = 5_000_000  # Of each language, for speed.
_WIDE_MARKS = str.maketrans("\u3002\uff0c\u3001\uff1b\uff1a\uff08\uff09", ".,,;:()")


def scored(bench, name):
    """Of a set that the model learnt from, only the documents that were kept back."""
    return [r for r in bench.records(name) if name not in KEYWORDED.values() or is_kept_back(r)]


def yake_f1(bench, code, records):
    """It gets Chinese and Japanese in words, with the punctuation that it knows."""

    def prepared(text):
        return " ".join(spaced(text.translate(_WIDE_MARKS), code).split(" "))

    texts = [{"title": prepared(r["title"]), "text": prepared(r["text"])} for r in records]
    ranked = bench.peer("YAKE", bench.file(texts), "--language", code).lines()
    return best_f1(ranked, records, code)


def languages(bench):
    for code, name in SETS:
        file = bench.file(records := scored(bench, name))
        yield {
            "language": NAMES[code],
            "set": name.partition("/")[0]
            if "liaad" not in name and "russian" not in name
            else name,
            "documents": len(records),
            "as enrich ranks": bench.report("eval", file, "--own-statistics")["f1"],
            "as tag ranks": bench.report("eval", file)["f1"],
            "YAKE": yake_f1(bench, code, records),
        }


def language_spans(bench):
    for code in ("fr", "nl"):
        gold = [
            {"text": text, "annotations": [[s for s in spans if " " in text[slice(*s)]]]}
            for text, spans in ((r["text"], r["spans"]) for r in bench.records(f"acter/{code}"))
        ]
        scores = bench.report("eval", bench.file(gold))
        yield {"language": NAMES[code]} | {k: scores[k] for k in ("precision", "recall", "f1")}


def detection(bench):
    """All the languages in one index: whole articles, and then their first sentences alone."""
    articles = [r | {"code": code} for code in NAMES for r in bench.records(f"ntrex/{code}")]
    for name, fields in (("articles", TEXT), ("first sentences", TEXT[:2])):
        file = bench.file(r | {"id": f"{r['code']}-{r['id']}"} for r in articles)
        where = "news", "--db", f"{file}.db"
        bench.product("load", where[0], file, *where[1:])
        run = bench.product("enrich", *where, *fields)
        hits = bench.report("search", *where, "--size", len(articles))["hits"]
        right = sum(hit["source"]["ucphrase"]["language"] == hit["source"]["code"] for hit in hits)
        yield {
            "text": name,
            "documents": len(hits),
            "right": f"{right / len(hits):.1%}",
            "seconds": round(run.seconds),
            "peak MB": run.peak_mb,
        }


def language_speed(bench):
    """The same news in each language, as many times over, so a rate is of articles.

    Each run is paired with an English one beside it, so that a drift in speed falls on both.
    """
    times = CHARACTERS // sum(len(r["text"]) for r in bench.records("ntrex/en"))
    files = {code: bench.file(bench.records(f"ntrex/{code}") * times) for code in NAMES}
    ratios = {code: [] for code in NAMES if code != "en"}
    for code in [*ratios] * 3:
        english, own = (bench.product("tag", files[c], *TEXT).seconds for c in ("en", code))
        ratios[code].append(english / own)
    yield {code: round(statistics.median(own), 2) for code, own in ratios.items()}


def detection_cost(bench):
    """English abstracts with and without the detector, in turns."""
    file, seconds = bench.file(bench.abstracts[:15_000]), {"auto": [], "en": []}
    for language in [*seconds] * 5:
        seconds[language].append(
            bench.product("tag", file, *FIELDS, "--language", language).seconds
        )
    ratios = [with_it / without for with_it, without in zip(*seconds.values(), strict=True)]
    yield {"tag's time with auto, against --language en": round(statistics.median(ratios), 2)}
