"""Reads Parquet files, a batch of rows at a time, and gives their values JSON's types."""

import datetime
import io
import math
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._base.extras import require
from ucphrase_index._base.wording import plural
from ucphrase_index._formats.source import Record, Source

_BATCH_ROWS = 256


def read_parquet(source: Source) -> Iterator[Record]:
    require("office", f"Reading {source.name}")
    import pyarrow
    from pyarrow import parquet

    # Parquet keeps its index at the end, so a pipe or a gzipped file is first read into memory.
    is_plain_file = isinstance(getattr(source.stream.raw, "raw", None), io.FileIO)
    can_seek = is_plain_file and source.stream.seekable()
    number, binary = 0, set[str]()
    try:
        # Given a name in place of an open file, pyarrow might take it for a cloud store's address.
        file = parquet.ParquetFile(source.stream if can_seek else io.BytesIO(source.stream.read()))
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            for row in batch.to_pylist():
                number += 1
                values = {}
                for column, value in row.items():
                    try:
                        values[column] = _as_json(value)
                    except UnicodeDecodeError:
                        binary.add(column)
                yield Record(values, source.name, number, unit="row")
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(
            f"{source.name} cannot be read as Parquet ({reason(error)}). Write or copy it again, "
            "or convert it to JSONL."
        ) from None
    if binary:
        source.note(
            f"{source.name}: left out bytes that are not UTF-8 text, in "
            f"{plural(len(binary), 'column')}, such as '{min(binary)}'."
        )


def _as_json(value: Any) -> Any:
    """Convert a value to one that JSON has. Raises `UnicodeDecodeError` for binary data."""
    match value:
        case str() | int() | None:
            return value
        case float():
            return value if math.isfinite(value) else None
        case bytes():  # Older writers store text with no mark that it is text.
            return value.decode()
        case dict():
            return {str(name): _as_json(item) for name, item in value.items()}
        case [tuple(), *_]:  # A map comes as a list of its pairs.
            return {str(_as_json(name)): _as_json(item) for name, item in value}
        case list():
            return list(map(_as_json, value))
        case datetime.date() | datetime.time():
            return value.isoformat().removesuffix("T00:00:00")
        case Decimal():  # A float would lose digits.
            return format(value, "f")
    return str(value)
