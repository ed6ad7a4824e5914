"""Borrows the credentials of a user's own `elasticsearch` client, through its public names only."""

import copy
from types import SimpleNamespace
from typing import Any

from elastic_transport import ApiResponseMeta, HttpHeaders


def headers_of(client: Any) -> dict[str, str]:
    """The headers that `client` adds to every request. Nothing is sent.

    A client has no way to list them, but it hands them to its `transport`. So a copy of it makes
    one request to a transport that only writes them down.
    """
    sent: dict[str, str] = {}

    def record(*_: object, headers: HttpHeaders, **__: object) -> tuple[ApiResponseMeta, Any]:
        sent.update(headers)
        answer = HttpHeaders({"x-elastic-product": "Elasticsearch"})
        return ApiResponseMeta(200, "1.1", answer, 0.0, client.transport.node_pool.get().config), {}

    double = copy.copy(client)
    transport = SimpleNamespace(perform_request=record)
    double.__class__ = type("Recording", (type(client),), {"transport": transport})
    double.perform_request("GET", "/", headers={"accept": "application/json"})
    return {name: value for name, value in sent.items() if name.lower() != "accept"}
