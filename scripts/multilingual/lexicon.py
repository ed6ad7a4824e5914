"""Builds each language's lexicon: its stop words, linking words, names and endings."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from spacy.util import get_lang_class

from scripts.multilingual.inflection import germanic, romance, slavic
from scripts.multilingual.inflection.entries import Entries, Entry
from scripts.multilingual.sources import Sentence, frequencies, frequency, treebank
from ucphrase_index._analysis import segmenting
from ucphrase_index._analysis.agreement import NAME
from ucphrase_index._analysis.endings import START, Inflected, rule_for
from ucphrase_index._analysis.folding import fold_lightly
from ucphrase_index._analysis.inflecting_analyser import InflectingAnalyser
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._training.phrases.language import dictionary

# The function words that may stand inside a term.
LINKERS = {
    "de": "der des für von",
    "fr": "de d' du des à au aux en l' la",
    "es": "de del la las los en",
    "pt": "de da do das dos em",
    "it": "di d' del della dello dei degli delle dell' a da",
    "nl": "van voor de het",
    "ja": "\u306e \u30fb",
}
_ELIDED = {
    "fr": "c d j l m n s t qu jusqu lorsqu puisqu",
    "it": "c d l m n s t v un all dall dell nell sull quest quell",
}
# Forms of address, editors' abbreviations and pronouns that the treebanks take for nouns.
_APPARATUS = {
    "de": "herr herrn dr prof mr mrs abb vgl bzw ca nr hrsg mio mrd selbe selben",
    "fr": "mme mlle dr pr mr cf pp fig",
    "es": "sr sra srta sres dr dra prof pág núm fig",
    "pt": "sr sra dr dra prof pág fig",
    "it": "sig sig.ra dott dott.ssa prof avv pag fig",
    "nl": "dhr mevr mw dr prof drs blz nr bijv",
    "pl": "prof dr hab inż mgr ks np tzw tj ul godz tys mln mld nr str rys zob m.in kto co",
    "ru": "г-н г-жа г-на г-жи проф акад ул тыс млн млрд руб стр рис табл гг",
}
_SCRIPTS = {"ru": ["Cyrillic"], "zh": ["Han"], "ja": ["Han", "Hiragana", "Katakana"]}
_FUNCTION_TAGS = ("ADP", "AUX", "CCONJ", "SCONJ", "DET", "PRON", "PART")
_COMMON, _INFLECTED = 30_000, 200_000  # Words.
_LAST_PART = 4  # Letters. A shorter word ends many others by chance.
_WELL_KNOWN, _FAR_COMMONER = 1e-6, 40
_ENGLISH = 1e-6  # A word that no dictionary has, and that English uses so often, is a loan.
_READERS = {"de": germanic.german, "nl": germanic.dutch, "ru": slavic.russian, "pl": slavic.polish}


def build_lexicon(data: Path, language: str) -> Lexicon:
    sentences, defaults = treebank(data, language), get_lang_class(language).Defaults
    linkers, is_spaced = LINKERS.get(language, "").split(), language not in segmenting.LANGUAGES
    known = _entries(language, sentences) if is_spaced else {}
    stop_words = _stop_words(language, sentences, defaults.stop_words)
    stop_words |= {*linkers, *(f"{word}'" for word in _ELIDED.get(language, "").split())}
    stop_words |= set(apparatus := _APPARATUS.get(language, "").split())
    dotted = [word[:-1] for word in defaults.tokenizer_exceptions if word.endswith(".")]
    dotted = dotted or [*apparatus, *map(str.title, apparatus)]  # spaCy lists none for Polish.
    return Lexicon(
        language,
        frozenset(("Latin", *_SCRIPTS.get(language, ()))),
        frozenset(stop_words),
        frozenset(word for word in dotted if word.isalpha() and len(word) > 1),
        frozenset(linkers),
        head_first=language in ("fr", "es", "pt", "it"),
        analyser_class=InflectingAnalyser,
        names=frozenset(_names(language, sentences) - stop_words if is_spaced else ()),
        nouns=endings_of({w: own.noun for w, own in known.items()}, language in ("de", "nl")),
        adjectives=endings_of({word: entry.adjective for word, entry in known.items()}),
    )


def _entries(language: str, sentences: Sequence[Sentence]) -> Entries:
    common = list(islice(frequencies(language), _INFLECTED))
    found = _READERS.get(language, partial(romance.romance, language))(common, sentences)
    found |= slavic.foreign_names(language, common, found)
    loans = (w for w in common if w not in found and frequency(w, "en") > _ENGLISH)
    names = (w for w, own in found.items() if _only_looks_inflected(w, own, language))
    return found | dict.fromkeys((*loans, *names), Entry())


def _only_looks_inflected(word: str, entry: Entry, language: str) -> bool:
    """A name such as Sony or Tesla, beside the rare noun of which it could be a form."""
    if language not in ("pl", "ru") or entry.adjective or not entry.noun:
        return False
    own, base = frequency(word, language), frequency(entry.noun.forms[0], language)
    is_english = base < own < 3 * frequency(word, "en")
    return is_english or (own > _WELL_KNOWN and own > _FAR_COMMONER * base)


def _stop_words(language: str, sentences: Sequence[Sentence], listed: set[str]) -> set[str]:
    """spaCy's lists hold nouns such as "governo" and "sistema", which the treebanks show up."""
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for token in sentence.tokens:
            tags[fold_lightly(sentence.text[token.start : token.end])][token.tag] += 1

    def share(word: str, *wanted: str) -> float:
        return sum(tags[word][tag] for tag in wanted) / max(1, tags[word].total())

    closed = {w for w in tags if tags[w].total() > 2 and share(w, *_FUNCTION_TAGS) > 0.8}
    if language == "zh":  # Its treebanks call suffixes particles.
        closed = {word for word in closed if share(word, "PART") < 0.5}
    words = {w for w in closed | set(map(fold_lightly, listed)) if w.rstrip("'").isalpha()}
    words = {w for w in words if w[-1] != "'" and share(w, "NOUN", "PROPN", "ADJ") < 0.15}
    return {word for word in words if language != "zh" or len(word) > 1 or word in closed} | (
        {"\u7684"} if language == "zh" else set()
    )


