"""Bulk requests that give every item its own outcome."""

from collections.abc import Sequence
from typing import Any

from ucphrase_index import _json
from ucphrase_index._errors import StoreError
from ucphrase_index._parallel import batches
from ucphrase_index._stores.base import Outcome, Ref, Status
from ucphrase_index._stores.cluster.connection import TRANSIENT, Connection, describe, is_block

_MAX_BYTES = 5_000_000
_MAX_ITEMS = 5000
_DONE = Outcome(Status.DONE)


def action(verb: str, ref: Ref, body: bytes | None = None, **options: Any) -> bytes:
    """One item, guarded if `ref` has a sequence number."""
    meta: dict[str, Any] = {"_index": ref.index_name, "_id": ref.id, **options}
    if ref.routing is not None:
        meta["routing"] = ref.routing
    if ref.seq_no is not None:
        meta["if_seq_no"], meta["if_primary_term"] = ref.seq_no, ref.primary_term
    line = _json.dumps({verb: meta}) + b"\n"
    return line if body is None else b"%b%b\n" % (line, body)


class Bulk:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._limit = _MAX_BYTES  # Shrinks to what the server or a proxy accepts.

    def send(self, actions: Sequence[bytes], **params: Any) -> list[Outcome]:
        """Resend the items that the server was too busy for. Raise on a block or a denial."""
        outcomes = [_DONE] * len(actions)
        waiting = list(range(len(actions)))
        for _ in self._connection.attempts():
            parts = batches(waiting, _MAX_ITEMS, self._limit, lambda i: len(actions[i]))
            waiting = []
            for part in parts:
                items = self._request([actions[i] for i in part], params)
                for i, item in zip(part, items, strict=True):
                    outcomes[i] = self._outcome(item)
                    if item["status"] in TRANSIENT:
                        waiting.append(i)
            if not waiting:
                break
        return outcomes

    def send_all(self, actions: Sequence[bytes], what: str) -> None:
        """For the package's own data, of which no item may be missing."""
        for outcome in self.send(actions):
            if outcome.status is not Status.DONE:
                raise StoreError(f"Cannot write {what}: {outcome.reason}. Run the command again.")

    def _request(self, actions: list[bytes], params: dict[str, Any]) -> list[dict[str, Any]]:
        body = b"".join(actions)
        shown = "items.*.status,items.*.error,error"
        reply = self._connection.send("POST", "/_bulk", body, filter_path=shown, **params)
        if len(actions) > 1 and reply.status == 413:
            self._limit = min(self._limit, len(body) // 2)
        # A request fails whole with 400 when one item is invalid, so halving isolates that too.
        if reply.status in (400, 413):
            if half := len(actions) // 2:
                return self._request(actions[:half], params) + self._request(actions[half:], params)
            too_large = f"its {len(body):,} bytes are more than the server or its proxy accepts"
            return [
                {
                    "status": reply.status,
                    "error": too_large if reply.status == 413 else reply.problem,
                }
            ]
        items = self._connection.expect(reply, "a bulk write")["items"]
        return [next(iter(item.values())) for item in items]

    def _outcome(self, item: dict[str, Any]) -> Outcome:
        status = item["status"]
        if status < 300:
            return Outcome(Status.DONE, is_new=status == 201)
        problem = describe(item.get("error"), status)
        if is_block(problem):
            raise StoreError(
                f"An index is blocked for writes: {problem}. "
                "Lift the block, or free disk space, and run again."
            )
        if status == 403:
            raise StoreError(
                f"{self._connection.name} denied a write: {problem}. "
                "Grant the privileges listed in docs/operations.md."
            )
        return Outcome({404: Status.GONE, 409: Status.CHANGED}.get(status, Status.FAILED), problem)
