"""Tags records that are in no store."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ucphrase_index._analysis.fields import Text, characters, texts_of
from ucphrase_index._base import jsonio, splice
from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import InputError
from ucphrase_index._base.parallel import in_order, text_batches
from ucphrase_index._base.results import Summary
from ucphrase_index._execution.executor import Executor
from ucphrase_index._formats.source import Record
from ucphrase_index._stores.base import Ref, target_conflict

_MAX_PROBED_RECORDS = 2000  # Records that are searched for a field before it is called missing.


class _RecordTexts(NamedTuple):
    record: Record
    texts: list[Text]
    problem: str | None = None


def tag_records(
    records: Iterator[Record],
    fields: Sequence[str],
    target: str,
    executor: Executor,
    control: Control,
    summary: Summary,
) -> Iterator[bytes]:
    """A JSON line for each record, in order. A record that cannot be tagged is left as it is."""
    entries = control.paced(_entries(_checked(records, fields, control), fields), None, len)
    groups = text_batches(entries, lambda entry: characters(entry.texts))
    for group, results in in_order(
        lambda g: executor.enrich([entry.texts for entry in g]), groups, executor.queue_depth
    ):
        for (record, _, problem), result in zip(group, results, strict=True):
            if problem := target_conflict(record.values, target) or problem or result.problem:
                place = Ref(record.file, f"{record.unit} {record.line}")
                control.fail(summary, place.failure(problem))
                yield _with_id(record) + b"\n"
                continue
            result.count_in(summary)
            put = splice.with_member if target in record.values else splice.with_new_member
            yield put(_with_id(record), target, result.data) + b"\n"
        summary.documents += len(group)
        control.progress.advance(len(group))


def _with_id(record: Record) -> bytes:
    """The record as JSON, with `id` added if the file had it apart, as a search hit does."""
    if record.id is None or "id" in record.values:
        return record.to_json()
    return splice.with_new_member(record.to_json(), "id", jsonio.dumps(record.id))


def _entries(records: Iterable[Record], fields: Sequence[str]) -> Iterator[_RecordTexts]:
    for record in records:
        try:
            yield _RecordTexts(record, texts_of(record.values, fields))
        except InputError as error:
            yield _RecordTexts(record, [], str(error))


def _checked(
    records: Iterator[Record], fields: Sequence[str], control: Control
) -> Iterator[Record]:
    """Returns `records`, after checking on the first of them that no field is misspelt."""
    first, missing = [], list(fields)
    for record in islice(records, _MAX_PROBED_RECORDS):
        first.append(record)
        if not (missing := [field for field in missing if not _has(record.values, field)]):
            break
    if missing and (names := sorted({name for record in first for name in record.values})):
        close = difflib.get_close_matches(missing[0], names, 1)
        hint = f"Did you mean '{close[0]}'?" if close else f"They have: {', '.join(names[:20])}."
        scope = (
            f"None of the first {_MAX_PROBED_RECORDS:,} records"
            if len(first) == _MAX_PROBED_RECORDS
            else f"No record in {first[0].file}"
        )
        message = f"{scope} has the field '{missing[0]}'. {hint}"
        if close or len(missing) == len(fields):
            raise InputError(message)
        control.progress.note(message)
    return chain(first, records)


def _has(values: object, path: str, depth: int = 0) -> bool:
    """Whether the path is there at all, though it may hold no text."""
    if depth > 50:
        return True
    if isinstance(values, list):
        return any(_has(value, path, depth + 1) for value in values)
    return isinstance(values, dict) and any(
        f"{key}.".startswith(f"{path}.")
        or (path.startswith(f"{key}.") and _has(value, path[len(key) + 1 :], depth + 1))
        for key, value in values.items()
    )