def _names(language: str, sentences: Sequence[Sentence]) -> set[str]:
    """The common words that are written only with a capital."""
    tokens = [token for sentence in sentences for token in sentence.tokens]
    plain = {token.form for token in tokens if token.form.islower()}
    names = {fold_lightly(t.form) for t in tokens if t.tag == "PROPN" and t.form.istitle()}
    lemmas = dictionary(language)
    if language != "de":
        names |= {w for w in islice(frequencies(language), _COMMON) if w.title() in lemmas}
    return {name for name in names - plain if name.isalpha() and name not in lemmas}


def endings_of(words: Mapping[str, Inflected | None], compounds: bool = False) -> dict[str, str]:
    """The few endings from which `inflect` gives each of the words its own rule.

    An ending takes the commonest rule among its words, and is listed if a shorter one has another.
    In a language of `compounds`, an ending that is a word itself takes that word's rule.
    """
    table: dict[str, str] = {}

    def settle(ending: str, group: list[tuple[str, str]], inherited: str) -> None:
        counts = Counter(rule for _, rule in group)
        # A rule can only cut off letters that the ending has.
        usable = [r for r in counts if not r or len(r.split("|")[1]) <= len(ending.lstrip(START))]
        best = max(usable, key=lambda rule: (counts[rule], rule == inherited), default=inherited)
        if compounds and len(ending) >= _LAST_PART and (last := words.get(ending)):
            best = best if last.kind == NAME else rule_for(ending, last)
        if ending and best != inherited:
            table[ending] = inherited = best
        if counts.keys() != {inherited}:
            longer = defaultdict(list)
            for word, rule in group:
                longer[word[-len(ending) - 1 :]].append((word, rule))
            for own, part in sorted(longer.items()):
                settle(own, part, inherited)

    rules = [(START + word, rule_for(word, own) if own else "") for word, own in words.items()]
    if rules:
        settle("", rules, "")
    return table
