"""Brings a term's spellings together: hyphens, plurals, and British and American endings."""

import re
from collections.abc import Sequence

import regex
import xxhash

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._base.memo import Memo

# A token is what a search engine would index: "BERT-based" has two.
TOKEN = regex.compile(r"[\p{L}\p{N}\p{M}_]++(?:\+\+?|#|(?<=\d)[-\u2212](?!\S))?")
_REMEMBERED = 40_000
_BETWEEN_KEYS = "\n"  # No phrase's key holds it.
_POSSESSIVE = re.compile(r"'s\b")
_NOT_BETWEEN_DIGITS = re.compile(r"(?<!\d) | (?!\d)")
_MAYBE_BRITISH = re.compile("our|[iy]s[aei]|re$|ll[eio]|[ao]e|ogue|nce$|mme$|lph")  # Saves time.
# Each group is named after the American spelling that takes its place.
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
    """The one form that stands for all spellings of a token."""
    word = lexicon.singular(folded)
    if lexicon.language == "en" and len(word) > 4 and _MAYBE_BRITISH.search(word):
        return _BRITISH.sub(lambda match: match.lastgroup or "", word)
    return word


class Spellings:
    """Reads keys as plain tokens, and remembers the words that it has read."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._is_name = lexicon.analyser.is_plural_name
        self._tokens = Memo(self._tokens_of_word, _REMEMBERED).__getitem__
        self._closed = Memo(self._closed_word, _REMEMBERED).__getitem__

    def tokens(self, key: str) -> tuple[str, ...]:
        if self._is_name(key):
            return (key,)
        return sum(map(self._tokens, key.split(" ")), ())

    def forms(self, key: str) -> list[tuple[str, ...]]:
        """The rows of tokens that spell a key. In a name, a word's token is not its singular."""
        tokens, written = self.tokens(key), TOKEN.findall(_POSSESSIVE.sub("", key))
        if len(written) != len(tokens):
            return [tokens]
        plurals = [n for n, word in enumerate(written) if self._is_name(word)]
        return [tokens, *((*tokens[:n], written[n], *tokens[n + 1 :]) for n in plurals)]

    def signature(self, key: str) -> str:
        """The same for "pre trained" and "pretrained", but not for 3.10 and 31.0."""
        return key if self._is_name(key) else "".join(map(self._closed, key.split(" ")))

    def acronym_signature(self, acronym: str) -> str:
        """Of an acronym as a text writes it, such as "LLMs"."""
        return self.signature(self.lexicon.analyser.acronym_key(acronym))

    def signatures(self, keys: Sequence[str]) -> list[str]:
        """Of many keys at once, which is several times as fast."""
        words = f" {_BETWEEN_KEYS} ".join(keys).split(" ")
        closed = "".join(map(self._closed, words)).split(_BETWEEN_KEYS)
        if len(closed) > len(keys):  # One of them is a blank line.
            return list(map(self.signature, keys))
        return [
            key if key[-1:] == "s" and self._is_name(key) else own
            for key, own in zip(keys, closed, strict=True)
        ]

    def _tokens_of_word(self, word: str) -> tuple[str, ...]:
        if word.isalpha():
            return (plain_token(word, self.lexicon),)
        return tuple(plain_token(t, self.lexicon) for t in TOKEN.findall(_POSSESSIVE.sub("", word)))

    def _closed_word(self, word: str) -> str:
        if word.isalpha():
            return plain_token(word, self.lexicon)
        if word == _BETWEEN_KEYS:
            return word
        return _NOT_BETWEEN_DIGITS.sub("", " ".join(self._tokens_of_word(word)))


def token_hash(text: str) -> int:
    return xxhash.xxh3_64_intdigest(text.encode(errors="replace"))
