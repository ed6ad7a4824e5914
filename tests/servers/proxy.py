"""A proxy in front of a real server, for the faults that a server cannot be made to show."""

import http.client
import json
import random
import re
import socket
import struct
import threading
import time
from collections import Counter
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


@dataclass
class Exchange:
    """One request. A rule returns `(status, body)`, `RESET`, or None to let it through."""

    method: str
    path: str
    body: bytes
    upstream: str
    headers: dict  # For the answer.
    received: dict  # The request's headers.

    @property
    def is_update(self):
        return (
            self.path.startswith("/_bulk")
            and b'"recipe"' in self.body[:200_000]
            and re.search(b'"if_seq_no"|"external_gte"', self.body.partition(b"\n")[0]) is not None
        )

    @property
    def is_later_page(self):
        return self.method == "POST" and (
            b"search_after" in self.body or self.path.startswith("/_search/scroll")
        )

    def forward(self, body=None):
        status, data = self.relay(body)
        return status, json.loads(data)

    def relay(self, body=None):
        """The server's status and bytes."""
        connection = http.client.HTTPConnection(urlsplit(self.upstream).netloc, timeout=120)
        try:
            headers = {"content-type": "application/json"}
            connection.request(
                self.method, self.path, (self.body if body is None else body) or None, headers
            )
            reply = connection.getresponse()
            if product := reply.getheader("x-elastic-product"):
                self.headers["x-elastic-product"] = product
            return reply.status, reply.read()
        finally:
            connection.close()

    def rejecting(self, refuse):
        """Forward a bulk request less the items that `refuse(position)`, which get a 429."""
        lines = self.body.splitlines(keepends=True)
        items = [(lines[i] + lines[i + 1], refuse(i // 2)) for i in range(0, len(lines), 2)]
        kept = b"".join(item for item, refused in items if not refused)
        status, answer = self.forward(kept) if kept else (200, {"items": []})
        if status != 200:
            return status, answer
        done = iter(answer["items"])
        busy = {
            "update": {
                "status": 429,
                "error": {"type": "es_rejected_execution_exception", "reason": "full"},
            }
        }
        return 200, {"items": [busy if refused else next(done) for _, refused in items]}

    def with_failed_shard(self):
        status, page = self.forward()
        if status == 200:
            page["_shards"] |= {
                "failed": 1,
                "failures": [{"reason": {"type": "io_exception", "reason": "disk"}}],
            }
            del page["hits"]["hits"][::2]
        return status, page


RESET = (0, None)
EXPIRED = (
    404,
    {"error": {"type": "search_context_missing_exception", "reason": "No search context found"}},
)


def once(applies, *actions):
    """A rule that answers the first requests that it applies to, one action each."""
    left = list(actions)

    def rule(exchange):
        return left.pop(0)(exchange) if applies(exchange) and left else None

    rule.left = left
    return rule


class Proxy(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, upstream, rule=lambda exchange: None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream, self.rule = upstream, rule
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients are killed and time out here on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def _answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        received = {name.lower(): value for name, value in self.headers.items()}
        exchange = Exchange(self.command, self.path, body, self.server.upstream, {}, received)
        try:
            status, answer = self.server.rule(exchange) or exchange.relay()
        except (OSError, http.client.HTTPException):
            status, answer = 502, {}
        if not status:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            return self.connection.close()
        data = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        for header in (
            exchange.headers | {"content-type": "application/json", "content-length": len(data)}
        ).items():
            self.send_header(*header)
        self.end_headers()
        return self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_DELETE = _answer

    def log_message(self, *_):
        pass


class Storm:
    """A rule that deals every kind of fault, seeded: each once at first, then by chance."""

    def __init__(self, seed, chance, stall, max_bytes):
        self.seen = Counter()
        self._random, self._chance, self._stall, self._max_bytes = (
            random.Random(seed),
            chance,
            stall,
            max_bytes,
        )
        self._writes = ["429", "502", "503", "504", "stall", "reset", "lost answer", "items"]
        self._reads = ["expired", "failed shard", "503 on a page"]
        self._lock = threading.Lock()

    @property
    def kinds(self):
        return {*self._writes, *self._reads, "413"}

    def __call__(self, exchange):
        if len(exchange.body) > self._max_bytes:
            self.seen["413"] += 1
            return 413, {}
        kinds = (
            self._writes if exchange.is_update else self._reads if exchange.is_later_page else []
        )
        with self._lock:
            due = [kind for kind in kinds if not self.seen[kind]]
            if not kinds or self._random.random() > (0.6 if due else self._chance):
                return None
            kind = self._random.choice(due or kinds)
            self.seen[kind] += 1
        if kind == "stall":
            time.sleep(self._stall)
        elif kind == "lost answer":
            exchange.forward()
        elif kind == "items":
            return exchange.rejecting(lambda position: position % 3 == 0)
        elif kind == "failed shard":
            return exchange.with_failed_shard()
        elif kind[0].isdigit():
            return int(kind[:3]), {}
        return EXPIRED if kind == "expired" else RESET
