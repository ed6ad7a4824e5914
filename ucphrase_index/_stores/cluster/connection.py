"""Every request to a cluster goes through here, to be retried and, if it fails, explained."""

import logging
import random
import time
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import elastic_transport
from elastic_transport import HttpHeaders, Transport

from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import StoreError, reason
from ucphrase_index._stores.cluster.address import Address
from ucphrase_index._stores.cluster.signing import Signer
from ucphrase_index._stores.errors import NotNowError

TRANSIENT = frozenset((429, 502, 503, 504))
_FIRST_WAIT = 0.25  # Seconds. The wait before a retry doubles with each attempt.
_MAX_WAIT = 30.0
_FIRST_CONTACT_RETRIES = 2  # Few, so that a wrong `url` fails quickly.

# The transport logs a traceback for each failed attempt. This module reports only the last.
logging.getLogger("elastic_transport").addHandler(logging.NullHandler())


class Reply(NamedTuple):
    status: int
    body: Any
    data: bytes = b""
    attempts: int = 1

    @property
    def ok(self) -> bool:
        return self.status < 300

    @property
    def problem(self) -> str:
        body = self.body if isinstance(self.body, dict) else {}
        # Amazon's gateway puts its errors in `message`. Only the first sentence is safe to show,
        # because the rest may repeat the request with its session token.
        message = str(body.get("message") or body.get("Message") or "")
        sentence = message.partition("\n")[0].partition(". ")[0].rstrip(".")
        return describe(body.get("error") or sentence, self.status)


class UnavailableError(NotNowError):
    """The cluster gave no usable answer, and might on a later try."""


