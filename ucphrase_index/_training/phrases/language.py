"""Builds a lexicon from spaCy's language data, simplemma's dictionary and the training text.

The model stores the result, so tagging needs neither library and keys survive their upgrades.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import regex

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.folding import fold, regular_singular
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.errors import UsageError
from ucphrase_index._phrases.spans import candidates

_HEAD_FIRST = frozenset("ar ca es fa fr ga gd he id it ms pt ro sq vi".split())
_UNSPACED = frozenset("bo km lo my th".split())
_IRREGULAR = (("men", "man"), ("children", "child"), ("eet", "oot"), ("eeth", "ooth"))
_LATIN = (("ora", "us"), ("ia", "ion"), ("ena", "enon"))
_MAX_LINKERS = 10
# A plural is kept as it is if its singular is at most this frequent, relative to it.
_RARELY = 0.03
_MIN_ASSOCIATION = 0.02  # The minimum of P(left | right) * P(right | left) for "left of right".


def base_lexicon(language: str) -> Lexicon:
    """Builds a lexicon from spaCy's data for the language."""
    from spacy.util import get_lang_class

    if language in _UNSPACED:
        raise UsageError(
            f"The language '{language}' is not supported: its words are not separated by spaces."
        )
    try:
        defaults = get_lang_class(language).Defaults
    except (ImportError, ValueError):
        raise UsageError(
            f"spaCy has no language '{language}'. Give `language` a code such as en, fr or de."
        ) from None
    stop_words = {fold(word) for word in defaults.stop_words}
    if language == "en":  # Contractions are single words here, and two in spaCy.
        stop_words |= {
            fold(word)
            for word, parts in defaults.tokenizer_exceptions.items()
            if len(parts) > 1 and "'" in word[1:-1]
        }
    dotted = [word for word in defaults.tokenizer_exceptions if word.endswith(".")]
    names = Counter(unicodedata.name(c, "").split(" ")[0] for word in stop_words for c in word)
    scripts = {"Latin", *(name.title() for name, _ in names.most_common(1))}
    return Lexicon(
        language,
        frozenset(scripts),
        frozenset(
            stop_words | {fold(word) for word in dotted if word.islower() and word.count(".") > 1}
        ),
        frozenset(word[:-1] for word in dotted if word[:-1].isalpha() and len(word) > 2),
        head_first=language in _HEAD_FIRST,
    )


def learn_lexicon(base: Lexicon, corpus: Sequence[Words]) -> Lexicon:
    """`base` with the singulars, fixed plurals, compounds and linkers of `corpus`."""
    seen: Counter[str] = Counter()
    last: Counter[str] = Counter()  # Words that end a run of content words, as head nouns do.
    names: Counter[str] = Counter()
    between: Counter[str] = Counter()
    for words in corpus:
        folded, content = np.array(words.folded(), object), words.has(kind.CONTENT)
        follows, precedes = np.roll(content, 1), np.roll(content, -1)
        capital = words.has(kind.CAPITAL)
        pairs = np.roll(folded, 1) + " " + folded
        seen.update(words.table.spellings[number].lower() for number in words.written.tolist())
        last.update(folded[content & ~precedes])
        last.update(pairs[content & follows & ~precedes])
        names.update(folded[capital])
        names.update(pairs[capital & np.roll(capital, 1) & ~precedes])
        between.update(folded[words.has(kind.STOP) & follows & precedes])

    lexicon = replace(base, singulars=_singulars(base, seen, last, names) | base.singulars)
    fixed = set(base.fixed_plurals)
    for pair, count in last.items():
        start, _, word = pair.rpartition(" ")
        if start and " " not in start and (singular := lexicon.singular(word)) != word:
            # An analyser that knows names fixes only those: "cancer cells" is always plural too.
            enough_if_common = math.inf if base.analyser.keeps_names else 50
            enough = 4 if names[pair] >= 0.9 * count else enough_if_common
            if count >= enough and last[f"{start} {singular}"] <= _RARELY * count:
                fixed.add(pair)
    compounds = {
        word
        for word, count in seen.items()
        if regex.fullmatch(r"\p{L}+-\p{L}+", word) and count > max(1, seen[word.replace("-", "")])
    }
    linkers = base.linkers
    if base.head_first:  # Head-first languages join compounds with prepositions: "base de données".
        commonest = [word for word, _ in between.most_common(_MAX_LINKERS)]
        linkers = frozenset(_prepositions(commonest, corpus))
    return replace(
        lexicon,
        fixed_plurals=frozenset(fixed),
        compounds=base.compounds | compounds,
        linkers=linkers,
    )


def collocations(corpus: Sequence[Words], lexicon: Lexicon) -> frozenset[str]:
    """Returns the keys with "of" whose two sides are strongly associated, or are hyphenated."""
    together: Counter[str] = Counter()
    hyphenated: Counter[str] = Counter()
    for words in corpus:
        together.update({key for i, j, key in of_spans(words, lexicon) if j - i <= 4})
        hyphenated.update({word for word in words.folded() if word.split(" ")[1:-1] == ["of"]})
    sides: Counter[tuple[str, bool]] = Counter()
    for key, count in together.items():
        left, _, right = key.partition(" of ")
        sides.update({(left, False): count, (right, True): count})

    def is_tight(key: str, count: int) -> bool:
        left, _, right = key.partition(" of ")
        return (
            count >= 5
            and count * count >= _MIN_ASSOCIATION * sides[left, False] * sides[right, True]
        )

    tight = {key for key, count in together.items() if is_tight(key, count)}
    return frozenset(tight | {lexicon.key(word) for word, n in hyphenated.items() if n > 1})


