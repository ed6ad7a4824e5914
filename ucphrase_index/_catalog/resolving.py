"""Turns the options of a run into changes to the remembered settings, each a dictionary."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ucphrase_index._base.errors import ModelError
from ucphrase_index._base.options.declaring import declared, given
from ucphrase_index._base.options.enriching import EnrichOptions
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._models.choosing import follows_language, language_for, location_for
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._models.type_model import TypeModel
from ucphrase_index._pipeline.recipe import load_curation
from ucphrase_index._stores.base import IndexInfo, Store
from ucphrase_index._tagging.registry import choose_tagger

M = TypeVar("M", Model, TypeModel)


def remembered_options(options: EnrichOptions) -> dict[str, Any]:
    """Returns the given options that an index remembers. "" clears an option with no default."""
    values = given(options)
    return {
        option.name: None if value == "" and option.default is None else value
        for option in declared(options)
        if option.remembered and (value := values.get(option.name)) is not None
    }


def field_names(
    store: Store,
    index: str,
    indices: Sequence[IndexInfo],
    options: EnrichOptions,
    past: Settings | None,
) -> dict[str, Any]:
    """The text fields and the date field, as the index spells them."""
    changes: dict[str, Any] = {}
    if options.date_field:
        changes["date_field"] = preflight.date_field(store, index, indices, options.date_field)
    if options.fields:
        names = preflight.text_fields(store, index, indices, options.fields)
        if not past or set(names) != set(past.fields):  # Another order is no reason to retag.
            changes["fields"] = names
    return changes


def curation_rules(
    options: EnrichOptions, past: Settings | None, model: Model, language: str | None
) -> dict[str, Any]:
    """Returns the curation file's path and rules. A remembered file is read again if present."""
    if options.curation == "":
        return {"curation": None, "rules": None}
    if options.curation:
        path = os.path.abspath(os.path.expanduser(options.curation))
    elif past and past.curation and os.path.isfile(past.curation):
        path = past.curation
    else:
        return {}
    return {"curation": path, "rules": load_curation(path, model, language).to_json()}


def models(
    index: str, options: EnrichOptions, past: Settings | None
) -> tuple[Model, dict[str, Any]]:
    """The main model, with its type model, and the settings that name them and the languages."""
    language = options.language or (past.language if past and options.language is None else None)
    if past and not options.model and not (options.language and follows_language(past.model)):
        location = past.model
        model = _load_remembered(index, Model.load, location, past.model_id, "model")
    else:
        location = location_for(options.model, language)
        model = Model.load(location)
    types_location, types = _type_model(index, past, options.types)
    return replace(model, types=types), {
        "model": location,
        "model_id": model.id,
        "language": language_for(model, language),
        "tagger": choose_tagger(model, options.tagger or None, past.tagger if past else None),
        "types": types_location,
        "types_id": types.id if types else None,
        "type_names": types.names if types else None,
    }


def _type_model(
    index: str, past: Settings | None, name: str | None
) -> tuple[str | None, TypeModel | None]:
    """Returns the type model's location and the model. An empty `name` removes the types."""
    if name:
        location = os.path.abspath(os.path.expanduser(name))
        return location, TypeModel.load(location)
    if name is None and past and past.types:
        return past.types, _load_remembered(
            index, TypeModel.load, past.types, past.types_id, "types"
        )
    return None, None


def _load_remembered(
    index: str, load: Callable[[str], M], location: str, id_: str | None, option: str
) -> M:
    """The model at `location`, if it is still the one that the index was enriched with."""
    try:
        model = load(location)
    except ModelError as error:
        raise ModelError(
            f"'{index}' was enriched with the model {id_}, which cannot be loaded. {error}"
        ) from error
    if model.id != id_:
        raise ModelError(
            f"'{index}' was enriched with the model {id_}, but {location} now holds "
            f'{model.id}. Give `{option}="{location}"` to retag every document with it.'
        )
    return model
