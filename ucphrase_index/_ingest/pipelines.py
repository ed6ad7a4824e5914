"""Creates, attaches and removes an index's pipelines.

An index that already has a default pipeline gets a new pipeline that runs the old one and then
tags. The new name ends with the old name, so the cluster itself records what to restore.
"""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from ucphrase_index._base.errors import StoreError
from ucphrase_index._catalog.settings import Settings, state_key
from ucphrase_index._stores.base import OWN_PREFIX, IndexInfo, slug
from ucphrase_index._stores.cluster.connection import Reply, path_to
from ucphrase_index._stores.cluster.store import ClusterStore

_DEFAULT = "index.default_pipeline"
_AFTER = "--after--"


def processor(index: str, settings: Settings, fail_closed: bool) -> dict[str, Any]:
    config = {"index": index, "fields": list(settings.fields), "target": settings.target}
    return {"ucphrase": config | ({"fail_closed": True} if fail_closed else {})}


def lacks_processor(reply: Reply, kind: str) -> bool:
    return f"No processor type exists with name [{kind}]" in reply.problem


class Pipelines:
    def __init__(self, store: ClusterStore, index: str) -> None:
        self._store, self._connection, self._index = store, store.connection, index
        self.name = OWN_PREFIX + slug(index)

    def create(self, step: dict[str, Any]) -> None:
        """Creates or updates the tagging pipeline, and updates the chained pipelines too."""
        self._store.state.write(state_key("pipeline", self._index), self.name.encode())
        self._expect(self._put(self.name, [step]))
        for name in self._definitions(f"{self.name}{_AFTER}*"):
            self._chain(self._previous(name) or "", step)

    def attach(self, indices: Sequence[IndexInfo], step: dict[str, Any]) -> None:
        for info in indices:
            if not self.owns(current := info.default_pipeline):
                self._set_default(info.name, self._chain(current, step) if current else self.name)

    def remove(self, indices: Sequence[IndexInfo]) -> bool:
        """Detaches and deletes the pipelines, and returns whether there were any."""
        names = [*self._definitions(f"{self.name}{_AFTER}*"), *self._definitions(self.name)]
        for info in indices:
            if (current := info.default_pipeline) and self.owns(current):
                self._set_default(info.name, self._previous(current))
        # A write to an index whose default pipeline is gone fails, so first check that no other
        # index uses these pipelines.
        others = self._connection.call("GET", f"/*/_settings/{_DEFAULT}", flat_settings="true")
        for name, found in others.items():
            if self.owns(current := found["settings"].get(_DEFAULT)):
                raise StoreError(
                    f"The index {name} still has {current} as its default pipeline. Set its "
                    f"{_DEFAULT}, and any template's, back to {self._previous(current) or 'null'}, "
                    "and run again."
                )
        for name in names:
            if (reply := self._connection.send("DELETE", _path(name))).status != 404:
                self._connection.expect(reply, f"deleting the pipeline {name}")
        self._store.state.delete(state_key("pipeline", self._index))
        return bool(names)

    def fails_closed(self) -> bool:
        steps = self._definitions(self.name).get(self.name, {}).get("processors", ())
        return any(step.get("ucphrase", {}).get("fail_closed") for step in steps)

    def owns(self, name: str | None) -> bool:
        return name is not None and (name == self.name or self._previous(name) is not None)

    def _previous(self, name: str) -> str | None:
        prefix = self.name + _AFTER
        return name.removeprefix(prefix) if name.startswith(prefix) else None

    def _chain(self, first: str, step: dict[str, Any]) -> str:
        """Creates a pipeline that runs the pipeline `first` and then `step`. Returns its name."""
        name = f"{self.name}{_AFTER}{first}"
        if first not in self._definitions(first):
            raise StoreError(
                f"The default pipeline {first} does not exist. Create it, or clear {_DEFAULT}."
            )
        reply = self._put(name, [{"pipeline": {"name": first}}, step])
        # A minimal build lacks the `pipeline` processor, so copy the steps instead.
        if lacks_processor(reply, "pipeline"):
            copied = self._definitions(first).get(first, {})
            reply = self._put(name, [*copied.get("processors", ()), step], copied.get("on_failure"))
        self._expect(reply)
        return name

    def _put(self, name: str, steps: list[Any], on_failure: Any = None) -> Reply:
        body = {"description": f"Tags {self._index}. Made by ucphrase-index.", "processors": steps}
        return self._connection.send(
            "PUT", _path(name), body | ({"on_failure": on_failure} if on_failure else {})
        )

    def _expect(self, reply: Reply) -> None:
        self._connection.expect(reply, f"creating the pipeline {self.name}")

    def _definitions(self, pattern: str) -> dict[str, Any]:
        reply = self._connection.send("GET", _path(pattern))
        return (
            {} if reply.status == 404 else dict(self._connection.expect(reply, "reading pipelines"))
        )

    def _set_default(self, index: str, name: str | None) -> None:
        self._connection.call("PUT", path_to(index, "_settings"), {_DEFAULT: name})


def _path(name: str) -> str:
    return f"/_ingest/pipeline/{quote(name, safe='*')}"
