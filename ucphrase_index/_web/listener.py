"""What the service and the explorer share: a socket, a guard on the Host header, a clean stop."""

import ipaddress
import signal
import socket
import ssl
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from ucphrase_index._base.errors import UCPhraseError, UsageError, reason

_KEEP_ALIVE = 75  # Longer than clients keep an idle connection, so that none is closed under them.
_DRAIN_SECONDS = 120


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def names_loopback(host_header: str) -> bool:
    """False when a web page has pointed a name of its own at this machine to read from it."""
    if host_header.startswith("["):
        return is_loopback(host_header[1:].partition("]")[0])
    return is_loopback(host_header.partition(":")[0])


@dataclass(frozen=True)
class Listener:
    host: str
    port: int
    tls_cert: str | None = None
    tls_key: str | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.port < 65536:
            raise UsageError("`port` must be from 0 to 65535.")
        if self.tls_key and not self.tls_cert:
            raise UsageError("`tls_key` needs `tls_cert`.")
        if self.tls_cert:
            try:
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.load_cert_chain(self.tls_cert, self.tls_key, password="")
            except OSError as error:
                raise UsageError(
                    f"Cannot use `tls_cert` and `tls_key`: {reason(error)}. "
                    "Give a PEM certificate and its unencrypted key."
                ) from None

    def serve(self, app: Any, announce: Callable[[str], object]) -> bool:
        """Until a signal, and then until every request is answered. True if it was Ctrl-C."""
        import uvicorn

        is_v6 = ":" in self.host
        try:
            bound = socket.create_server(
                (self.host, self.port),
                family=socket.AF_INET6 if is_v6 else socket.AF_INET,
                backlog=2048,
            )
        except OSError as error:
            raise UCPhraseError(
                f"Cannot listen on {self.host}, port {self.port}: {reason(error)}. "
                "Give another `port` or `host`."
            ) from None
        bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(
            uvicorn.Config(
                app,
                log_level="error",
                access_log=False,
                server_header=False,
                lifespan="off",
                ws="none",
                timeout_keep_alive=_KEEP_ALIVE,
                timeout_graceful_shutdown=_DRAIN_SECONDS,
                ssl_certfile=self.tls_cert,
                ssl_keyfile=self.tls_key,
            )
        )
        received = []

        def note(number: int, _: object) -> None:
            received.append(number)
            server.should_exit = True

        with bound, ExitStack() as stack:
            # Uvicorn raises its signal again once it has drained, which must not end the process.
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, note))
            scheme, host = (
                "https" if self.tls_cert else "http",
                f"[{self.host}]" if is_v6 else self.host,
            )
            announce(f"{scheme}://{host}:{bound.getsockname()[1]}")
            server.run([bound])
        return signal.SIGINT in received
