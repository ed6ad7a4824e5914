"""The product's own servers, started as a user would."""

import http.client
import json
import re
import signal
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

from tests.support import start


class Running:
    def __init__(self, process, token):
        self.process, self.token, self.log = process, token, ""
        while not (found := re.search(r"(?<!--url )https?://127\S+", self.log)):
            line = process.stderr.readline()
            assert line, self.log
            self.log += line
        self.url = found[0]
        self.reader = threading.Thread(target=self._read_log)
        self.reader.start()

    def _read_log(self):
        self.log += self.process.stderr.read()

    def request(self, path, body=None, context=None, **headers):
        """The status, and the body, parsed if it is JSON."""
        host = urlsplit(self.url).netloc
        connection = (
            http.client.HTTPSConnection(host, context=context)
            if context
            else http.client.HTTPConnection(host)
        )
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = ({"authorization": f"Bearer {self.token}"} if self.token else {}) | headers
        try:
            connection.request("GET" if body is None else "POST", path, data, headers)
            reply = connection.getresponse()
            text = reply.read().decode()
        finally:
            connection.close()
        is_json = "json" in reply.getheader("content-type", "")
        return reply.status, json.loads(text) if is_json else text


@contextmanager
def serving(*arguments, token=None):
    with start(*arguments, *(["--token", token] if token else [])) as process:
        try:
            running = Running(process, token)
            yield running
        finally:
            process.send_signal(signal.SIGCONT)
            process.terminate()
            process.wait(120)
        running.reader.join()
    assert "Traceback" not in running.log, running.log


def service_for(server, *options, workers=1):
    """The one that `server`'s plugin calls."""
    place = ["--url", server.url, "--port", server.service_port, "--workers", workers]
    return serving("serve", *place, *options, token=server.token)
