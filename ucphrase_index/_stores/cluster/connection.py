"""Every request to a cluster goes through here, to be retried and, if it fails, explained."""

import logging
import random
import time
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import elastic_transport
from elastic_transport import JsonSerializer, Transport

from ucphrase_index import _json
from ucphrase_index._errors import StoreError, reason
from ucphrase_index._stores.cluster.address import Address

TRANSIENT = frozenset((429, 502, 503, 504))
_FIRST_WAIT, _LONGEST_WAIT = 0.25, 30.0
_FIRST_CONTACT_RETRIES = 2

# The transport logs a traceback for each attempt that fails; this module reports the last one.
logging.getLogger("elastic_transport").addHandler(logging.NullHandler())


class Reply(NamedTuple):
    status: int
    body: Any

    @property
    def ok(self) -> bool:
        return self.status < 300

    @property
    def problem(self) -> str:
        return describe(
            self.body.get("error") if isinstance(self.body, dict) else None, self.status
        )


class UnavailableError(StoreError):
    """The cluster gave no usable answer, and might on a later try."""


class _Json(JsonSerializer):
    def loads(self, data: bytes) -> Any:
        try:
            return _json.loads(data)
        except ValueError:
            return None


class Connection:
    def __init__(self, transport: Any, headers: Mapping[str, str], address: Address) -> None:
        self._transport, self._headers, self.address = transport, dict(headers), address
        node = next(iter(transport.node_pool.all())).config
        self.name = f"{node.scheme}://{node.host}:{node.port}"
        self.is_elasticsearch = False
        self._reached = self._owned = False

    @classmethod
    def to(cls, address: Address) -> "Connection":
        node = address.node()
        try:
            transport = Transport([node], serializers={"application/json": _Json()})
        except (ValueError, OSError) as error:
            raise StoreError(f"Cannot set up TLS: {reason(error)}.") from None
        connection = cls(transport, address.headers(), address)
        connection._owned = True
        return connection

    @classmethod
    def through(cls, client: Any, address: Address) -> "Connection":
        """Use an `elasticsearch` client's transport and credentials, but not its product check."""
        headers = {
            k: v for k, v in getattr(client, "_headers", {}).items() if k.lower() != "accept"
        }
        return cls(client.transport, headers, address)

    def close(self) -> None:
        if self._owned:
            self._transport.close()

    def attempts(self, retries: int | None = None) -> Iterator[int]:
        """One first try, then each retry after a longer, jittered wait."""
        for attempt in range(1 + (self.address.retries if retries is None else retries)):
            if attempt:
                time.sleep(min(_LONGEST_WAIT, _FIRST_WAIT * 2**attempt) * random.uniform(0.5, 1))
            yield attempt

    def call(self, method: str, path: str, body: Any = None, **params: Any) -> Any:
        """The answer to a request that must succeed."""
        return self.expect(self.send(method, path, body, **params), f"{method} {path}")

    def expect(self, reply: Reply, doing: str) -> Any:
        if reply.status == 403 and "cluster_block" not in reply.problem:
            raise StoreError(
                f"{self.name} denied {doing}: {reply.problem}. "
                "Grant the privileges listed in docs/operations.md."
            )
        if not reply.ok:
            raise StoreError(f"{self.name} refused {doing}: {reply.problem}.")
        return reply.body

    def send(self, method: str, path: str, body: Any = None, **params: Any) -> Reply:
        """The reply to a request that is safe to repeat, once it is not a passing fault."""
        retries = None if self._reached else min(self.address.retries, _FIRST_CONTACT_RETRIES)
        for _ in self.attempts(retries):
            try:
                return self.send_once(method, path, body, **params)
            except UnavailableError as error:
                failure = error
        raise failure

    def send_once(self, method: str, path: str, body: Any = None, **params: Any) -> Reply:
        headers = {**self._headers, "accept": "application/json"}
        if body is not None:
            is_lines = isinstance(body, bytes)
            headers["content-type"] = "application/x-ndjson" if is_lines else "application/json"
            body = body if is_lines else _json.dumps(body)
        try:
            meta, answer = self._transport.perform_request(
                method,
                f"{path}?{urlencode(params)}" if params else path,
                body=body,
                headers=headers,
                max_retries=0,
                retry_on_status=(),
                request_timeout=self.address.timeout,
            )
        except elastic_transport.TransportError as error:
            raise self._explain(error) from None
        self._reached = True
        self.is_elasticsearch |= meta.headers.get("x-elastic-product") == "Elasticsearch"
        reply = Reply(meta.status, answer)
        if reply.status == 401:
            verdict = "rejected the" if "authorization" in map(str.lower, headers) else "needs"
            raise StoreError(
                f"{self.name} {verdict} credentials (401). Check UCPHRASE_API_KEY, "
                "or --username and UCPHRASE_PASSWORD."
            )
        if reply.status in TRANSIENT and not is_block(reply.problem):
            raise UnavailableError(
                f"{self.name} is busy or down: {reply.problem}. Run again later; "
                "--max-rate lightens the load and --retries waits longer."
            )
        if reply.status < 400 and not (reply.ok and isinstance(answer, dict)):
            raise StoreError(
                f"{self.name} does not answer like Elasticsearch or OpenSearch. "
                "Check that --url names the cluster's HTTP port, and not Kibana or a sign-in page."
            )
        return reply

    @cached_property
    def has_point_in_time(self) -> bool:
        """Whether paging through a point in time is exact: OpenSearch needs 3.3."""
        if self.is_elasticsearch:
            return True
        reply = self.send("GET", "/")
        version = reply.body.get("version", {}) if reply.ok else {}
        number = tuple(int(part) for part in version.get("number", "0.0").split(".")[:2])
        return self.is_elasticsearch or (
            version.get("distribution") == "opensearch" and number >= (3, 3)
        )

    def _explain(self, error: elastic_transport.TransportError) -> StoreError:
        cause = reason(error.errors[0] if error.errors else error).split(">: ")[-1]
        if isinstance(error, elastic_transport.TlsError) and not self._reached:
            return StoreError(
                f"The TLS connection to {self.name} failed: {cause}. Give the cluster's CA with "
                "--ca-file or its --fingerprint, or use http:// if it has no TLS."
            )
        if isinstance(error, elastic_transport.ConnectionTimeout):
            return UnavailableError(
                f"{self.name} did not answer within {self.address.timeout:g} seconds. "
                "Check the cluster, or raise --timeout."
            )
        return UnavailableError(
            f"Cannot reach {self.name}: {cause}. Check that the cluster is running, "
            "and that --url has the right port and scheme (http or https)."
        )


def describe(error: Any, status: int) -> str:
    """A server's error object as one line, with its deepest cause."""
    if not isinstance(error, dict):
        return f"{str(error)[:300]} (HTTP {status})" if error else f"HTTP {status}"
    cause = (error.get("root_cause") or [error])[0]
    while isinstance(cause.get("caused_by"), dict):
        cause = cause["caused_by"]
    lines = dict.fromkeys(f"{part.get('type')}: {part.get('reason')}" for part in (error, cause))
    return " ".join("; ".join(lines).split())[:600]


def is_block(problem: str) -> bool:
    """An index block lasts until someone lifts it. A cluster that is starting up is not one."""
    return "cluster_block_exception" in problem and "SERVICE_UNAVAILABLE" not in problem


def path_to(index: str, endpoint: str = "") -> str:
    return f"/{quote(index, safe=',*')}" + (f"/{endpoint}" if endpoint else "")
