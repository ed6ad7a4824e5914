"""The singulars of French, Spanish, Portuguese and Italian."""

from collections.abc import Sequence
from typing import Any

from scripts.multilingual.inflection.entries import Entries, Entry, is_own_noun, usual
from scripts.multilingual.sources import Sentence, frequency
from ucphrase_index._analysis.endings import Inflected
from ucphrase_index._analysis.folding import fold_lightly
from ucphrase_index._training.phrases.language import dictionary

_LONG = 7  # Letters. A shorter word that no dictionary has is likely to be a name.
_PLURALS = {
    "fr": (("s", ""), ("x", ""), ("aux", "al"), ("aux", "ail")),
    "es": (
        *(("s", ""), ("es", ""), ("ces", "z"), ("ones", "ón"), ("anes", "án"), ("eses", "és")),
        *(("enes", "én"), ("ines", "ín"), ("ágenes", "agen"), ("ígenes", "igen")),
    ),
    "pt": (
        *(("s", ""), ("es", ""), ("ões", "ão"), ("ães", "ão"), ("ns", "m"), ("ais", "al")),
        *(("éis", "el"), ("eis", "el"), ("eis", "il"), ("óis", "ol"), ("is", "il"), ("eses", "ês")),
    ),
    "it": (
        *(("i", "o"), ("i", "e"), ("i", "a"), ("i", "io"), ("ii", "io"), ("e", "a"), ("e", "ia")),
        *(("hi", "o"), ("he", "a"), ("uomini", "uomo")),
    ),
}


def romance(language: str, common: Sequence[str], sentences: Sequence[Sentence]) -> Entries:
    """Only the number goes, so that an adjective keeps its gender."""
    lemmas, is_italian = dictionary(language), language == "it"

    def read(token: Any) -> tuple[str, str | None] | None:
        if token.tag not in ("NOUN", "ADJ"):
            return ("name", None) if token.tag == "PROPN" else None
        number = "plural" if "Number=Plur" in token.features else "singular"
        return number, fold_lightly(token.lemma) if token.tag == "NOUN" else None

    attested, found = usual(sentences, read), {}
    for word in dict.fromkeys((*common, *attested)):
        (use, lemma), known = attested.get(word, (None, None)), lemmas.get(word)
        own = frequency(word, language)
        options = [word[: -len(a)] + b for a, b in _PLURALS[language] if word.endswith(a)]
        is_new = not (known or use or word.title() in lemmas)  # Then only its frequency tells.
        options = [
            o for o in options if len(o) > 2 and (o in lemmas or (is_new and len(word) > _LONG))
        ]
        if is_italian:  # Its singulars end as plurals do, so the dictionary must agree.
            kin = [o for o in options if is_new or (known != word and known in (o, lemmas.get(o)))]
            options = [lemma] if lemma in options else kin or options * (use == "plural")
        # A form that is far rarer than the word is not its singular.
        least = own / (200 if use == "plural" else 5 if use == "name" else 30)
        options = [option for option in options if frequency(option, language) >= least]
        if options and all(is_own_noun(word, option, language) for option in options):
            options = []
        is_loan = use != "plural" and frequency(word, "en") > own
        if is_italian and 3 * frequency(word, "en") > own:  # "File" is commoner than "fila".
            is_loan |= all(frequency(option, language) < own for option in options)
        if options and use != "singular" and lemma != word and not is_loan:
            singular = max(
                options,
                key=lambda o: (o == lemma, is_italian and o == known, frequency(o, language)),
            )
            found[word] = Entry(Inflected("", (singular, "")))
        elif known or use or word.title() in lemmas:
            found[word] = Entry()
    return found
