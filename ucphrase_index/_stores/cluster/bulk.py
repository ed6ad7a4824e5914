"""Bulk requests that give every item its own outcome."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.parallel import batches
from ucphrase_index._stores.base import Outcome, Ref, Status
from ucphrase_index._stores.cluster.connection import (
    TRANSIENT,
    Connection,
    describe,
    is_block,
    path_to,
)
from ucphrase_index._stores.errors import BlockedError

Check = Callable[[], object] | None

TOO_LARGE = "more than the server or its proxy accepts"
_LEAST_BYTES, _FIRST_BYTES, _MAX_BYTES = 100_000, 1_000_000, 5_000_000
_QUICK, _SLOW = 1.0, 5.0  # Seconds for an answer.
_MAX_ITEMS = 5000
_DONE, _NEW = Outcome(Status.DONE), Outcome(Status.DONE, is_new=True)


class IndexRequest(NamedTuple):
    ref: Ref
    source: bytes
    version: int | None = None


def action(
    verb: str, ref: Ref, body: bytes | None = None, version: int | None = None, **options: Any
) -> bytes:
    """One item, guarded by a `version` if one is given, or else by `ref`'s sequence number."""
    meta = {"_index": ref.index_name, "_id": ref.id, **_conditions(ref, version), **options}
    line = jsonio.dumps({verb: meta}) + b"\n"
    return line if body is None else b"%b%b\n" % (line, body)


def _conditions(ref: Ref, version: int | None) -> dict[str, Any]:
    found: dict[str, Any] = {} if ref.routing is None else {"routing": ref.routing}
    if version is not None:  # The document keeps this version, and a higher one refuses the write.
        found["version"], found["version_type"] = version, "external_gte"
    elif ref.seq_no is not None:
        found["if_seq_no"], found["if_primary_term"] = ref.seq_no, ref.primary_term
    return found


class DeniedError(StoreError):
    """The credentials lack a privilege for a write."""


class Bulk:
    """Requests grow while the answers are quick, and halve when one is slow or says 429."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._limit = _MAX_BYTES  # Shrinks to what the server or a proxy accepts.
        self._size = _FIRST_BYTES

    def send(self, actions: Sequence[bytes], check: Check = None) -> list[Outcome]:
        """Resend the items that the server was too busy for. Raise on a block or a denial.

        `check` is called before anything is sent again, and may raise to prevent it.
        """
        outcomes = [_DONE] * len(actions)
        waiting = list(range(len(actions)))
        for attempt in self._connection.attempts():
            if attempt and check:
                check()
            parts = batches(
                waiting, _MAX_ITEMS, min(self._size, self._limit), lambda i: len(actions[i])
            )
            waiting = []
            for part in parts:
                items = self._request([actions[i] for i in part], check)
                for i, item in zip(part, items, strict=True):
                    outcomes[i] = self._outcome(item)
                    if item["status"] in TRANSIENT:
                        waiting.append(i)
            if not waiting:
                break
        return outcomes

    def index(
        self, records: Sequence[IndexRequest], check: Check = None, **options: Any
    ) -> list[Outcome]:
        """Write whole documents. A bulk request cannot hold a line break, so those go singly."""
        is_single = [b"\n" in source or b"\r" in source for _, source, _ in records]
        actions = [
            action("index", *record, **options)
            for record, single in zip(records, is_single, strict=True)
            if not single
        ]
        together = iter(self.send(actions, check))
        return [
            self._index_one(record, check, options) if single else next(together)
            for record, single in zip(records, is_single, strict=True)
        ]

    def send_all(self, actions: Sequence[bytes], what: str) -> None:
        """For the package's own data, of which no item may be missing."""
        for outcome in self.send(actions):
            if outcome.status is not Status.DONE:
                raise StoreError(f"Cannot write {what}: {outcome.reason}. Run the command again.")

    def _index_one(self, record: IndexRequest, check: Check, options: dict[str, Any]) -> Outcome:
        ref, source, version = record
        params = _conditions(ref, version)
        params.update((k, "true" if v is True else v) for k, v in options.items())
        name = quote(ref.id, safe="", errors="surrogatepass")
        name = name.replace(".", "%2E") if name in (".", "..") else name
        path = path_to(ref.index_name, f"_doc/{name}")
        reply = self._connection.send("PUT", path, source, check=check, **params)
        error = _too_large(source) if reply.status == 413 else (reply.body or {}).get("error")
        return self._outcome({"status": reply.status, "error": error})

    def _request(self, actions: list[bytes], check: Check) -> list[dict[str, Any]]:
        body = b"".join(actions)
        shown = "items.*.status,items.*.error,error"
        started = time.monotonic()
        reply = self._connection.send("POST", "/_bulk", body, check=check, filter_path=shown)
        if len(actions) > 1 and reply.status == 413:
            self._limit = min(self._limit, len(body) // 2)
        # A request fails whole with 400 when one item is invalid, so halving isolates that too.
        if reply.status in (400, 413):
            if half := len(actions) // 2:
                return self._request(actions[:half], check) + self._request(actions[half:], check)
            error = _too_large(body) if reply.status == 413 else reply.problem
            return [{"status": reply.status, "error": error}]
        answers = self._connection.expect(reply, "a bulk write")["items"]
        items = [next(iter(item.values())) for item in answers]
        is_busy = reply.attempts > 1 or any(item["status"] in TRANSIENT for item in items)
        self._resize(len(body), time.monotonic() - started, is_busy)
        return items

    def _resize(self, sent: int, seconds: float, is_busy: bool) -> None:
        is_slow = seconds > min(_SLOW, self._connection.address.timeout / 2)
        self._connection.strain += is_slow
        if is_busy or is_slow:
            self._size = max(_LEAST_BYTES, min(self._size, sent) // 2)
        elif seconds < _QUICK and sent >= self._size:
            self._size = min(_MAX_BYTES, self._size * 5 // 4)

    def _outcome(self, item: dict[str, Any]) -> Outcome:
        status = item["status"]
        if status < 300:
            return _NEW if status == 201 else _DONE
        problem = describe(item.get("error"), status)
        if is_block(problem):
            raise BlockedError(problem)
        if status == 403:
            raise DeniedError(
                f"{self._connection.name} denied a write: {problem}. "
                "Grant the privileges listed in docs/platforms.md."
            )
        return Outcome({404: Status.GONE, 409: Status.CHANGED}.get(status, Status.FAILED), problem)


def _too_large(body: bytes) -> str:
    return f"its {len(body):,} bytes are {TOO_LARGE}"
