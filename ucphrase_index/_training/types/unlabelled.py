"""Reads the unlabelled text that the full type tagger labels for the fast one."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice

from ucphrase_index._analysis.fields import values_at
from ucphrase_index._base.errors import InputError
from ucphrase_index._base.options.training import TypeTrainOptions
from ucphrase_index._base.parallel import batches
from ucphrase_index._base.progress import Progress
from ucphrase_index._formats.proposing import text_fields
from ucphrase_index._formats.records import read_records

_MAX_CHARACTERS = 50_000_000
_SAMPLED_RECORDS = 200  # A file's text fields are chosen from this many of its first records.
# Up to 1,500 characters, ending with the text, a sentence or a line, or else with a word.
_PASSAGE = re.compile(r"\S(?:.{0,1499}(?:\Z|[.!?]\s|[\n\u3002])|.{0,1499}\s|.{0,1499})", re.DOTALL)


def read_unlabelled(path: str, options: TypeTrainOptions, progress: Progress) -> list[str]:
    """Returns a file's or folder's text in passages, so that a sample can draw on all documents."""
    progress.begin("Reading unlabelled text", None)
    texts = _texts(path, options.fields, options.encoding, progress)
    found = (passage for text in texts for passage in _PASSAGE.findall(text))
    passages = next(batches(found, _MAX_CHARACTERS, _MAX_CHARACTERS, len), [])
    if not passages:
        raise InputError(
            f"No text was found in {path}. Name the fields that hold it with `fields`."
        )
    if sum(map(len, passages)) >= _MAX_CHARACTERS:
        progress.note(f"Training samples the first {_MAX_CHARACTERS:,} characters of {path}.")
    return list(dict.fromkeys(passages))


def _texts(
    path: str, fields: Sequence[str], encoding: str | None, progress: Progress
) -> Iterator[str]:
    records = read_records([path], fields, encoding, progress)
    for _, of_file in groupby(records, lambda record: record.file):
        first = list(islice(of_file, _SAMPLED_RECORDS))
        names = fields or text_fields(first)
        for record in chain(first, of_file):
            values = (value for name in names for value in values_at(record.values, name))
            yield from (value for value in values if isinstance(value, str))
