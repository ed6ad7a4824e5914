"""Finds how to tag a request: by its index's stored settings and snapshot, kept up to date."""

import asyncio
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from ucphrase_index._base.errors import ModelError, UCPhraseError
from ucphrase_index._base.options.enriching import Hardware
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.resolving import M
from ucphrase_index._catalog.settings import Settings, read_settings
from ucphrase_index._catalog.thesauri import read_thesaurus
from ucphrase_index._execution.process_executor import local_executor
from ucphrase_index._execution.tagging_tasks import TaggingConfig
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._models.type_model import TypeModel
from ucphrase_index._pipeline.recipe import Recipe
from ucphrase_index._stores.base import Store
from ucphrase_index._web.service.batching import RequestBatcher
from ucphrase_index._web.service.protocol import RefusalError, TagRequest

_CACHE_SECONDS = 2.0  # How long a profile is used before the store is asked again.
_STORE_TIMEOUT_SECONDS = 0.5  # After this long, a slow store's last answer is used instead.


@dataclass(frozen=True)
class TaggingProfile:
    config: TaggingConfig
    batcher: RequestBatcher
    settings: Settings | None = None
    version: object = None  # The snapshot's version.


class Profiles:
    """Workers are shared by all the indices that have the same models, tagger and thesaurus.

    They are stopped when no index's profile and no running request refers to their batcher.
    """

    def __init__(
        self,
        store: Store,
        is_cluster: bool,
        default: tuple[Model, Recipe],
        hardware: Hardware,
        on_batch: Callable[[int], None],
        note: Callable[[str], None],
    ) -> None:
        self.store, self._is_cluster, self._hardware = store, is_cluster, hardware
        self._on_batch, self._note = on_batch, note
        self._model, self._recipe = default
        self._starting = threading.Lock()
        self._batchers = weakref.WeakValueDictionary[tuple[str | None, ...], RequestBatcher]()
        self._stoppers: list[weakref.finalize[[], RequestBatcher]] = []
        self._known: dict[str, tuple[TaggingProfile, float]] = {}
        self._loading: dict[str, asyncio.Task[TaggingProfile | None]] = {}
        self.problems: dict[str, str] = {}  # Why an index's settings or model cannot be loaded.
        self._default_batcher = self._batcher(self._recipe, lambda: self._model)
        self._default = lru_cache(64)(self._without_index)

    def close(self) -> None:
        for stop in self._stoppers:
            stop()

    async def find(self, request: TagRequest) -> TaggingProfile:
        index = request.index
        profile = await self._current(index, _CACHE_SECONDS) if index else None
        if index and profile and _mismatch(request, profile):
            profile = await self._current(index, 0)
        if profile is None:
            if index and (self._is_cluster or not request.fields):
                raise unknown_index(index)
            return self._default(tuple(dict.fromkeys(request.fields or self._recipe.fields)))
        if problem := _mismatch(request, profile):
            raise RefusalError(409, f"{problem} Run `ucphrase-index pipeline {index}` again.")
        return profile

    def _without_index(self, fields: Sequence[str]) -> TaggingProfile:
        recipe = replace(self._recipe, fields=tuple(fields))
        return TaggingProfile(TaggingConfig(recipe, None), self._default_batcher)

    async def _current(self, index: str, max_age: float) -> TaggingProfile | None:
        known, since = self._known.get(index, (None, 0.0))
        if known and time.monotonic() - since < max_age:
            return known
        if not (task := self._loading.get(index)):
            task = self._loading[index] = asyncio.create_task(self._refresh(index, known))
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        elif known and max_age:
            return known
        await asyncio.wait([task], timeout=_STORE_TIMEOUT_SECONDS if known and max_age else None)
        return task.result() if task.done() else known

    async def _refresh(self, index: str, known: TaggingProfile | None) -> TaggingProfile | None:
        try:
            profile = await asyncio.to_thread(self._load, index, known)
            self.problems.pop(index, None)
        except UCPhraseError as error:
            if self.problems.get(index) != str(error):
                self._note(str(error))
            if known or isinstance(error, ModelError):
                self.problems[index] = str(error)
            if not known or isinstance(error, ModelError):
                self._known.pop(index, None)
                raise RefusalError(
                    424 if isinstance(error, ModelError) else 503, str(error)
                ) from None
            profile = known
        finally:
            del self._loading[index]
        if profile:
            self._known[index] = profile, time.monotonic()
        else:
            self._known.pop(index, None)
        return profile

    def _load(self, index: str, known: TaggingProfile | None) -> TaggingProfile | None:
        if not (settings := read_settings(self.store, index)):
            return None
        version = snapshot.version_of(self.store, index)
        if known and (known.settings, known.version) == (settings, version):
            return known
        batcher = self._batcher(settings.recipe, lambda: self._model_of(index, settings))
        learnt = snapshot.read_snapshot(self.store, index, settings)
        return TaggingProfile(TaggingConfig(settings.recipe, learnt), batcher, settings, version)

    def _model_of(self, index: str, settings: Settings) -> Model:
        model = _find_model(
            index, self._model, Model.load, settings.model, settings.model_id, "--model"
        )
        model = replace(model, thesaurus=read_thesaurus(self.store, index, settings))
        if not settings.types:
            return replace(model, types=None)
        given, id_ = self._model.types, settings.types_id
        return replace(
            model, types=_find_model(index, given, TypeModel.load, settings.types, id_, "--types")
        )

    def _batcher(self, recipe: Recipe, model: Callable[[], Model]) -> RequestBatcher:
        key = recipe.model, recipe.tagger, recipe.types, recipe.type_tagger, recipe.thesaurus
        with self._starting:
            if (batcher := self._batchers.get(key)) is None:
                with ExitStack() as stack:
                    executor = stack.enter_context(local_executor(model(), recipe, self._hardware))
                    executor.warm_up()
                    batcher = self._batchers[key] = RequestBatcher(executor, self._on_batch)
                    stop = weakref.finalize(batcher, stack.pop_all().close)
                self._stoppers = [*(other for other in self._stoppers if other.alive), stop]
        return batcher


def _find_model(
    index: str,
    given: M | None,
    load: Callable[[str], M],
    location: str,
    id_: str | None,
    option: str,
) -> M:
    """The model that the service was given, or else the one that the settings point to."""
    with suppress(ModelError):
        if (model := given if given and given.id == id_ else load(location)).id == id_:
            return model
    raise ModelError(
        f"'{index}' is enriched with the model {id_}, which this service lacks. "
        f"Copy it to {location}, or give its folder to `serve {option}`."
    )


def unknown_index(index: str) -> RefusalError:
    return RefusalError(
        404,
        f"The index '{index}' has no stored settings. "
        f"Run `ucphrase-index enrich {index} --field FIELD`, on the store that `serve` was given.",
    )


def _mismatch(request: TagRequest, profile: TaggingProfile) -> str | None:
    settings = profile.settings
    assert settings
    if request.fields and set(request.fields) != set(settings.fields):
        return f"'{request.index}' is enriched from the fields {', '.join(settings.fields)}."
    if request.target not in (None, settings.target):
        return f"'{request.index}' keeps its enrichment in the field {settings.target}."
    return None