class Connection:
    def __init__(self, transport: Any, headers: Mapping[str, str], address: Address) -> None:
        self._transport, self._headers, self.address = transport, dict(headers), address
        node = next(iter(transport.node_pool.all())).config
        self.name = f"{node.scheme}://{node.host}:{node.port}"
        self.is_elasticsearch = False
        self.strain = 0  # How often a request has had to be repeated, or has been slow.
        self._reached = False  # Whether the server has ever answered.
        self._closes_transport = False  # A transport borrowed from a user's client stays open.
        self._signer = Signer(address.aws_region) if address.aws_region else None

    @classmethod
    def to(cls, address: Address) -> "Connection":
        node = address.node()
        try:
            transport = Transport([node])
        except (ValueError, OSError) as error:
            raise StoreError(f"Cannot set up TLS: {reason(error)}.") from None
        connection = cls(transport, address.headers(), address)
        connection._closes_transport = True
        return connection

    @classmethod
    def through(cls, client: Any, address: Address) -> "Connection":
        """Use an `elasticsearch` client's transport and credentials, but not its product check."""
        # The client keeps its credentials as headers, and has no public way to read them.
        headers = {k: v for k, v in client._headers.items() if k.lower() != "accept"}
        return cls(client.transport, headers, address)

    def close(self) -> None:
        if self._closes_transport:
            self._transport.close()

    def attempts(self, retries: int | None = None) -> Iterator[int]:
        """Yields attempt numbers from 0, sleeping with jittered exponential back-off in between."""
        for attempt in range(1 + (self.address.retries if retries is None else retries)):
            if attempt:
                self.strain += 1
                time.sleep(min(_MAX_WAIT, _FIRST_WAIT * 2**attempt) * random.uniform(0.5, 1))
            yield attempt

    def call(self, method: str, path: str, body: Any = None, **params: Any) -> Any:
        """Sends a request that must succeed, and returns the reply's body."""
        return self.expect(self.send(method, path, body, **params), f"{method} {path}")

    def expect(self, reply: Reply, doing: str) -> Any:
        """Returns the reply's body, or raises an error that says what `doing` ran into."""
        if reply.status == 403 and "error" not in (reply.body or {"error": None}):
            raise StoreError(
                f"{self.name} denied {doing}: {reply.problem}. On Amazon OpenSearch Service, check "
                "`aws_region`, your AWS credentials and the domain's access policy."
            )
        if reply.status == 403 and "cluster_block" not in reply.problem:
            raise StoreError(
                f"{self.name} denied {doing}: {reply.problem}. "
                "Grant the privileges listed in docs/platforms.md."
            )
        if not reply.ok:
            raise StoreError(f"{self.name} refused {doing}: {reply.problem}.")
        return reply.body

    def send(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        raw: bool = False,
        check: Callable[[], object] | None = None,
        **params: Any,
    ) -> Reply:
        """Sends a request that is safe to repeat, and retries it after transient faults.

        `check` is called before each retry, and may raise to prevent it.
        """
        retries = None if self._reached else min(self.address.retries, _FIRST_CONTACT_RETRIES)
        for attempt in self.attempts(retries):
            if attempt and check:
                check()
            try:
                reply = self.send_once(method, path, body, raw=raw, **params)
                return reply._replace(attempts=attempt + 1)
            except UnavailableError as error:
                failure = error
        raise failure

    def send_once(
        self, method: str, path: str, body: Any = None, *, raw: bool = False, **params: Any
    ) -> Reply:
        """Sends a request without retries. With `raw`, a successful reply is not parsed."""
        headers = {**self._headers, "accept": "application/json"}
        if body is not None:
            is_lines = path.endswith("/_bulk")
            headers["content-type"] = "application/x-ndjson" if is_lines else "application/json"
            body = body if isinstance(body, bytes) else jsonio.dumps(body)
        target = f"{path}?{urlencode(params, quote_via=quote)}" if params else path
        meta, data = self._exchange(method, target, headers, body)
        self._reached = True
        self.is_elasticsearch |= meta.headers.get("x-elastic-product") == "Elasticsearch"
        is_unread = raw and meta.status < 300 and data.lstrip().startswith(b"{")
        answer = {} if is_unread else _parsed(data)
        reply = Reply(meta.status, answer, data)
        # Amazon also answers 401 to an operation that it does not offer.
        if reply.status == 401 and not reply.problem.startswith("Your request"):
            has_credentials = self._signer or "authorization" in map(str.lower, headers)
            raise StoreError(
                f"{self.name} {'rejected the' if has_credentials else 'needs'} credentials (401). "
                "Check `api_key`, or `username` and `password`, or `aws_region`."
            )
        if reply.status in TRANSIENT and not is_block(reply.problem):
            raise UnavailableError(
                f"{self.name} is busy or down: {reply.problem}. Run again later; "
                "`max_rate` lightens the load and `retries` waits longer."
            )
        if reply.status < 400 and not (reply.ok and isinstance(answer, dict)):
            raise StoreError(
                f"{self.name} does not answer like Elasticsearch or OpenSearch. "
                "Check that `url` names the cluster's HTTP port, and not Kibana or a sign-in page."
            )
        return reply

    def _exchange(
        self, method: str, target: str, headers: dict[str, str], body: bytes | None
    ) -> tuple[Any, bytes]:
        """Calls a node directly, for the reply's bytes, which `Transport` would parse and drop."""
        pool = self._transport.node_pool
        node = pool.get()
        if self._signer:
            headers["host"] = node.base_url.split("/")[2]
            headers = self._signer.signed(method, node.base_url + target, headers, body)
        try:
            meta, data = node.perform_request(
                method, target, body, HttpHeaders(headers), self.address.timeout
            )
        except elastic_transport.TransportError as error:
            pool.mark_dead(node)
            raise self._explain(error) from None
        pool.mark_live(node)
        return meta, data

    @cached_property
    def may_clear_scrolls(self) -> bool:
        return self.send("DELETE", "/_search/scroll", {"scroll_id": ["none"]}).status != 403

    @cached_property
    def has_point_in_time(self) -> bool:
        """Whether paging through a point in time is exact: OpenSearch needs 3.3."""
        return self.opensearch_version >= (3, 3) or self.is_elasticsearch

    @cached_property
    def opensearch_version(self) -> tuple[int, ...]:
        """The major and minor version, or (0, 0) if the server is no OpenSearch or does not say."""
        if self.is_elasticsearch:
            return 0, 0
        reply = self.send("GET", "/")
        version = reply.body.get("version", {}) if reply.ok else {}
        number = tuple(int(part) for part in version.get("number", "0.0").split(".")[:2])
        return number if version.get("distribution") == "opensearch" else (0, 0)

    def _explain(self, error: elastic_transport.TransportError) -> StoreError:
        cause = reason(error.errors[0] if error.errors else error).split(">: ")[-1]
        if isinstance(error, elastic_transport.TlsError) and not self._reached:
            return StoreError(
                f"The TLS connection to {self.name} failed: {cause}. Give the cluster's CA with "
                "`ca_file` or its `fingerprint`, or use http:// if it has no TLS."
            )
        if isinstance(error, elastic_transport.ConnectionTimeout):
            return UnavailableError(
                f"{self.name} did not answer within {self.address.timeout:g} seconds. "
                "Check the cluster, or raise `timeout`."
            )
        return UnavailableError(
            f"Cannot reach {self.name}: {cause}. Check that the cluster is running, "
            "and that `url` has the right port and scheme (http or https)."
        )


def _parsed(data: bytes) -> Any:
    try:
        return jsonio.loads(data)
    except ValueError:
        return None


def describe(error: Any, status: int) -> str:
    """Returns a server's error object as one line, with its deepest cause."""
    if not isinstance(error, dict):
        return f"{str(error)[:300]} (HTTP {status})" if error else f"HTTP {status}"
    cause = (error.get("root_cause") or [error])[0]
    while isinstance(cause.get("caused_by"), dict):
        cause = cause["caused_by"]
    lines = dict.fromkeys(f"{part.get('type')}: {part.get('reason')}" for part in (error, cause))
    return " ".join("; ".join(lines).split())[:600]


def is_block(problem: str) -> bool:
    """Whether `problem` is a lasting index block, and not just a cluster that is starting up."""
    return "cluster_block_exception" in problem and "SERVICE_UNAVAILABLE" not in problem


def path_to(index: str, endpoint: str = "") -> str:
    return f"/{quote(index, safe=',*')}" + (f"/{endpoint}" if endpoint else "")
