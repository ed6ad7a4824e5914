"""Brings a term's spellings together: hyphens, plurals, and British and American endings."""

import re

import regex
import xxhash

from ucphrase_index._text.lexicon import Lexicon

# A token is what a search engine would index: "BERT-based" has two.
TOKEN = regex.compile(r"[\p{L}\p{N}\p{M}_]++(?:\+\+|#)?")
_POSSESSIVE = re.compile(r"'s\b")
_DIGITS_APART = re.compile(r"(?<!\d) | (?!\d)")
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
    if lexicon.language == "en" and len(word) > 4:
        return _BRITISH.sub(lambda match: match.lastgroup or "", word)
    return word


def tokens_of(key: str, lexicon: Lexicon) -> list[str]:
    return [plain_token(token, lexicon) for token in TOKEN.findall(_POSSESSIVE.sub("", key))]


class Signatures(dict[str, str]):
    """Each key's signature, which is the same for "pre trained" and "pretrained"."""

    _REMEMBERED = 30_000

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__()
        self._lexicon = lexicon

    def of(self, key: str) -> str:
        joined = " ".join(map(self.__getitem__, key.split(" ")))
        return joined.replace(" ", "") if key.replace(" ", "").isalpha() else _closed_up(joined)

    def __missing__(self, word: str) -> str:
        if len(self) > self._REMEMBERED:
            self.clear()
        plain = self[word] = " ".join(tokens_of(word, self._lexicon))
        return plain


def token_hash(text: str) -> int:
    """Never zero, which stands for punctuation."""
    return xxhash.xxh3_64_intdigest(text.encode(errors="replace")) or 1


def _closed_up(tokens: str) -> str:
    """Without spaces, but for those between digits: 3.10 is not 31.0."""
    return _DIGITS_APART.sub("", tokens)
