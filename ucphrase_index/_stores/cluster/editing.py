"""Sets or removes one field of users' documents, and changes nothing else in them.

The field is spliced into the stored bytes, and the document is indexed again under a guard. Where
that would run a pipeline or lose vectors, a partial update is used if it would change no number.
"""

import secrets
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from ucphrase_index._analysis.fields import text_hash, texts_of
from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import StoreError
from ucphrase_index._stores.base import (
    Guard,
    IndexInfo,
    Outcome,
    Ref,
    Status,
    is_mapped,
    target_conflict,
)
from ucphrase_index._stores.cluster.bulk import Bulk, DeniedError, action
from ucphrase_index._stores.cluster.connection import Connection, UnavailableError
from ucphrase_index._stores.cluster.dynamic import newly_mapped
from ucphrase_index._stores.cluster.indices import describe_indices
from ucphrase_index._stores.cluster.pins import Pins
from ucphrase_index._stores.cluster.scan import search_all_shards
from ucphrase_index._stores.cluster.sending import Sender, Write, is_external_version
from ucphrase_index._stores.cluster.sources import (
    NOT_STRICT,
    Stored,
    read_stored,
    read_with_retries,
)
from ucphrase_index._stores.errors import BlockedError

Edit = tuple[Ref, bytes | None]  # A value of None removes the field.

_INITIAL_PAGE_SIZE = 20
_MAX_PAGE_SIZE = 500
_PAGE_BYTES = 4_000_000
# Runs on one index share its pin (see `pins`). A run that ends removes the pin, and a run that
# continues must make it again.
_PIN_TRIES = 4
_VERSIONS_CHECKED = 1000  # How many of the oldest documents are checked for external versions.
_CHANGED, _GONE = Outcome(Status.CHANGED), Outcome(Status.GONE)
_REPLACED_IN_FLIGHT = (
    "its index was deleted while it was being written. If the index was filled again at that "
    "moment, this document may have its old content; index it again"
)


class _ReplacedError(Exception):
    """The index has been deleted, and perhaps made again."""


class _StaleReadError(Exception):
    """The page was read so long ago that the server may have forgotten a deletion made since."""


