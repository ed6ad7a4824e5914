"""Matches the variant spellings of a term: hyphens, plurals, and British or American endings.

A key's "signature" is a string that all its variants share.
"""

import re
from collections.abc import Sequence

import regex
import xxhash

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._base.memo import Memo

# A token is what a search engine would index: "BERT-based" has two.
TOKEN = regex.compile(r"[\p{L}\p{N}\p{M}_]++(?:\+\+?|#|(?<=\d)[-\u2212](?!\S))?")
_CACHE_SIZE = 40_000  # Words whose tokens and signatures are kept in memory.
_KEY_SEPARATOR = "\n"  # Joins keys that are processed together. No phrase's key holds it.
_POSSESSIVE = re.compile(r"'s\b")
_NOT_BETWEEN_DIGITS = re.compile(r"(?<!\d) | (?!\d)")
# A cheap test that spares most words the slower pattern `_BRITISH`.
_MAYBE_BRITISH = re.compile("our|[iy]s[aei]|re$|ll[eio]|[ao]e|ogue|nce$|mme$|lph")
# Matches a British spelling. The name of the matching group is its American replacement.
_BRITISH = re.compile(
    r"""(?P<or>(?:(?<=\w{3})|(?<=od))our(?=$|s$|ed$|ing|al|ite|able|ful|hood|less))
    |(?P<z>(?:(?<=\w{3}i)|(?<=\w{2}ly))s(?=e[drs]?$|ers$|ing$|ation|able$))
    |(?P<er>(?<=\w\w[tb])re$)
    |(?P<l>(?<=\w{3}[ea])ll(?=ing$|ed$|er$|or$))
    |(?P<e>(?:(?<=\w)|(?=\w{8}))[ao]e(?=[b-df-hj-np-tv-z]\w\w|a$))
    |(?P<og>(?<=\w{4})ogue$)
    |(?P<se>(?:(?<=defen)|(?<=offen)|(?<=licen))ce$)
    |(?P<m>(?<=gra)mme$)
    |(?P<f>(?<=sul)ph)""",
    re.VERBOSE,
)


def plain_token(folded: str, lexicon: Lexicon) -> str:
    """A token's singular in American spelling, which all its variants share."""
    word = lexicon.singular(folded)
    if lexicon.language == "en" and len(word) > 4 and _MAYBE_BRITISH.search(word):
        return _BRITISH.sub(lambda match: match.lastgroup or "", word)
    return word


class Spellings:
    """Turns keys into plain tokens and signatures, with a cache of the words that it has seen."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._is_name = lexicon.analyser.is_plural_name
        self._tokens = Memo(self._tokens_of_word, _CACHE_SIZE).__getitem__
        self._word_signature = Memo(self._signature_of_word, _CACHE_SIZE).__getitem__

    def tokens(self, key: str) -> tuple[str, ...]:
        """The plain tokens of a key. A plural name such as "windows" is left as it is."""
        if self._is_name(key):
            return (key,)
        return sum(map(self._tokens, key.split(" ")), ())

    def forms(self, key: str) -> list[tuple[str, ...]]:
        """Each sequence of tokens in which a text may have this key.

        A plural keeps its "s" where it is read as a name, so there is one more sequence for each.
        """
        tokens, written = self.tokens(key), TOKEN.findall(_POSSESSIVE.sub("", key))
        if len(written) != len(tokens):
            return [tokens]
        plurals = [n for n, word in enumerate(written) if self._is_name(word)]
        return [tokens, *((*tokens[:n], written[n], *tokens[n + 1 :]) for n in plurals)]

    def signature(self, key: str) -> str:
        """A string that is equal for "pre trained" and "pretrained", but not for 3.10 and 31.0."""
        return key if self._is_name(key) else "".join(map(self._word_signature, key.split(" ")))

    def acronym_signature(self, acronym: str) -> str:
        """The signature of an acronym as a text writes it, such as "LLMs"."""
        return self.signature(self.lexicon.analyser.acronym_key(acronym))

    def signatures(self, keys: Sequence[str]) -> list[str]:
        """The signature of each key. This is several times as fast as one call for each."""
        words = f" {_KEY_SEPARATOR} ".join(keys).split(" ")
        joined = "".join(map(self._word_signature, words)).split(_KEY_SEPARATOR)
        if len(joined) > len(keys):  # A key holds the separator: it is that of a blank line.
            return list(map(self.signature, keys))
        return [
            key if key[-1:] == "s" and self._is_name(key) else signature
            for key, signature in zip(keys, joined, strict=True)
        ]

    def _tokens_of_word(self, word: str) -> tuple[str, ...]:
        if word.isalpha():
            return (plain_token(word, self.lexicon),)
        return tuple(plain_token(t, self.lexicon) for t in TOKEN.findall(_POSSESSIVE.sub("", word)))

    def _signature_of_word(self, word: str) -> str:
        if word.isalpha():
            return plain_token(word, self.lexicon)
        if word == _KEY_SEPARATOR:
            return word
        return _NOT_BETWEEN_DIGITS.sub("", " ".join(self._tokens_of_word(word)))


def token_hash(text: str) -> int:
    return xxhash.xxh3_64_intdigest(text.encode(errors="replace"))
