"""Runs one other keyphrase tool on every core: JSON lines in, each record's ranked phrases out."""

import argparse
import json
import math
import multiprocessing
import os
import re
from collections import Counter
from functools import cache, partial

FASTEST = "yake-rust"
KEPT = 100  # So that the scorer can choose the phrase lengths that suit the peer best.
KEYBERT_CANDIDATES = 600  # A long document's commonest; embedding them all is slower and worse.


def text_of(record):
    """Title and body, without the spaces that KP20k has round its punctuation."""
    parts = (record.get("title", "").rstrip(". "), record.get("abstract") or record["text"])
    return re.sub(r" (?=[.,;:?!)])|(?<=\() ", "", ". ".join(filter(None, parts)))


def on_every_core(function, texts):
    with multiprocessing.Pool() as pool:
        size = max(1, min(200, len(texts) // (4 * os.cpu_count())))
        parts = pool.map(function, [texts[i : i + size] for i in range(0, len(texts), size)], 1)
    return [result for part in parts for result in part]


def _yake(language, kept, texts):
    import yake

    extractor = yake.KeywordExtractor(lan=language, n=3, top=kept)
    return [[phrase for phrase, _ in extractor.extract_keywords(text)] for text in texts]


def _yake_rust(language, kept, texts):
    from yake_rust import Yake

    extractor = Yake(language=language, ngrams=3)
    return [[phrase for phrase, _ in extractor.get_n_best(text, n=kept)] for text in texts]


@cache
def _pipeline(name):
    import spacy

    return spacy.load(name, exclude=["parser", "ner", "lemmatizer", "senter"])


def _noun_runs(name, texts):
    """Each text's runs of adjectives and nouns that end in a noun, hyphenated words whole."""
    found = []
    for document in _pipeline(name).pipe(texts, batch_size=16):
        tags = "".join(
            "-"
            if token.text == "-" and not token.whitespace_
            else {"ADJ": "A", "NOUN": "N", "PROPN": "N"}.get(token.pos_, "o")
            for token in document
        )
        runs = (
            document[m.start() : m.end()]
            for m in re.finditer(r"(?:\w(?:-\w)+|[AN])*(?:\w-)*N", tags)
        )
        found.append([(run.start_char, run.end_char) for run in runs])
    return found


def noun_phrases(texts, options):
    spans = on_every_core(partial(_noun_runs, options.spacy_model), texts)
    return [[text[i:j].lower() for i, j in own] for text, own in zip(texts, spans, strict=True)]


def run_yake(texts, options):
    return on_every_core(partial(_yake, options.language, options.top), texts)


def run_yake_rust(texts, options):
    return on_every_core(partial(_yake_rust, options.language, options.top), texts)


def run_spacy(texts, options):
    counts = list(map(Counter, noun_phrases(texts, options)))
    documents = Counter(phrase for own in counts for phrase in own)
    return [
        sorted(own, key=lambda p, own=own: -own[p] * math.log((1 + len(texts)) / documents[p]))[
            : options.top
        ]
        for own in counts
    ]


def run_spacy_spans(texts, options):
    spans = _noun_runs(options.spacy_model, texts)
    return [
        [(i, j) for i, j in own if " " in text[i:j]] for text, own in zip(texts, spans, strict=True)
    ]


def run_keybert(texts, options, candidates=None):
    from keybert import KeyBERT
    from sklearn.feature_extraction.text import CountVectorizer

    if candidates is None:
        candidates = map(
            CountVectorizer(ngram_range=(1, 3), stop_words="english").build_analyzer(), texts
        )
    commonest = {
        text: [phrase for phrase, _ in Counter(own).most_common(KEYBERT_CANDIDATES)]
        for text, own in zip(texts, candidates, strict=True)
    }
    # One call for all the texts, so that each distinct candidate is embedded once.
    vectorizer = CountVectorizer(analyzer=commonest.get)
    model = KeyBERT("sentence-transformers/all-MiniLM-L6-v2")
    ranked = model.extract_keywords(texts, vectorizer=vectorizer, top_n=options.top)
    return [[phrase for phrase, _ in own] for own in ranked]


PEERS = {
    FASTEST: run_yake_rust,
    "YAKE": run_yake,
    "spaCy + TF-IDF": run_spacy,
    "KeyBERT, n-grams": run_keybert,
    "KeyBERT, noun phrases": lambda texts, o: run_keybert(texts, o, noun_phrases(texts, o)),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=[*PEERS, "spans"])
    parser.add_argument("file")
    parser.add_argument("--spacy-model", default="en_core_web_sm")
    parser.add_argument("--language", default="en")
    parser.add_argument("--top", type=int, default=KEPT)
    options = parser.parse_args()
    with open(options.file, encoding="utf-8") as lines:
        records = list(map(json.loads, lines))
    if options.peer == "spans":
        results = run_spacy_spans([record["text"] for record in records], options)
    else:
        results = PEERS[options.peer](list(map(text_of, records)), options)
    for result in results:
        print(json.dumps(result))
