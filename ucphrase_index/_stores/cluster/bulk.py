"""Bulk requests that report an outcome for each item."""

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
_MIN_BYTES = 100_000
_INITIAL_BYTES = 1_000_000
_MAX_BYTES = 5_000_000
_FAST_SECONDS = 1.0  # After a faster reply to a full request, the next request is larger.
_SLOW_SECONDS = 5.0  # After a slower reply, the next request is half the size.
_MAX_ITEMS = 5000
_DONE, _NEW = Outcome(Status.DONE), Outcome(Status.DONE, is_new=True)


class IndexRequest(NamedTuple):
    ref: Ref
    source: bytes
    version: int | None = None


def action(
    verb: str, ref: Ref, body: bytes | None = None, version: int | None = None, **options: Any
) -> bytes:
    """Encodes one bulk item, guarded by `version` if given, or else by `ref`'s sequence number."""
    meta = {"_index": ref.index_name, "_id": ref.id, **_conditions(ref, version), **options}
    line = jsonio.dumps({verb: meta}) + b"\n"
    return line if body is None else b"%b%b\n" % (line, body)


def _conditions(ref: Ref, version: int | None) -> dict[str, Any]:
    found: dict[str, Any] = {} if ref.routing is None else {"routing": ref.routing}
    # The document keeps this version. The write is refused if the stored version is higher.
    if version is not None:
        found["version"], found["version_type"] = version, "external_gte"
    elif ref.seq_no is not None:
        found["if_seq_no"], found["if_primary_term"] = ref.seq_no, ref.primary_term
    return found


class DeniedError(StoreError):
    """The credentials lack a privilege for a write."""


class Bulk:
    """Sends bulk requests, which grow while replies are fast and halve on a slow reply or a 429."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._limit = _MAX_BYTES  # Shrinks to what the server or a proxy accepts.
        self._size = _INITIAL_BYTES

    def send(self, actions: Sequence[bytes], check: Check = None) -> list[Outcome]:
        """Sends the actions, and retries those that the server was too busy for.

        Raises on a write block or a missing privilege. `check` is called before each retry, and may
        raise to prevent it.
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
        """Writes whole documents. A source with a line break cannot go in bulk, so goes alone."""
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
        """Sends actions on the package's indices, and raises if any fails.

        `what` names the data.
        """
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
        # One invalid item fails the whole request with 400, so halving isolates that item too.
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
        is_slow = seconds > min(_SLOW_SECONDS, self._connection.address.timeout / 2)
        if is_slow:
            self._connection.strain += 1
        if is_busy or is_slow:
            self._size = max(_MIN_BYTES, min(self._size, sent) // 2)
        elif seconds < _FAST_SECONDS and sent >= self._size:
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
