"""Creates and deletes indices, with the settings that the platform allows."""

import re
from collections.abc import Mapping
from typing import Any

from ucphrase_index._stores.cluster.connection import Connection, path_to

FORMAT = 1  # The version of the layout of the indices that this package makes.
_SETTINGS = {"auto_expand_replicas": "0-1"}


def create_index(
    connection: Connection,
    name: str,
    owner: Mapping[str, Any] | None,
    mappings: Mapping[str, Any],
    **optional_settings: Any,
) -> dict[str, Any]:
    """Creates an index, and returns those of `optional_settings` that the platform allowed."""
    meta = {"_meta": {"ucphrase_index": {"format": FORMAT, **owner}}} if owner else {}
    settings = _SETTINGS | optional_settings if owner else {}
    while True:
        body = {"mappings": {**mappings, **meta}, "settings": settings}
        reply = connection.send("PUT", path_to(name), body)
        if reply.ok or "resource_already_exists" in reply.problem:
            return {key: value for key, value in optional_settings.items() if key in settings}
        if reply.status != 400 or (allowed := _allowed(settings, reply.problem)) == settings:
            connection.expect(reply, f"creating the index {name}")
        settings = allowed


def _allowed(settings: dict[str, Any], problem: str) -> dict[str, Any]:
    """Returns `settings`, changed to suit a platform that refused them with `problem`."""
    if zones := re.search(r"multiple of total awareness attributes \[(\d+)\]", problem):
        others = {key: value for key, value in settings.items() if key not in _SETTINGS}
        return others | {"number_of_replicas": int(zones[1]) - 1}
    unnamed = {key: value for key, value in settings.items() if key not in problem}
    is_about_replicas = "replica" in problem and unnamed == settings
    return {k: v for k, v in unnamed.items() if not (is_about_replicas and k in _SETTINGS)}


def drop_index(connection: Connection, name: str) -> None:
    if (reply := connection.send("DELETE", path_to(name))).status != 404:
        connection.expect(reply, f"deleting the index {name}")
