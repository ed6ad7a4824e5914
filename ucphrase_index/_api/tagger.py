"""The public tagger, for text that is in no store."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, cast

from ucphrase_index._analysis.fields import Text, characters, texts_of
from ucphrase_index._api.signatures import expand_options
from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import InputError, UsageError
from ucphrase_index._base.options.declaring import ListOption, PathOption, part_of
from ucphrase_index._base.options.enriching import DeviceOptions, Hardware, RecipeOptions
from ucphrase_index._base.parallel import text_batches
from ucphrase_index._base.results import Enrichment
from ucphrase_index._execution.process_executor import local_executor
from ucphrase_index._execution.tagging_tasks import Batch, is_one_huge_document
from ucphrase_index._pipeline.enricher import too_many_spans
from ucphrase_index._pipeline.recipe import recipe_for
from ucphrase_index._pipeline.router import Router


@dataclass
class _TaggerArguments(DeviceOptions, RecipeOptions):
    model: PathOption[str | None] = RecipeOptions.model  # Here it may be given by position.
    _: dataclasses.KW_ONLY
    fields: ListOption = ListOption("text", RecipeOptions.fields.help)


class Tagger:
    """Enriches strings or records in this process, ranking with the model's own statistics."""

    @expand_options
    def __init__(self, options: _TaggerArguments) -> None:
        """Load a model. With no arguments, each language gets its shipped one."""
        device = part_of(options, DeviceOptions, device=options.devices[0])
        self._router = Router(*recipe_for(options), device)

    def tag(self, document: str | Mapping[str, Any]) -> Enrichment:
        """Enrich one document.

        Args:
            document: A record, or a string, which is taken for the value of the first field.
        """
        return next(self.tag_many([document]))

    def tag_many(self, documents: Iterable[str | Mapping[str, Any]]) -> Iterator[Enrichment]:
        """The same results as `tag`, in order, and much faster.

        A document that is past a limit raises `InputError`, after the results before it.

        Args:
            documents: Strings or records, which are read as they are needed.
        """
        if isinstance(documents, str | Mapping):
            raise UsageError("tag_many takes a list of documents. Use tag for one.")
        for batch in text_batches(map(self._texts, documents), characters):
            enrich = self._enrich_apart if is_one_huge_document(batch) else self._router.enrich
            for enrichment in enrich(batch):
                if problem := too_many_spans(enrichment):
                    raise _refusal(problem)
                yield cast("Enrichment", enrichment)

    def _enrich_apart(self, batch: Batch) -> list[dict[str, Any]]:
        """In a worker process, so that running out of memory does not end the caller's."""
        main = self._router.main
        hardware = part_of(main.device, Hardware, workers=1)
        with local_executor(main.model, main.recipe, hardware) as workers:
            [result] = workers.enrich(batch).result()
        if result.problem:
            raise _refusal(result.problem)
        return [jsonio.loads(result.data)]

    def _texts(self, document: str | Mapping[str, Any]) -> list[Text]:
        if not isinstance(document, str | Mapping):
            raise UsageError(f"A document is a string or a mapping, not {type(document).__name__}.")
        fields = self._router.recipe.fields
        source = {fields[0]: document} if isinstance(document, str) else document
        try:
            return texts_of(source, fields)
        except InputError as error:
            raise _refusal(str(error)) from None


def _refusal(problem: str) -> InputError:
    return InputError(f"A document cannot be tagged: {problem}.")
