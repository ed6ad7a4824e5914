"""`open`: chooses the fields and a name for some files, and loads them if they are new."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import count, islice
from os.path import exists
from pathlib import Path
from typing import Any

import xxhash

from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import InputError, UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.enriching import EnrichOptions
from ucphrase_index._base.options.reading import LoadOptions, OpenOptions
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import Summary
from ucphrase_index._catalog.settings import read_settings, state_key
from ucphrase_index._facade.handle import OpenIndex
from ucphrase_index._formats import proposing
from ucphrase_index._formats.records import read_records
from ucphrase_index._formats.source import Record
from ucphrase_index._indexing.load import load
from ucphrase_index._stores.opening import open_store

_SAMPLED, _SAMPLED_CHARACTERS = 500, 2_000_000
_UNFINISHED = b"?"
_INHERITED = ("thesaurus", "curation", "model")
_MOST_WARNED = 20  # Files.


class _Silent(Progress):
    """`load` reads the files again, and says then what there is to say."""

    def note(self, message: str) -> None:
        pass


class Opening:
    def __init__(
        self, files: Sequence[str], asked: OpenOptions, store: StoreOptions, control: Control
    ) -> None:
        if "-" in files:
            raise UsageError("`open` reads its files twice, so it cannot take standard input.")
        self._files, self._control, samples = files, control, _samples(files, asked)
        records = [record for own in samples.values() for record in own]
        if not records:
            raise InputError("The files hold no records. A table needs a header and a row.")
        names = list(dict.fromkeys(name for record in records for name in record.values))
        fields = list(asked.fields) or proposing.text_fields(records)
        if not fields:
            raise InputError(
                f"No field seems to hold text. Name one with `fields`. There are: {_some(names)}."
            )
        date = proposing.date_field(records) if asked.date_field is None else asked.date_field
        self._loading = LoadOptions(
            date_field=date or None, date_order=asked.date_order, encoding=asked.encoding
        )
        others = [name for name in names if name not in (*fields, date)]
        dates = f"The date is in '{date}'." if date else "There is no date, so there are no trends."
        self.choice = f"The text is in {' and '.join(map(repr, fields))}. {dates}"
        if others and not asked.fields:
            self.choice += f"\nTo choose others, give `fields` or `date_field`: {_some(others)}."
        if len(samples) > 1 and not asked.fields:
            self.choice += "".join(_left_out(samples, [*fields, date]))
        self._digest = _digest(files, repr((date, asked.date_order, asked.encoding)))
        self.index, past = self._name(store)
        named = {"thesaurus": asked.thesaurus} if asked.thesaurus else {}
        named |= {"language": asked.language} if asked.language else {}
        if inherited := {name: path for name, path in past.items() if name not in named}:
            kept = " and ".join(f"the {name} {path}" for name, path in inherited.items())
            self.choice += f"\nThe files have changed, so this is a new collection, with {kept}."
        chosen: dict[str, Any] = inherited | named
        self.enriching = EnrichOptions(fields=fields, date_field=date or "", **chosen)

    def load(self, index: OpenIndex) -> Summary | None:
        """None if these very files are there already."""
        state, key = index.store.state, state_key("opened", self.index)
        if state.read(key) == self._digest and index.store.describe(self.index):
            return None
        state.write(key, self._digest + _UNFINISHED)
        summary = load(index.store, self.index, self._files, self._loading, self._control, True)
        if not summary.interrupted:
            state.write(key, self._digest)
        return summary

    def _name(self, options: StoreOptions) -> tuple[str, dict[str, str]]:
        """After the first file. A collection of other records is never added to or replaced.

        A new collection comes with the files that the last one of that name was enriched with.
        """
        stem = Path(self._files[0]).resolve().name.lower().partition(".")[0]
        stem = re.sub(r"[\W_]+", "-", stem).strip("-").removeprefix("ucphrase-")[:40] or "records"
        past = None
        with closing(open_store(options)) as store:
            for name in (stem if number == 1 else f"{stem}-{number}" for number in count(1)):
                opened = store.state.read(state_key("opened", name)) or b""
                if opened.startswith(self._digest):
                    return name, {}
                if not store.describe(name):
                    break
                past = read_settings(store, name) if opened else past
        paths = {option: getattr(past, option, None) for option in _INHERITED}
        return name, {option: path for option, path in paths.items() if path and exists(path)}


def _samples(files: Sequence[str], asked: OpenOptions) -> dict[str, list[Record]]:
    """The first records of each file, and of each file in a folder, by its name."""
    samples: dict[str, list[Record]] = defaultdict(list)
    size = 0
    for file in files:
        for record in islice(
            read_records([file], asked.fields, asked.encoding, _Silent()), _SAMPLED
        ):
            samples[record.file].append(record)
            if (size := size + len(record.to_json())) > _SAMPLED_CHARACTERS:
                break
    return samples


def _left_out(samples: Mapping[str, Sequence[Record]], chosen: Sequence[Any]) -> Iterator[str]:
    """A warning for each file that names its text or its date otherwise than the rest."""
    for file, records in islice(samples.items(), _MOST_WARNED):
        own = [*proposing.text_fields(records), proposing.date_field(records)]
        if missed := [repr(name) for name in own if name and name not in chosen]:
            yield (
                f"\n{file} has {' and '.join(missed)}, which will not be used. Give its columns "
                "the names above, or open it by itself."
            )


def _digest(files: Sequence[str], options: str) -> bytes:
    """Of the files' contents, so that a copy or a new download of the same records is no change."""
    digest = xxhash.xxh3_64(options.encode())
    for path in (own for file in files for own in (Path(file), *sorted(Path(file).rglob("*")))):
        if path.is_file() and not re.search(r"\.db(-\w+)?$|-rules\.yaml$", path.name):
            with suppress(OSError), path.open("rb") as content:  # `load` reports such a file.
                digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest().encode()


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:12]) + ", \u2026" * (len(names) > 12)
