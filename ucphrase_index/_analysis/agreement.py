"""Puts a noun phrase into its dictionary form, with the adjectives that agree with its head.

A phrase that the tables cannot account for is left as it is written, so that its words agree.
"""

import re
from collections.abc import Callable, Container, Mapping, Sequence

from ucphrase_index._analysis.endings import Inflected, inflect
from ucphrase_index._base.memo import Memo

# A noun's kind is its gender, `p` if it has only a plural, or empty if that is unknown. A person's
# name has its gender in capitals. Its forms are the singular and, if it is plural, the plural.
COLUMNS = "mfnp"  # An adjective's forms.
NAME = "x"  # The kind of any other name.
_HEAD_LAST, _ADJECTIVES_FOLLOW = ("de", "nl"), ("pl",)
_REMEMBERED = 30_000
# A Slavic adjective with one of these endings cannot belong to a noun of that gender.
_NOT_FEMININE, _ONLY_FEMININE = ("ого", "его", "ому", "ему", "ego", "emu"), ("ая", "ую", "ą", "ej")
_CLASHING = {"f": _NOT_FEMININE, "m": _ONLY_FEMININE, "n": _ONLY_FEMININE}
_SURNAME = re.compile("(.{2,}(?:ов|ев|ин))(?:[ауе]|ым|ой)")  # The usual Russian one, declined.

Lookup = Callable[[str], Inflected | None]


class Agreement:
    def __init__(
        self,
        language: str,
        nouns: Mapping[str, str],
        adjectives: Mapping[str, str],
        stop_words: Container[str],
    ) -> None:
        def lookup(endings: Mapping[str, str]) -> Lookup:
            def read(word: str) -> Inflected | None:
                found = None if word in stop_words else inflect(word, endings)
                # The Polish "kim" is a form of "who", but a name where it is no stop word.
                is_stop = found and endings is nouns and found.forms[0] in stop_words
                return None if is_stop else found

            return Memo(read, _REMEMBERED).__getitem__

        self._language, self._stop_words = language, stop_words
        self.noun, self.adjective = lookup(nouns), lookup(adjectives)

    def lemma(self, word: str) -> str:
        """The one form that stands for all of a word's."""
        found = self.adjective(word) or self.noun(word)
        return found.forms[0] if found else word

    def dictionary_form(self, words: Sequence[str], keeps_number: bool) -> list[str]:
        """In the nominative, and in the singular unless it `keeps_number`."""
        cited, head = list(words), self._head(words)
        if not (noun := self.noun(words[head])):
            return cited
        agreeing = [n for n in range(head) if self.adjective(words[n])]
        if noun.kind in ("M", "F") and not agreeing:
            return self._person(cited, head, noun)
        following = self._following(words, head)
        if following is None or ((agreeing or following) and noun.kind in ("", NAME)):
            return cited
        adjectives = {
            n: own.forms for n in agreeing + following if (own := self.adjective(words[n]))
        }
        if any(words[n].endswith(_CLASHING.get(noun.kind.lower(), ())) for n in adjectives):
            return cited
        # In "Historia Polski" the last word is a noun, though it could be a man's adjective.
        if words[head] == noun.forms[0] and any(
            self.noun(words[n]) and words[n] in adjectives[n] for n in following
        ):
            return cited
        if keeps_number and any(words[n] == own[3] not in own[:3] for n, own in adjectives.items()):
            return cited  # The adjective shows a plural that the noun alone does not.
        is_plural = keeps_number and bool(noun.forms[1])
        cited[head] = noun.forms[is_plural]
        for place, forms in adjectives.items():
            cited[place] = forms[COLUMNS.index("p" if is_plural else noun.kind.lower())]
        return cited if all(cited) else list(words)

    def _head(self, words: Sequence[str]) -> int:
        size = next((n for n, word in enumerate(words) if n and word in self._stop_words), None)
        size, head = size or len(words), 0
        while head < size - 1 and self.adjective(words[head]):
            head += 1
        if self._language in _HEAD_LAST and not any(map(self.adjective, words[head + 1 : size])):
            return size - 1
        # In Polish a word that may be either is the noun, if only adjectives follow it.
        may_follow = self._language in _ADJECTIVES_FOLLOW and self.adjective(words[head])
        if may_follow or not self.noun(words[head]):
            return next((n for n in range(head) if self.noun(words[n])), head)
        return head

    def _following(self, words: Sequence[str], head: int) -> list[int] | None:
        """The adjectives after the head. None if they may belong to a later noun instead."""
        after = head + 1
        while self._language in _ADJECTIVES_FOLLOW and after < len(words):
            if not self.adjective(words[after]):
                is_clear = after == head + 1 or words[after] in self._stop_words
                return list(range(head + 1, after)) if is_clear else None
            after += 1
        return list(range(head + 1, after))

    def _person(self, words: list[str], head: int, first: Inflected) -> list[str]:
        """All of a person's names are put into the nominative, or none of them is."""
        if words[head] == first.forms[0]:
            return words
        gender = first.kind.lower()
        others = [self._surname(word, gender) for word in words[head + 1 :]]
        return [*words[:head], first.forms[0], *others] if all(others) else words

    def _surname(self, word: str, gender: str) -> str:
        """Empty if its form is in doubt. A woman's that looks like a man's is not declined."""
        if usual := _SURNAME.fullmatch(word):
            return usual[1] + "а" * (gender == "f")
        if adjective := self.adjective(word):
            return adjective.forms[COLUMNS.index(gender)]
        if not (noun := self.noun(word)) or (noun.forms[0] == word and word[-1] not in "aа"):
            return word
        if gender == "f":
            return noun.forms[0] if noun.kind.lower() == "f" else word
        return noun.forms[0] if noun.forms[0] != word else ""


def recased(written: str, cited: str) -> str:
    """`cited`, with the capitals of the word as it was written."""
    if written.isupper() and len(written) > 1:
        return cited.upper()
    same = 0
    while same < min(len(written), len(cited)) and written[same].lower() == cited[same]:
        same += 1
    return written[:same] + cited[same:]