def of_spans(words: Words, lexicon: Lexicon) -> Iterator[tuple[int, int, str]]:
    """The candidates that hold "of", with their keys."""
    folded, (first, after) = words.folded(), candidates(words, linked=True)
    running = np.cumsum([word == "of" for word in folded])
    holds = running[after - 1] > running[first]
    for i, j in zip(first[holds].tolist(), after[holds].tolist(), strict=True):
        yield i, j, lexicon.key(" ".join(folded[i:j]))


def _prepositions(words_between: Iterable[str], corpus: Sequence[Words]) -> list[str]:
    """Keeps the words that are often inside repeated spans, which rules out "and" and "is"."""
    triples: Counter[tuple[str, ...]] = Counter()
    for words in corpus:
        folded, content = words.folded(), words.has(kind.CONTENT)
        middles = np.flatnonzero(words.has(kind.STOP) & np.roll(content, 1) & np.roll(content, -1))
        triples.update(tuple(folded[i - 1 : i + 2]) for i in middles.tolist() if i)
    uses: Counter[str] = Counter()
    repeats: Counter[str] = Counter()
    for (_, middle, *_), count in triples.items():
        uses[middle] += count
        repeats[middle] += count if count > 2 else 0
    usual = sum(repeats.values()) / max(1, sum(uses.values()))
    return [word for word in words_between if repeats[word] >= 0.6 * usual * uses[word]]


def _singulars(
    base: Lexicon, seen: Counter[str], last: Counter[str], names: Counter[str]
) -> dict[str, str]:
    lemmas = dictionary(base.language)
    if base.language != "en":
        return {
            fold(word): fold(singular)
            for word in sorted({*seen, *lemmas})
            if word[-1:] in ("s", "x")
            and word in lemmas
            and (singular := _plain_singular(word, lemmas, seen)) != word
        }
    singulars = {}
    # A lexicon that is being extended has been through the dictionary already.
    for word in sorted(seen if base.singulars else {*seen, *map(str.lower, lemmas)}):
        if word.isalpha() and word == fold(word):
            singular = _english_singular(word, lemmas, last)
            is_name = names[word] >= max(3, 0.9 * seen[word]) and last[singular] <= 0.2 * seen[word]
            if is_name or (last[word] >= 30 and last[singular] <= _RARELY * last[word]):
                singular = word
            # An analyser that knows names by their capitals needs no exception for a known word.
            is_settled = base.analyser.keeps_names and word in lemmas
            if singular != regular_singular(word) and not is_settled:
                singulars[word] = singular
    return singulars


def _english_singular(word: str, lemmas: Mapping[str, str], last: Counter[str]) -> str:
    lemma = lemmas.get(word) or lemmas.get(word.title()) or lemmas.get(word.upper())
    if word[-1] != "s":
        for plural, singular in (*_IRREGULAR, *_LATIN):
            if word.endswith(plural) and lemma == word.removesuffix(plural) + singular:
                return lemma if (plural, singular) in _IRREGULAR or last[lemma] else word
        return word
    endings = (("s", ""), ("es", ""), ("ies", "y"), ("es", "is"), ("ves", "f"), ("ves", "fe"))
    options = [
        word.removesuffix(a) + b
        for a, b in (*endings, ("ices", "ix"), ("ices", "ex"))
        if word.endswith(a)
    ]
    if lemma is None:
        used = [option for option in options if last[option] > 1 and len(option) > 2]
        plain = word.endswith(("ss", "us", "is"))
        return max(used, key=last.__getitem__) if used and not plain else regular_singular(word)
    if lemma not in options or len(lemma) < 3:
        return word
    # The dictionary reads "leaves" and "lives" as verbs.
    nouns = [option for option in options if option.endswith(("f", "fe")) and last[option] > 1]
    if nouns and word.endswith(("lves", "ives", "eaves")):
        return max(nouns, key=last.__getitem__)
    if last[lemma] > 2:
        return lemma
    # The dictionary's choice is all but unused, as "lense" is for "lenses".
    rivals = [option for option in options if lemmas.get(option) == option and last[option] > 10]
    return max(rivals, key=last.__getitem__) if rivals and last[word] > 2 else lemma


def _plain_singular(word: str, lemmas: Mapping[str, str], seen: Counter[str]) -> str:
    """Removes only the plural ending, so that an adjective keeps its gender."""
    lemma = lemmas[word]
    if lemma == word or not (seen[word] or seen[lemma]):
        return word
    for option in (word[:-1], word[:-2], word[:-3] + "al"):
        if len(option) > 2 and lemmas.get(option) == lemma and (seen[option] or option == lemma):
            return option
    return word


def dictionary(language: str) -> Mapping[str, str]:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    try:
        return DefaultDictionaryFactory().get_dictionary(language)
    except ValueError:
        return {}