class Editor:
    def __init__(self, connection: Connection, bulk: Bulk) -> None:
        self._connection, self._bulk = connection, bulk
        self.pins = Pins(connection)
        self._page_sizes: dict[str, int] = {}

    def edit(self, target: str, edits: Sequence[Edit], guard: Guard) -> list[Outcome]:
        known = {info.name: info for info in guard.indices}
        positions = defaultdict(list)
        for position, (ref, _) in enumerate(edits):
            positions[ref.index_name].append(position)
        outcomes = [_GONE] * len(edits)
        for name, waiting in positions.items():
            info = known.get(name) or self._describe(name)
            while info and waiting:
                size = self._page_sizes.get(name, _INITIAL_PAGE_SIZE)
                page, waiting = waiting[:size], waiting[size:]
                try:
                    done = self._edit_page(info, target, [edits[i] for i in page], guard.fields)
                except BlockedError as error:
                    done = [Outcome(Status.BLOCKED, error.problem)] * len(page)
                except _ReplacedError:
                    break
                for position, outcome in zip(page, done, strict=True):
                    outcomes[position] = outcome
        return outcomes

    def probe(self, name: str, address: str | None = None) -> None:
        """Raises unless these credentials may update the index, and see its documents whole.

        A document that was read without its hidden fields would lose them when written back.
        Servers refuse such a user every update, so this method tries an empty update of a document
        that cannot exist.
        """
        for routing in (None, "probe"):
            ref = Ref(address or name, secrets.token_hex(16), routing, 0, 1)
            options = {"require_alias": True} if ref.index_name != name else {}
            [outcome] = self._bulk.send([action("update", ref, b'{"doc":{}}', **options)])
            if "routing_missing" not in outcome.reason:
                break
        # An old semantic_text field fails an update that lacks its source fields. That failure
        # comes after the security check, so the probe has passed.
        if outcome.status is Status.FAILED and "to calculate inference" not in outcome.reason:
            raise StoreError(
                f"Will not write to {name}, which refuses these credentials an update: "
                f"{outcome.reason}. Field- and document-level security do that. Use a role "
                "without them, or `dest=INDEX` to write to a side index."
            )

    def check_versions(self, info: IndexInfo) -> None:
        """Raises if the index needs partial updates, and its documents have external versions."""
        if not info.needs_partial:
            return
        oldest = {"sort": ["_seq_no"], "size": _VERSIONS_CHECKED, "_source": False, "version": True}
        hits = search_all_shards(self._connection, info.name, oldest)["hits"]["hits"]
        if any(is_external_version(hit["_version"], hit["sort"][0]) for hit in hits):
            raise StoreError(
                f"Will not write to {info.name}: its documents have external versions, and an "
                "update would take the one that your application's next write needs. They cannot "
                f"be indexed again instead, because {info.needs_partial}. `dest=INDEX` writes to "
                "a side index."
            )

    def _edit_page(
        self, known: IndexInfo, target: str, edits: Sequence[Edit], fields: Sequence[str]
    ) -> list[Outcome]:
        for _ in self._connection.attempts():
            with suppress(_StaleReadError):
                return self._read_and_write(known, target, edits, fields)
        raise UnavailableError(
            f"{self._connection.name} stayed too busy to take a write. Run again later; "
            "`max_rate` lightens the load."
        )

    def _read_and_write(
        self, known: IndexInfo, target: str, edits: Sequence[Edit], fields: Sequence[str]
    ) -> list[Outcome]:
        for tries_left in reversed(range(_PIN_TRIES)):
            if not tries_left:
                self.pins.do_without(known)
            address, read_at = self.pins.address(known), time.monotonic()
            # Tagging read only some fields. Splicing needs the whole source, as it is stored.
            found = self._read(known, address, [ref for ref, _ in edits])
            # The index is described after the read, so that the description holds for what was
            # read.
            info = self._require_same_index(known)
            if info.blocked:
                raise BlockedError(info.blocked)
            if problem := info.unreadable or info.unwritable:
                unsafe = Outcome(Status.FAILED, f"its index is not safe to write to: {problem}")
                return [unsafe] * len(edits)
            if not is_mapped(info, target) and any(value for _, value in edits):
                raise _ReplacedError  # The job mapped the field, so this is another index.
            if found is not None and self._probe_allows_write(info, address):
                break
        else:
            raise _ReplacedError
        refusals = [
            _refusal(info, stored, edit, target, () if info.uuid else fields)
            for stored, edit in zip(found, edits, strict=True)
        ]
        writes = [
            Write(stored, value)
            for stored, (_, value), refusal in zip(found, edits, refusals, strict=True)
            if refusal is None
        ]
        done = iter(self._write(info, address, target, writes, read_at))
        return [refusal or next(done) for refusal in refusals]

    def _read(self, info: IndexInfo, address: str, refs: Sequence[Ref]) -> list[Stored] | None:
        """Reads the stored documents. Returns None if the index or its pin cannot be used."""
        pin_faults = "|security_exception|more than one index" if address != info.name else ""
        found = read_with_retries(
            self._connection,
            lambda: read_stored(self._connection, address, refs),
            lambda stored: "" if stored.problem == NOT_STRICT else stored.problem,
            f"index_not_found{pin_faults}",
        )
        if problem := next((s.problem for s in found if s.problem not in ("", NOT_STRICT)), ""):
            if "index_not_found" in problem:
                self.pins.forget(info)
            else:
                self.pins.do_without(info)
            return None
        mean_bytes = sum(len(stored.data) for stored in found) // len(found) + 1
        self._page_sizes[info.name] = max(1, min(_MAX_PAGE_SIZE, _PAGE_BYTES // mean_bytes))
        return found

    def _probe_allows_write(self, info: IndexInfo, address: str) -> bool:
        """Sends a bulk request that changes nothing, to learn if `address` may be written to."""
        try:
            self.probe(info.name, address)
        except DeniedError:
            if address == info.name:
                raise
            self.pins.do_without(info)
            return False
        return True

    def _write(
        self, info: IndexInfo, address: str, target: str, writes: Sequence[Write], read_at: float
    ) -> list[Outcome]:
        is_pinned = address != info.name

        def check() -> None:
            if time.monotonic() > read_at + info.tombstone_seconds / 2:
                raise _StaleReadError
            if not is_pinned:
                self._require_same_index(info)

        outcomes = Sender(self._bulk, info, address, target, check).send(writes)
        if is_pinned:  # If the pin has gone, reading the documents again will show why.
            return [_CHANGED if "index_not_found" in o.reason else o for o in outcomes]
        try:
            self._require_same_index(info)
        except _ReplacedError:
            doubt = Outcome(Status.FAILED, _REPLACED_IN_FLIGHT)
            return [doubt if outcome.status is Status.DONE else _GONE for outcome in outcomes]
        return outcomes

    def _require_same_index(self, known: IndexInfo) -> IndexInfo:
        info = self._describe(known.name)
        if info is None or info.uuid != known.uuid:
            raise _ReplacedError
        return info

    def _describe(self, name: str) -> IndexInfo | None:
        return next((i for i in describe_indices(self._connection, name) if i.name == name), None)


def _refusal(
    info: IndexInfo, stored: Stored, edit: Edit, target: str, fields: Sequence[str]
) -> Outcome | None:
    """Returns an outcome if the document must not be written, or else None.

    With `fields`, the document's text must also match the enrichment's `text_hash`.
    """
    ref, value = edit
    if stored.problem:
        return Outcome(Status.FAILED, stored.problem)
    if stored.values is None:
        return _GONE
    if stored.ref != ref or ref.seq_no is None:
        return _CHANGED
    if field := newly_mapped(info, {k: v for k, v in stored.values.items() if k != target}):
        return Outcome(
            Status.FAILED,
            f"writing it would add its field '{field}' to the mapping, since dynamic mapping has "
            "been turned on; map that field yourself, or use `dest`",
        )
    if value is None:
        return None
    if fields and text_hash(texts_of(stored.values, fields)) != jsonio.loads(value)["text_hash"]:
        return _CHANGED
    problem = target_conflict(stored.values, target)
    return Outcome(Status.FAILED, problem) if problem else None
