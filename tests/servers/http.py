"""A plain HTTP client, so that tests look at a server without the code under test."""

import base64
import json
import ssl
import time
import urllib.request
from dataclasses import dataclass


@dataclass
class Server:
    name: str
    url: str
    password: str | None = None  # Of `username`.
    ca_file: str | None = None
    api_key: str | None = None
    username: str = "elastic"

    def request(self, method, path, body=None):
        status, data = self.exchange(method, path, body)
        return status, json.loads(data or "{}")

    def exchange(self, method, path, body=None):
        """The status, and the reply's bytes."""
        headers = {"content-type": "application/json"}
        if self.api_key:
            headers["authorization"] = f"ApiKey {self.api_key}"
        if self.password:
            login = f"{self.username}:{self.password}".encode()
            headers["authorization"] = "Basic " + base64.b64encode(login).decode()
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        context = ssl.create_default_context(cafile=self.ca_file) if self.ca_file else None
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        direct = urllib.request.OpenerDirector()  # With no proxy, whatever the environment says.
        direct.add_handler(
            urllib.request.HTTPSHandler(context=context)
            if context
            else urllib.request.HTTPHandler()
        )
        with direct.open(request, timeout=120) as reply:
            return reply.status, reply.read()

    def __call__(self, method, path, body=None):
        status, answer = self.request(method, path, body)
        assert status < 300 and not answer.get("errors"), str(answer)[:2000]
        return answer

    def add(self, index, documents, verb="index", **meta):
        """`documents` maps ids to sources."""
        lines = [
            x for id_, source in documents.items() for x in ({verb: {"_id": id_, **meta}}, source)
        ]
        self(
            "POST",
            f"/{index}/_bulk?refresh=true",
            "".join(json.dumps(x) + "\n" for x in lines).encode(),
        )

    def sources(self, index):
        self("POST", f"/{index}/_refresh")
        found, page = {}, self("POST", f"/{index}/_search?scroll=2m", {"size": 2000})
        while page["hits"]["hits"]:
            found |= {hit["_id"]: hit["_source"] for hit in page["hits"]["hits"]}
            page = self(
                "POST", "/_search/scroll", {"scroll": "2m", "scroll_id": page["_scroll_id"]}
            )
        self.request("DELETE", "/_search/scroll", {"scroll_id": page["_scroll_id"]})
        return found

    def indices(self, part=""):
        return sorted(name for name in self("GET", "/_alias") if part in name and name[0] != ".")

    def wait(self, is_alive=lambda: True, seconds=240):
        deadline = time.monotonic() + seconds
        while is_alive() and time.monotonic() < deadline:
            try:
                health = "/_cluster/health?wait_for_status=yellow&timeout=5s"
                if self.exchange("GET", health)[0] == 200:
                    return True
            except OSError:
                pass
            time.sleep(0.3)
        return False
