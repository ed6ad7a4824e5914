"""Adapts the shipped model to a collection, keeping only what helps on held-out documents."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import safetensors.numpy

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._base.errors import ModelError
from ucphrase_index._base.options.training import TrainOptions
from ucphrase_index._base.progress import Progress
from ucphrase_index._catalog.training_sample import Sampled
from ucphrase_index._models import phrase_model as files
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._phrases.statistics import mixed
from ucphrase_index._ranking.formula_weights import TITLE_WORDS
from ucphrase_index._ranking.network import Ranker
from ucphrase_index._tagging.fast import FastTagger, fast_parts
from ucphrase_index._training.phrases.casing import with_names
from ucphrase_index._training.phrases.comparison import compare, score
from ucphrase_index._training.phrases.corpus import to_text_batches
from ucphrase_index._training.phrases.counting import count_phrases, enricher_of
from ucphrase_index._training.phrases.language import learn_lexicon
from ucphrase_index._training.phrases.linked import bound_phrases
from ucphrase_index._training.phrases.taggers import Taggers
from ucphrase_index._training.ranking.adapting import with_keywords, with_titles
from ucphrase_index._training.ranking.examples import examples_of, with_titles_as_keywords

BACKGROUND_KEYS = 120_000
_MIN_SCORED_DOCUMENTS = 50
_MIN_FOUND_KEYWORDS = 50  # Keywords that are among their documents' candidates.
_HELD_OUT_SHARE = 0.25
_MAX_HELD_OUT_DOCUMENTS = 500


def adapted_lexicon(start: Model, documents: Sequence[Sequence[str]]) -> Lexicon:
    """Only English learns words. Another language's tables of endings hold for new ones too."""
    if not start.lexicon.analyser.extends_lexicon or not (
        corpus := to_text_batches(documents, Splitter(start.lexicon))
    ):
        return start.lexicon
    words = [text_batch.words for text_batch in corpus]
    lexicon = with_names(learn_lexicon(start.lexicon, words), words)
    tagger = FastTagger(*fast_parts(start))
    linked = bound_phrases(to_text_batches(documents, Splitter(lexicon)), tagger)
    return replace(lexicon, linked_phrases=lexicon.linked_phrases | linked)


def check_keywords(start: Model, documents: Sequence[Sampled], field: str) -> None:
    """Raises if there are too few keywords to learn from, before minutes go on the taggers."""
    labelled = [document for document in documents if document.keywords]
    if len(labelled) < _MIN_SCORED_DOCUMENTS:
        fix = (
            "Raise `max_docs`, or load more documents"
            if len(labelled) == len(documents)
            else "Give more documents keywords, or on a large index choose those with `query`"
        )
        raise ModelError(
            f"Only {len(labelled):,} of the {len(documents):,} sampled documents have keywords in "
            f"'{field}', and {_MIN_SCORED_DOCUMENTS} are needed. {fix}. Or leave out `keywords`."
        )
    found = sum(int(batch.is_keyword.sum()) for batch in examples_of(enricher_of(start), labelled))
    if found < _MIN_FOUND_KEYWORDS:
        raise ModelError(
            f"Values of '{field}' occur {found} times in their documents' text, and "
            f"{_MIN_FOUND_KEYWORDS} are needed. Give `keywords` a field of phrases from the text, "
            "not of codes."
        )


def adapted(
    start: Model,
    taggers: Taggers,
    documents: Sequence[Sampled],
    options: TrainOptions,
    progress: Progress,
) -> tuple[dict[str, bytes], dict[str, Any]]:
    """The model's files, and the part of the report that compares it with `start`."""
    assert start.ranker
    texts, shipped_tagger = (
        [document.texts for document in documents],
        {files.FAST: start.files[files.FAST]},
    )

    def model(*changes: Mapping[str, bytes]) -> Model:
        merged = {name: part for change in (start.files, *changes) for name, part in change.items()}
        return Model.build(merged, taggers.attention, {})

    progress.begin("Counting phrases", None)
    # If only an attention tagger was trained, the far quicker shipped fast tagger does the
    # counting.
    counted = count_phrases(model(taggers.parts), texts)
    parts = taggers.parts | {
        files.RANKER: start.files[files.RANKER],
        files.COLLECTION: counted.to_bytes(),
        files.BACKGROUND: mixed([counted, start.background], BACKGROUND_KEYS).to_bytes(),
    }
    scored_on, scored = _scored(start, documents, options)
    size = min(_MAX_HELD_OUT_DOCUMENTS, round(_HELD_OUT_SHARE * len(scored)))
    held, training, trial = scored[:size], scored[size:], parts
    if scored:
        progress.begin("Learning the ranking", None)
        best = score(model(parts), held)
        is_asked = options.gazetteer or options.classifier != "cnn"
        may_revert = taggers.agreement is not None and not is_asked
        if may_revert and (shipped_score := score(model(parts, shipped_tagger), held)) >= best:
            progress.note("The trained fast tagger did no better, so the shipped one is kept.")
            trial = parts = parts | shipped_tagger
            best = shipped_score

        def ranked_by(examples: Sequence[Sampled]) -> dict[str, bytes]:
            assert start.ranker
            enricher = enricher_of(model(parts))
            ranker: Ranker = (
                with_keywords(start.ranker, enricher, examples, options.seed)
                if options.keywords
                else with_titles(start.ranker, enricher, examples)
            )
            return parts | {files.RANKER: safetensors.numpy.save(ranker.to_arrays())}

        # The ranker is tested on documents that it has not seen, and then refitted on all.
        if score(model(learnt := ranked_by(training)), held) > best:
            trial, parts = learnt, ranked_by(scored)
        else:
            progress.note(f"Learning from the {scored_on} did not improve the ranking.")
    progress.begin("Comparing with the shipped model", None)
    shown = (
        [document.texts for document in held]
        if options.keywords
        else texts[:_MAX_HELD_OUT_DOCUMENTS]
    )
    return parts, compare(start, model(trial), shown, scored_on, held)


def _scored(
    start: Model, documents: Sequence[Sampled], options: TrainOptions
) -> tuple[str | None, list[Sampled]]:
    """Returns what to score the models on ("keywords", "titles" or None), and those documents."""
    if options.keywords:
        return "keywords", [document for document in documents if document.keywords]
    titled = [
        texts
        for texts, *_ in documents
        if len(texts[0].split()) < TITLE_WORDS and 2 * len(texts[0]) < sum(map(len, texts[1:]))
    ]
    found = [
        document
        for document in with_titles_as_keywords(enricher_of(start), titled)
        if document.keywords
    ]
    return ("titles", found) if len(found) >= _MIN_SCORED_DOCUMENTS else (None, [])
