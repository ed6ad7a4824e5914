"""`open`: chooses the fields of some files, and loads the files if they are new or changed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from os.path import exists
from typing import Any

from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import InputError, UsageError
from ucphrase_index._base.locks import lock_for
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.enriching import EnrichOptions
from ucphrase_index._base.options.reading import LoadOptions, OpenOptions
from ucphrase_index._base.progress import Silent
from ucphrase_index._base.results import Summary
from ucphrase_index._catalog.settings import Settings, read_settings
from ucphrase_index._formats import proposing
from ucphrase_index._formats.records import read_records
from ucphrase_index._formats.source import Record
from ucphrase_index._indexing.mirror import Mirror
from ucphrase_index._stores.opening import open_store

_SAMPLED, _SAMPLED_CHARACTERS = 500, 2_000_000
_INHERITED = ("thesaurus", "curation", "model")
_MOST_WARNED = 20  # Files.


class Opening:
    def __init__(self, files: Sequence[str], asked: OpenOptions, control: Control) -> None:
        if not files:
            raise UsageError("Give at least one file or folder to open.")
        if "-" in files:
            raise UsageError("`open` reads its files twice, so it cannot take standard input.")
        self._files, self._control, samples = files, control, _samples(files, asked)
        records = [record for sample in samples.values() for record in sample]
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
        self.enriching = EnrichOptions(
            fields=fields, date_field=date or "", thesaurus=asked.thesaurus, language=asked.language
        )

    def load(self, options: StoreOptions) -> tuple[str, Summary | None]:
        """The collection's name, and what was loaded: None if these files were there already."""
        assert options.db
        with lock_for(options.db), closing(open_store(options)) as store:
            mirror, note = Mirror(store, self._files, self._loading), self._control.progress.note
            if mirror.has_changed:
                note(f"The files have changed, so they replace the records of '{mirror.name}'.")
            summary = mirror.update(self._control)
            if summary and mirror.predecessor and not mirror.has_changed:
                note(f"'{mirror.predecessor}', which an earlier release opened, stays as it is.")
                self._inherit(read_settings(store, mirror.predecessor))
        return mirror.name, summary

    def _inherit(self, past: Settings | None) -> None:
        """A collection that does not record its file may be an older state of this one."""
        paths = {k: getattr(past, k, None) for k in _INHERITED if not getattr(self.enriching, k)}
        if inherited := {option: path for option, path in paths.items() if path and exists(path)}:
            kept = " and ".join(f"the {option} {path}" for option, path in inherited.items())
            self._control.progress.note(f"This is a new collection, with {kept}.")
            self.enriching = replace(self.enriching, **inherited)


def _samples(files: Sequence[str], asked: OpenOptions) -> dict[str, list[Record]]:
    """The first records of each file, and of each file in a folder, by its name."""
    samples: dict[str, list[Record]] = defaultdict(list)
    size = 0
    for file in files:
        for record in islice(
            read_records([file], asked.fields, asked.encoding, Silent()), _SAMPLED
        ):
            samples[record.file].append(record)
            if (size := size + len(record.to_json())) > _SAMPLED_CHARACTERS:
                break
    return samples


def _left_out(samples: Mapping[str, Sequence[Record]], chosen: Sequence[Any]) -> Iterator[str]:
    """A warning for each file that names its text or its date otherwise than the rest."""
    for file, records in islice(samples.items(), _MOST_WARNED):
        proposed = [*proposing.text_fields(records), proposing.date_field(records)]
        if missed := [repr(name) for name in proposed if name and name not in chosen]:
            yield (
                f"\n{file} has {' and '.join(missed)}, which will not be used. Give its columns "
                "the names above, or open it by itself."
            )


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:12]) + ", \u2026" * (len(names) > 12)
