"""The shipped model's lexicon, from dictionaries, general frequencies and every field's text."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from wordfreq import get_frequency_dict

from scripts.shipped import corpora
from scripts.shipped.corpora import Sentence, Tag
from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.english_analyser import EnglishAnalyser
from ucphrase_index._analysis.folding import regular_singular
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.words import Splitter, Words
from ucphrase_index._training.phrases.casing import with_names
from ucphrase_index._training.phrases.corpus import to_text_batches
from ucphrase_index._training.phrases.language import base_lexicon, dictionary, learn_lexicon

_LINKERS = frozenset(("of", "the", "for", "and", "in", "on", "to", "'s", "&", "v.", "vs."))
_REGULAR = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("zes", ""))
_CLASSICAL = (
    *(("es", "is"), ("ices", "ix"), ("ices", "ex"), ("ae", "a"), ("i", "us"), ("a", "um")),
    *(("ora", "us"), ("era", "us"), ("a", "on")),
)
_NATIVE = (("men", "man"), ("children", "child"), ("eet", "oot"), ("eeth", "ooth"), ("ice", "ouse"))
# The least frequency of a singular against its plural's.
_IN_DICTIONARY, _UNLISTED, _CLASSICAL_SHARE = 0.03, 0.1, 0.25


def build_lexicon(data: Path, documents: Sequence[Sequence[str]]) -> Lexicon:
    base = base_lexicon("en")
    tagged = [*corpora.streusle(data), *corpora.framenet(data), *corpora.semcor(data)]
    sentences = [sentence for document in tagged for sentence in document]
    stop_words = (base.stop_words - _nouns_among(base.stop_words, sentences)) | {"v.", "vs."}
    base = replace(
        base,
        analyser_class=EnglishAnalyser,
        stop_words=stop_words,
        linkers=_LINKERS,
        singulars=_singulars(dictionary("en"), get_frequency_dict("en", "large")),
    )
    corpus = [batch.words for batch in to_text_batches(documents, Splitter(base))]
    base = replace(base, singulars=_without_disciplines(base.singulars, corpus))
    lexicon = with_names(learn_lexicon(base, corpus), corpus)
    return replace(
        lexicon,
        stop_words=stop_words | _abbreviations(corpus),
        content_pairs=lexicon.content_pairs | _opened_nouns(sentences, lexicon),
        fixed_plurals=lexicon.fixed_plurals | _without_singulars(sentences, corpus, lexicon),
        names=lexicon.names | _dictionary_names(dictionary("en"), corpus),
    )


def _nouns_among(stop_words: frozenset[str], sentences: Sequence[Sentence]) -> set[str]:
    """spaCy stops "side", "name" and "call", which would lose "side effect" and "domain name"."""
    uses: Counter[str] = Counter()
    nouns: Counter[str] = Counter()
    for sentence in sentences:
        uses.update(token.lower() for token in sentence.tokens)
        pairs = zip(sentence.tokens, sentence.tags, strict=True)
        nouns.update(token.lower() for token, tag in pairs if tag == Tag.NOUN)
    pronouns = ("thing", "one", "body", "others")
    return {w for w in stop_words if nouns[w] > max(3, 0.15 * uses[w]) and not w.endswith(pronouns)}


def _opened_nouns(sentences: Sequence[Sentence], lexicon: Lexicon) -> set[str]:
    """Compounds that open with a stop word that is an adjective: "first aid", "third party"."""
    tags: dict[str, Counter[Tag]] = {word: Counter() for word in lexicon.stop_words}
    pairs = {tuple(compound.split("-")) for compound in lexicon.compounds}
    nouns = set()
    for tokens, own, continues in sentences:
        joins = [*(continues or [False] * len(tokens)), False]
        for n, (word, tag) in enumerate(zip(map(str.lower, tokens), own, strict=True)):
            tags.get(word, Counter())[tag] += 1
            nouns |= {word} if tag == Tag.NOUN else set()
            if n and joins[n] and not joins[n - 1] and not joins[n + 1] and tag == Tag.NOUN:
                pairs.add((tokens[n - 1].lower(), word))
    openers = {
        word
        for word, own in tags.items()
        if own[Tag.MODIFIER] > max(0.5 * own.total(), 50 * (own[Tag.NUMBER] + own[Tag.OTHER]))
    }
    return {
        f"{first} {lexicon.singular(second)}"
        for first, second in pairs
        if first in openers and second in nouns and second not in lexicon.stop_words
    }


def _without_disciplines(singulars: Mapping[str, str], corpus: Sequence[Words]) -> dict[str, str]:
    """ "Topics" is the plural of a noun. "Graphic" is an adjective, so "graphics" has none."""
    uses: Counter[str] = Counter()
    last: Counter[str] = Counter()
    for words in corpus:
        folded, content = np.array(words.folded(), object), words.has(kind.CONTENT)
        uses.update(folded[content])
        last.update(folded[content & ~np.roll(content, -1)])
    return {
        word: singular
        for word, singular in singulars.items()
        if not word.endswith("ics") or last[singular] > max(0.15 * last[word], 0.1 * uses[singular])
    }


def _without_singulars(
    sentences: Sequence[Sentence], corpus: Sequence[Words], lexicon: Lexicon
) -> set[str]:
    """Pairs that stay plural even before another noun, as in "human rights law".

    "Cancer cells" is nearly always plural too, but it gives "cancer cell line". A Latin plural,
    as in "social media use", stands before a noun freely, so there it shows nothing.
    """
    is_noun: dict[str, Counter[bool]] = defaultdict(Counter)
    for sentence in sentences:
        for token, tag in zip(sentence.tokens, sentence.tags, strict=True):
            is_noun[token.lower()][bool(tag & Tag.NOUN)] += 1
    nouns = {word for word, own in is_noun.items() if own[True] > max(2, 5 * own[False])}
    uses: Counter[str] = Counter()
    before_noun: Counter[str] = Counter()
    for words in corpus:
        folded, content = np.array(words.folded(), object), words.has(kind.CONTENT)
        joined = content & np.roll(content, 1) & ~words.opens
        for last in np.flatnonzero(joined[:-1]).tolist():
            uses[pair := f"{folded[last - 1]} {folded[last]}"] += 1
            before_noun[pair] += bool(joined[last + 1]) and folded[last + 1] in nouns
    return {
        pair
        for pair, count in before_noun.items()
        if count >= max(3, 0.05 * uses[pair])
        and pair.endswith("s")
        and pair.rpartition(" ")[2] in nouns
        and uses[lexicon.key(pair)] <= 0.15 * uses[pair]
    }


def _abbreviations(corpus: Sequence[Words]) -> set[str]:
    """Short words that nearly always have a full stop, as "sp." does. A bare "fig" is a noun."""
    uses: Counter[str] = Counter()
    dotted: Counter[str] = Counter()
    for words in corpus:
        short = words.has(kind.CONTENT) & ~words.has(kind.CAPITAL) & (words.ends - words.starts < 5)
        folded = np.array(words.folded(), object)
        uses.update(folded[short])
        dotted.update(folded[short & np.roll(words.has(kind.PERIOD), -1)])
    return {f"{w}." for w, n in dotted.items() if n >= max(30, 0.8 * uses[w]) and w.isalpha()}


def _dictionary_names(lemmas: Mapping[str, str], corpus: Sequence[Words]) -> set[str]:
    """Words that the dictionary and the corpus have only with a capital."""
    lower = {word for words in corpus for word in words.table.spellings if word.islower()}
    names = {word.lower() for word in lemmas if word.istitle() and word.isalpha()}
    return names - lower - lemmas.keys()


def _singulars(lemmas: Mapping[str, str], frequency: Mapping[str, float]) -> dict[str, str]:
    """The exceptions to the spelling rule. A word whose singular is all but unused has none."""
    singulars = {}
    for word in sorted({*frequency, *map(str.lower, lemmas)}):
        if (
            word.isascii()
            and word.isalpha()
            and len(word) > 2
            and (len(word) > 3 or word in lemmas)
        ):
            singular = _singular(word, lemmas, frequency)
            if singular != regular_singular(word):
                singulars[word] = singular
    return singulars


def _singular(word: str, lemmas: Mapping[str, str], frequency: Mapping[str, float]) -> str:
    def options(endings: Sequence[tuple[str, str]]) -> list[str]:
        return [word.removesuffix(a) + b for a, b in endings if word.endswith(a)]

    def share(singular: str) -> float:
        return frequency.get(singular, 0) / frequency[word] if word in frequency else 1.0

    lemma = lemmas.get(word) or lemmas.get(word.title(), "").lower()
    if lemma in options(_NATIVE):
        return lemma
    if word[-1] != "s":
        is_plural = lemma in options(_CLASSICAL) and share(lemma) >= _CLASSICAL_SHARE
        return lemma if is_plural and word in frequency else word
    if word.endswith(("ss", "ous")) or (lemma == word and word.endswith(("us", "is", "ics"))):
        return word
    found = [own for own in options(_REGULAR + _CLASSICAL) if len(own) > 2 or own == lemma]
    # The dictionary reads "leaves" and "analyses" as verbs.
    nouns = [own for own in found if own.endswith(("f", "fe", "sis")) and own in lemmas]
    if (
        nouns
        and word.endswith(("lves", "ives", "eaves", "yses", "oses"))
        and max(map(share, nouns)) > 0.1
    ):
        return max(nouns, key=share)
    if lemma in found:
        rivals = [own for own in found if own in lemmas and share(lemma) < 0.1 < share(own)]
        best = max(rivals, key=share, default=lemma)
        return best if share(best) >= _IN_DICTIONARY and len(best) > 1 else word
    if lemma or not found or word.endswith(("us", "is", "ics")):
        return word
    best = max(found, key=lambda own: share(own) * (10 if own == regular_singular(word) else 1))
    return best if share(best) >= _UNLISTED else word
