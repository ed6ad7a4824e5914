"""Puts a noun phrase into its dictionary form, with the adjectives that agree with its head.

A phrase that the inflection tables cannot explain is left as written, so its words still agree.
"""

import re
from collections.abc import Callable, Container, Mapping, Sequence

from ucphrase_index._analysis.endings import Inflected, inflect
from ucphrase_index._base.memo import Memo

# In the inflection tables, a noun's `kind` is its gender (m, f or n), "p" if it has only a plural,
# "M" or "F" for a person's name, `NAME` for any other name, or empty if that is unknown. Its
# `forms` are the nominative singular and, if the word is plural, the nominative plural.
NAME = "x"
_ADJECTIVE_FORMS = "mfnp"  # The order of an adjective's forms: the three genders, then the plural.
_HEAD_LAST_LANGUAGES = ("de", "nl")  # The head noun is the last word of its phrase.
_ADJECTIVE_LAST_LANGUAGES = ("pl",)  # An adjective may follow its noun.
_CACHE_SIZE = 30_000  # Words whose inflections are kept in memory.
# Russian and Polish adjective endings that are never feminine.
_NOT_FEMININE = ("ого", "его", "ому", "ему", "ego", "emu")
_ONLY_FEMININE = ("ая", "ую", "ą", "ej")  # Adjective endings that are always feminine.
# For each gender of noun, the endings that its adjectives cannot have.
_IMPOSSIBLE_ENDINGS = {"f": _NOT_FEMININE, "m": _ONLY_FEMININE, "n": _ONLY_FEMININE}
# A Russian surname of the usual type, such as Ivanov, with a case ending.
_DECLINED_SURNAME = re.compile("(.{2,}(?:ов|ев|ин))(?:[ауе]|ым|ой)")

Lookup = Callable[[str], Inflected | None]


class Agreement:
    """Looks up one language's nouns and adjectives, and inflects them together."""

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
                # A word is not read as a noun if its dictionary form would be a stop word.
                # Otherwise the name "Kim" would become the Polish word for "who".
                is_stop = found and endings is nouns and found.forms[0] in stop_words
                return None if is_stop else found

            return Memo(read, _CACHE_SIZE).__getitem__

        self._language, self._stop_words = language, stop_words
        self.noun, self.adjective = lookup(nouns), lookup(adjectives)

    def lemma(self, word: str) -> str:
        """The dictionary form of a word, or the word itself if the tables do not have it."""
        found = self.adjective(word) or self.noun(word)
        return found.forms[0] if found else word

    def dictionary_form(self, words: Sequence[str], keeps_number: bool) -> list[str]:
        """The phrase in the nominative, and in the singular unless `keeps_number` is set."""
        result, head = list(words), self._head(words)
        if not (noun := self.noun(words[head])):
            return result
        agreeing = [n for n in range(head) if self.adjective(words[n])]
        if noun.kind in ("M", "F") and not agreeing:
            return self._person(result, head, noun)
        following = self._following(words, head)
        if following is None or ((agreeing or following) and noun.kind in ("", NAME)):
            return result
        adjectives = {
            n: found.forms for n in agreeing + following if (found := self.adjective(words[n]))
        }
        if any(
            words[n].endswith(_IMPOSSIBLE_ENDINGS.get(noun.kind.lower(), ())) for n in adjectives
        ):
            return result
        # Leave a phrase like "Historia Polski" alone. Its last word looks like a masculine
        # adjective, but is a noun in the genitive.
        if words[head] == noun.forms[0] and any(
            self.noun(words[n]) and words[n] in adjectives[n] for n in following
        ):
            return result
        is_plural_only = (words[n] == forms[3] not in forms[:3] for n, forms in adjectives.items())
        if keeps_number and any(is_plural_only):
            return result  # An adjective is plural, though the noun's form does not show it.
        is_plural = keeps_number and bool(noun.forms[1])
        result[head] = noun.forms[is_plural]
        for place, forms in adjectives.items():
            result[place] = forms[_ADJECTIVE_FORMS.index("p" if is_plural else noun.kind.lower())]
        return result if all(result) else list(words)

    def _head(self, words: Sequence[str]) -> int:
        """The position of the phrase's head noun, which comes before any stop word."""
        size = next((n for n, word in enumerate(words) if n and word in self._stop_words), None)
        size, head = size or len(words), 0
        while head < size - 1 and self.adjective(words[head]):
            head += 1
        if self._language in _HEAD_LAST_LANGUAGES and not any(
            map(self.adjective, words[head + 1 : size])
        ):
            return size - 1
        # A Polish word that can be a noun or an adjective is the noun if only adjectives follow it.
        may_follow = self._language in _ADJECTIVE_LAST_LANGUAGES and self.adjective(words[head])
        if may_follow or not self.noun(words[head]):
            return next((n for n in range(head) if self.noun(words[n])), head)
        return head

    def _following(self, words: Sequence[str], head: int) -> list[int] | None:
        """The positions of the adjectives after the head, or None if they may be a later noun's."""
        after = head + 1
        while self._language in _ADJECTIVE_LAST_LANGUAGES and after < len(words):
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
        """A surname in the nominative, or an empty string if its form is in doubt.

        A woman's surname that looks like a man's is not declined, so it is returned unchanged.
        """
        if usual := _DECLINED_SURNAME.fullmatch(word):
            return usual[1] + "а" * (gender == "f")
        if adjective := self.adjective(word):
            return adjective.forms[_ADJECTIVE_FORMS.index(gender)]
        if not (noun := self.noun(word)) or (noun.forms[0] == word and word[-1] not in "aа"):
            return word
        if gender == "f":
            return noun.forms[0] if noun.kind.lower() == "f" else word
        return noun.forms[0] if noun.forms[0] != word else ""


def recased(written: str, form: str) -> str:
    """Give `form` the capitals of `written`, which is another form of the same word."""
    if written.isupper() and len(written) > 1:
        return form.upper()
    same = 0
    while same < min(len(written), len(form)) and written[same].lower() == form[same]:
        same += 1
    return written[:same] + form[same:]
