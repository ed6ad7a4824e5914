"""An enriched index as its readers see it: where its enrichments are, its dates and its keys."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ucphrase_index._base import jsonio
from ucphrase_index._base.dates import real_dates
from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.languages import NAMES
from ucphrase_index._base.options.enriching import DEFAULT_TARGET
from ucphrase_index._base.wording import run_enrich
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.settings import (
    ORIGIN,
    Settings,
    default_vocabulary,
    read_settings,
    state_key,
)
from ucphrase_index._catalog.target import facet_problem
from ucphrase_index._phrases.type_names import type_slug
from ucphrase_index._stores.base import (
    Dates,
    IndexInfo,
    Selection,
    Store,
    is_mapped,
    mapped_types,
)
from ucphrase_index._stores.bookkeeping import indexed_as

if TYPE_CHECKING:
    from ucphrase_index._analysis.lexicon import Lexicon
    from ucphrase_index._analysis.words import Splitter
    from ucphrase_index._catalog.key_lookup import KeyLookup


@dataclass(frozen=True)
class Collection:
    store: Store
    index: str
    settings: Settings | None
    indices: Sequence[IndexInfo]  # The indices with the enrichments, such as a side index.
    selection: Selection
    date_field: str | None

    @classmethod
    def open(cls, store: Store, index: str, date_field: str | None = None) -> "Collection":
        indices, settings = preflight.find_indices(store, index), read_settings(store, index)
        name, remembered = index, settings.date_field if settings else None
        if settings and settings.dest:
            name, indices = settings.dest, preflight.find_indices(store, settings.dest)
            date_field = f"{ORIGIN}.date" if remembered else None
        elif date_field:
            date_field = preflight.date_field(store, index, indices, date_field)
        else:
            date_field = remembered or _default_date_field(indices)
        return cls(store, index, settings, indices, preflight.select(name, indices), date_field)

    @property
    def target(self) -> str:
        return self.settings.target if self.settings else DEFAULT_TARGET

    @property
    def vocabulary(self) -> str:
        return (
            self.settings.vocabulary(self.index)
            if self.settings
            else default_vocabulary(self.index)
        )

    @property
    def fields(self) -> tuple[str, ...]:
        return self.settings.fields if self.settings else self.text_fields

    @cached_property
    def dates(self) -> Dates:
        if not self.date_field:
            raise self.no_dates()
        dates = self.store.counts.dates(self.selection, self.indices, self.date_field)
        start, end = real_dates()
        return replace(dates, start=start, end=end)

    def dated(self, selection: Selection | None = None, until: str = "") -> Selection:
        """Selects the documents that trends count: the enriched ones with a plausible date.

        `until` extends the range of plausible dates into the future.
        """
        dates = replace(self.dates, end=max(self.dates.end or "", until))
        scope = self.settings.scope if self.settings and not self.settings.dest else None
        return replace(selection or self.selection, dates=dates, enriched=self.target, scope=scope)

    def require_facets(self) -> None:
        for info in self.indices:
            if (self.settings or is_mapped(info, self.target)) and (
                problem := facet_problem(info, self.target, self.types)
            ):
                raise StoreError(problem)

    def require_enriched(self) -> None:
        self.require_facets()
        if not self._is_enriched:
            if not self.settings and not self.store.count(self.selection):
                load = f'`Index("{self.index}").load(FILE)`'
                raise StoreError(f"'{self.index}' has no documents yet. Run {load}.")
            first = "" if self.settings else "fields=FIELD, date_field=FIELD"
            raise StoreError(f"'{self.index}' is not enriched yet. {run_enrich(self.index, first)}")

    @cached_property
    def _is_enriched(self) -> bool:
        return bool(self.store.count(replace(self.selection, enriched=self.target)))

    def no_dates(self) -> StoreError:
        return StoreError(
            f"'{self.index}' has no "
            f"dates{f' in {self.date_field!r}' if self.date_field else ' that are known'}. "
            f"Name the field that holds them. {run_enrich(self.index, 'date_field=FIELD')}"
        )

    @cached_property
    def text_fields(self) -> tuple[str, ...]:
        """Every field that can be searched by word, whether or not it is tagged."""
        texts = {
            path
            for info in self.indices
            for path, kind in info.fields.items()
            if kind.endswith("text") and path.partition(".")[0] != self.target
        }
        return tuple(sorted(texts))

    def matching(self, query: str | None, with_operators: bool = False) -> Selection:
        """The documents that a search finds. `with_operators` allows a cluster's own syntax."""
        if not query:
            return self.selection
        from ucphrase_index._catalog import queries

        if with_operators and queries.has_cluster_syntax(self, query):
            return replace(self.selection, query=query)
        return replace(self.selection, clauses=queries.clauses_of(self, query))

    def entries(self, phrases: Sequence[str]) -> dict[str, dict[str, Any]]:
        return {entry["phrase"]: entry for entry in self.store.tables.get(self.vocabulary, phrases)}

    def broader(self, topics: Sequence[str]) -> dict[str, str]:
        """The parent of each of `topics` that has one."""
        entries = self.entries(topics) if self.has_areas else {}
        return {key: entry["broader"] for key, entry in entries.items() if entry.get("broader")}

    def labels(
        self, phrases: Sequence[str], spellings: Mapping[str, str] | None = None
    ) -> dict[str, str]:
        """A phrase that is too rare for the vocabulary gets its spelling, or else its key."""
        found = {key: entry["label"] for key, entry in self.entries(phrases).items()}
        known = {**(spellings or {}), **(self.settings.labels if self.settings else {}), **found}
        return {phrase: known.get(phrase, phrase) for phrase in phrases}

    @property
    def types(self) -> dict[str, str]:
        """Each type's name, by its slug. Documents may have come typed from `tag`."""
        if self.settings:
            return self.settings.type_slugs
        return {slug: slug for slug in sorted(mapped_types(self.indices, self.target))}

    def slug_of(self, name: str) -> str:
        if not self.types:
            raise UsageError(f"'{self.index}' has no types. {run_enrich(self.index, 'types=DIR')}")
        if (slug := type_slug(name.strip())) not in self.types:
            raise UsageError(
                f"'{self.index}' has no type '{name}'. Use one of {', '.join(self.types.values())}."
            )
        return slug

    def typed(self, filters: Sequence[str]) -> tuple[tuple[str, str | None], ...]:
        """Parses each TYPE=PHRASE filter into a slug and a key. A TYPE alone has no key."""
        pairs = []
        for given in filters:
            named = [name for name in self.types.values() if f"{given}=".startswith(f"{name}=")]
            name = max(named, key=len, default=given.partition("=")[0])  # A name may hold "=".
            phrase = given[len(name) + 1 :]
            slug = self.slug_of(name)
            pairs.append((slug, self.keys([phrase], slug)[0] if phrase else None))
        return tuple(dict.fromkeys(pairs))

    def path(self, slug: str | None = None) -> str:
        """Returns the field that lists all phrases, or the phrases of the type `slug`."""
        return f"{self.target}.types.{slug}" if slug else f"{self.target}.phrases"

    def keys(self, phrases: Sequence[str], slug: str | None = None) -> tuple[str, ...]:
        """Returns each phrase's key. A phrase that is already a key in the index is unchanged."""
        if not phrases:
            return ()
        options = [
            dict.fromkeys((phrase, *self._keys_of(phrase), self.splitter.readings(phrase)[-1]))
            for phrase in phrases
        ]
        all_candidates = list(dict.fromkeys(key for candidates in options for key in candidates))
        known = self.store.counts.of(self.selection, self.path(slug), all_candidates)
        # "Rolling Stones" is taken for a name only if the index has that, and not the singular.
        return tuple(
            next((key for key in candidates if key in known), self.key(phrase))
            for phrase, candidates in zip(phrases, options, strict=True)
        )

    def key(self, phrase: str) -> str:
        """Returns a phrase's key, by the index's models, its curation and its terms' variants."""
        return self._keys_of(phrase)[0]

    def _keys_of(self, phrase: str) -> list[str]:
        """Returns the phrase's key in each of the index's languages.

        The languages in which the phrase is a term come first, and then the likeliest of the rest.
        """
        from ucphrase_index._analysis.common_words import discounts
        from ucphrase_index._analysis.segmenting import closed

        rules, found = self.settings.rules if self.settings else None, []
        fits = discounts(phrase) if len(self.key_lookups) > 1 else {}
        for splitter, spellings, terms, *_ in self.key_lookups:
            key = splitter.readings(phrase)[0]
            if rules:
                labelled = (name for name, label in rules["labels"].items() if label == phrase)
                key = str(next(labelled, rules["merge"].get(key, key)))
            number = terms.numbers([key], spellings)[0] if len(terms) else -1
            order = (0, 0.0) if number >= 0 else (1, -fits.get(splitter.lexicon.language, 0))
            found.append((order, closed(terms.keys[number] if number >= 0 else key)))
        return [key for _, key in sorted(found, key=lambda pair: pair[0])]

    @cached_property
    def key_lookups(self) -> "list[KeyLookup]":
        from ucphrase_index._catalog.key_lookup import key_lookups

        return key_lookups(self.store, self.index, self.settings)

    def counts_every_use(self, key: str) -> bool:
        """Whether `key` is a term, which `phrases` lists even where it was not tagged."""
        return any(lookup.terms.counts(key) for lookup in self.key_lookups)

    def languages(self, selection: Selection) -> list[tuple[str, int]]:
        """Returns each language's code and document count, the commonest first."""
        path = self.indexed_path("language")
        if not any(path in info.fields for info in self.indices):
            return []
        counts = self.store.counts.frequent(selection, path, 1)
        return sorted(counts.items(), key=lambda item: (-item[1], item[0]))

    def in_language(self, code: str) -> tuple[str, str]:
        """Checks a language code, and returns the field and value to give to `filtered`."""
        if self.settings and not self.settings.language:
            raise UsageError(
                f"'{self.index}' has no languages. Run `Index(\"{self.index}\").enrich()`."
            )
        code = code.strip().lower()
        if code not in NAMES and code not in (known := dict(self.languages(self.selection))):
            raise UsageError(f"Give `language` one of {', '.join(known or NAMES)}; not '{code}'.")
        return "language", code

    @property
    def has_topics(self) -> bool:
        return bool(self.settings and self.settings.has_topics)

    @property
    def has_areas(self) -> bool:
        return bool(self.settings and self.settings.has_areas)

    @cached_property
    def area_labels(self) -> dict[str, str]:
        """Each area's label, by its key. They are stored when the vocabulary is built."""
        return dict(jsonio.loads(self.store.state.read(state_key("areas", self.index)) or b"{}"))

    def area_key(self, name: str) -> str:
        """The key of the area that has `name` as its key or its label, or else `name` itself."""
        self.facet("areas")
        labelled = (k for k, label in self.area_labels.items() if label.lower() == name.lower())
        return name if name in self.area_labels else next(labelled, name.lower())

    @property
    def has_subjects(self) -> bool:
        """An index with no settings has subjects if `tag` gave them to its documents."""
        if self.settings:
            return bool(self.settings.thesaurus_id)
        return bool(self.store.count(self.filtered(self.selection, [("subjects", None)])))

    def facet(self, requested: str | None = None) -> str:
        """Returns the field to count: `requested`, or else topics if the index has any."""
        if requested == "subjects" and not self.has_subjects:
            fix = run_enrich(self.index, "thesaurus=FILE")
            raise UsageError(f"'{self.index}' has no subjects. {fix}")
        if {"topics": self.has_topics, "areas": self.has_areas}.get(requested or "") is False:
            fix = run_enrich(self.index, "" if self.settings else "fields=FIELD")
            raise UsageError(f"'{self.index}' has no {requested}. {fix}")
        return requested or self._default_facet

    @cached_property
    def _default_facet(self) -> str:
        """Keyphrases stand in for topics in an index too small to have any shared term."""
        if not self.has_topics or not self.store.state.version(state_key("terms", self.index)):
            return "keyphrases"
        if self.store.tables.size(self.vocabulary) is None:
            return "topics"
        best = next(self.store.tables.rows(self.vocabulary), {})
        return "topics" if best.get("termhood", True) else "keyphrases"

    def faceted(
        self, phrases: Sequence[str], requested: str | None = None
    ) -> list[tuple[str, str]]:
        """Returns the field to filter on and the stored value, for each of `phrases`.

        Unless a facet is `requested`, a phrase that is no topic finds the documents that use it.
        """
        if (facet := self.facet(requested)) == "subjects":
            return [(facet, heading) for heading in phrases]
        if facet == "areas":
            return [(facet, self.area_key(name)) for name in phrases]
        keys = self.keys(phrases)
        topics = keys if facet == "topics" else ()
        if topics and not requested:
            topics = tuple(self.store.counts.of(self.selection, f"{self.target}.topics", keys))
        other = "phrases" if facet == "topics" else "keyphrases"
        return [("topics" if key in topics else other, key) for key in keys]

    def filtered(self, selection: Selection, values: Iterable[tuple[str, str | None]]) -> Selection:
        """Adds a filter for each pair of an enrichment's field and its value (None for any)."""
        having = ((self.indexed_path(name), value) for name, value in values)
        return replace(selection, having=(*selection.having, *having))

    def indexed_path(self, name: str) -> str:
        """The field to query for a part of the enrichment, which on a cluster may be a copy."""
        copy = indexed_as(path := f"{self.target}.{name}")
        return copy if any(copy in info.fields for info in self.indices) else path

    def splitter_for(self, text: str) -> "Splitter":
        """Returns the splitter that can read most of `text`. The commonest language wins ties."""
        from ucphrase_index._analysis.wordtable import FOREIGN

        splitters = [lookup.splitter for lookup in self.key_lookups]
        if len(splitters) == 1 or (text.isascii() and "Latin" in splitters[0].lexicon.scripts):
            return splitters[0]
        return min(splitters, key=lambda splitter: splitter.split([text]).has(FOREIGN).sum())

    @cached_property
    def lexicons(self) -> "list[Lexicon]":
        """Those of the index's languages, except any that next to no documents are in."""
        main, *others = self.key_lookups
        return [
            lookup.splitter.lexicon
            for lookup in (main, *others)
            if lookup is main or len(lookup.terms)
        ]

    @property
    def splitter(self) -> "Splitter":
        """The splitter of the index's commonest language."""
        return self.key_lookups[0].splitter


def _default_date_field(indices: Sequence[IndexInfo]) -> str | None:
    """Only `date` is assumed. Another date field might hold the day of ingest."""
    return "date" if any("date" in info.fields for info in indices) else None
