"""An HTTP proxy on loopback that passes nothing on, and keeps what it was asked for."""

import os
import socketserver
import threading

_VARIABLES = ("http_proxy", "https_proxy", "all_proxy")


class Recorder(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def intercept(self, monkeypatch):
        """Make this the proxy of every process that the test starts."""
        for name in [name for name in os.environ if name.lower() == "no_proxy"]:
            monkeypatch.delenv(name)
        for name in (*_VARIABLES, *map(str.upper, _VARIABLES)):
            monkeypatch.setenv(name, f"http://127.0.0.1:{self.server_address[1]}")


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.requests.append(self.rfile.readline().decode().strip())
        self.wfile.write(b"HTTP/1.1 502 Not passed on\r\ncontent-length: 0\r\n\r\n")
