"""Sends one page of edited documents: whole, or as partial updates.

A whole document is written under the version that it already has, so an application that uses
external versions finds its next number free. A partial update always raises the version.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ucphrase_index._base import jsonio, splice
from ucphrase_index._stores.base import IndexInfo, Outcome, Ref, Status
from ucphrase_index._stores.cluster import partial
from ucphrase_index._stores.cluster.bulk import TOO_LARGE, Bulk, DeniedError, IndexRequest, action
from ucphrase_index._stores.cluster.sources import Stored

_GONE = Outcome(Status.GONE)
_BROUGHT_BACK = Outcome(
    Status.FAILED, "it was deleted during a very slow write, which brought it back; delete it again"
)


class Write(NamedTuple):
    stored: Stored
    value: bytes | None  # None removes the field.

    def spliced(self, target: str) -> bytes:
        if self.value is None or target in self.stored.values:
            return splice.with_member(self.stored.data, target, self.value)
        return splice.with_new_member(self.stored.data, target, self.value)


def is_external_version(version: int, seq_no: int) -> bool:
    """Whether the application set `version`: a server's count cannot outrun sequence numbers."""
    return version > seq_no + 1


class Sender(NamedTuple):
    bulk: Bulk
    info: IndexInfo
    address: str  # The index's pin, or its name.
    target: str
    check: Callable[[], object]  # Called before each retry, and may raise to prevent it.

    def send(self, writes: Sequence[Write]) -> list[Outcome]:
        if self.info.needs_partial:
            return self._partially(writes, self.info.needs_partial)
        outcomes = self._whole(writes)
        # A document that is mostly not text may be too large to send whole.
        large = [i for i, outcome in enumerate(outcomes) if TOO_LARGE in outcome.reason]
        again = self._partially([writes[i] for i in large], f"it is {TOO_LARGE}")
        for i, outcome in zip(large, again, strict=True):
            outcomes[i] = outcome
        return outcomes

    def _whole(self, writes: Sequence[Write]) -> list[Outcome]:
        records = [
            IndexRequest(
                self._ref(write),
                write.spliced(self.target),
                None if self.info.needs_sequence_guard else write.stored.version,
            )
            for write in writes
        ]
        outcomes = self.bulk.index(records, self.check, pipeline="_none", **self._options)
        return [
            self._delete_again(record) if outcome.is_new else outcome
            for record, outcome in zip(records, outcomes, strict=True)
        ]

    def _delete_again(self, record: IndexRequest) -> Outcome:
        """Undoes a write that arrived after the server had forgotten the document's deletion."""
        with suppress(DeniedError):
            [outcome] = self.bulk.send([action("delete", record.ref, version=record.version)])
            if outcome.status is not Status.FAILED:
                return _GONE
        return _BROUGHT_BACK

    def _partially(self, writes: Sequence[Write], why: str) -> list[Outcome]:
        outcomes = [_GONE] * len(writes)
        scripts, merges = {}, {}
        for i, (stored, data) in enumerate(writes):
            value, old = data and jsonio.loads(data), stored.values.get(self.target)
            if harm := self._harm_of_updating(stored):
                reason = f"it cannot be indexed again, because {why}, and an update would {harm}"
                outcomes[i] = Outcome(Status.FAILED, f"{reason}; use `dest`")
                continue
            merges[i] = partial.merging(self.target, value, old)
            # An index with semantic_text takes no scripts in bulk.
            if partial.needs_script(value, old) and not self.info.has_semantic_text:
                scripts[i] = partial.scripted(self.target, value)
        # A document whose script the server refuses falls back to a merge.
        for bodies in (scripts, merges):
            actions = [
                action("update", self._ref(writes[i]), body, **self._options)
                for i, body in bodies.items()
            ]
            for i, outcome in zip(list(bodies), self.bulk.send(actions, self.check), strict=True):
                outcomes[i] = outcome
                if not (outcome.status is Status.FAILED and "script" in outcome.reason):
                    del merges[i]
        return outcomes

    def _harm_of_updating(self, stored: Stored) -> str | None:
        if is_external_version(stored.version or 0, stored.ref.seq_no or 0):
            return "take the external version that its next write needs"
        number = partial.changed_number(stored.data, self.target)
        return number and f"rewrite its number {number[:40]}"

    @property
    def _options(self) -> dict[str, Any]:
        return {"require_alias": True} if self.address != self.info.name else {}

    def _ref(self, write: Write) -> Ref:
        return write.stored.ref._replace(index_name=self.address)
