"""Chooses the model and the languages from the options `model` and `language`."""

from ucphrase_index._analysis import segmenting
from ucphrase_index._analysis.detection import known_languages
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.extras import require
from ucphrase_index._base.languages import AUTO, NAMES, codes_of, name_of
from ucphrase_index._models.phrase_model import MULTILINGUAL, SHIPPED, Model, locate, shipped_for


def follows_language(location: str) -> bool:
    """Whether `location` is a current shipped model, which the language may swap for another."""
    return location == SHIPPED or location.partition("/")[0] == MULTILINGUAL


def location_for(name: str | None, language: str | None) -> str:
    """The model that was named, or else the shipped one for the first language that has one."""
    location = locate(name) if name else SHIPPED
    if not follows_language(location):
        return location
    if not (codes := codes_of(language)):
        return SHIPPED if location == MULTILINGUAL else location
    if not (found := next(filter(None, map(shipped_for, codes)), None)):
        raise UsageError(
            f"No model is shipped for '{language}'. Give `language` one of {', '.join(NAMES)}, or "
            "give `model` one that `train(language=...)` has made."
        )
    return found


def language_for(model: Model, language: str | None) -> str:
    """Validates the option `language`, and returns the value to store.

    The default is `auto` for a model in a language that has a shipped model. Any other model is
    applied to every document, so the default is that model's language.
    """
    model_language = model.lexicon.language
    if not language:
        return AUTO if model_language in NAMES else model_language
    if (codes := codes_of(language)) and model_language not in codes:
        raise UsageError(
            f"The model is for {name_of(model_language)}, and `language` is '{language}'. "
            f"Add {model_language} to it, or give `model` another."
        )
    if len(codes) != 1 and (unknown := {model_language, *codes} - known_languages()):
        raise UsageError(
            f"The language '{min(unknown)}' cannot be detected. Give `language` ISO 639-1 codes, "
            "or one language alone."
        )
    for code in set(codes) & set(segmenting.LANGUAGES):
        require("cjk", name_of(code))
    return ",".join(codes) or AUTO
