"""The public tagger, for text that is in no store."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.parallel import text_batches
from ucphrase_index._base.results import Enrichment
from ucphrase_index._engine.enricher import Enricher, recipe_for
from ucphrase_index._taggers.registry import Hardware
from ucphrase_index._text.fields import Text, characters, texts_of


class Tagger:
    """Enriches strings or records in this process, ranking with the model's own statistics."""

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        fields: str | Sequence[str] = "text",
        tagger: str | None = None,
        ranker: str = "weighted",
        top_k: int = 10,
        curation: str | os.PathLike[str] | None = None,
        types: str | os.PathLike[str] | None = None,
        device: str = "auto",
        precision: str = "auto",
        encoder: str | None = None,
    ) -> None:
        loaded, recipe = recipe_for(
            model,
            tagger,
            [fields] if isinstance(fields, str) else fields,
            ranker,
            top_k,
            curation,
            types,
        )
        self._enricher = Enricher(loaded, recipe, Hardware(device, precision, encoder=encoder))

    def tag(self, document: str | Mapping[str, Any]) -> Enrichment:
        """A string is taken for the value of the first field."""
        return next(self.tag_many([document]))

    def tag_many(self, documents: Iterable[str | Mapping[str, Any]]) -> Iterator[Enrichment]:
        """The same results as `tag`, in order, and much faster."""
        if isinstance(documents, str | Mapping):
            raise UsageError("tag_many takes a list of documents. Use tag for one.")
        texts = map(self._texts, documents)
        for batch in text_batches(texts, characters):
            yield from cast("list[Enrichment]", self._enricher.enrich(batch))

    def _texts(self, document: str | Mapping[str, Any]) -> list[Text]:
        if not isinstance(document, str | Mapping):
            raise UsageError(f"A document is a string or a mapping, not {type(document).__name__}.")
        fields = self._enricher.recipe.fields
        return texts_of({fields[0]: document} if isinstance(document, str) else document, fields)
