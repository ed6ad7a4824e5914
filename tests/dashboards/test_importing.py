"""The import's requests, against a stand-in for Kibana and OpenSearch Dashboards."""

import email
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support import corpus, run
from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._dashboards.importing import import_objects
from ucphrase_index._stores.cluster.address import Address

ACCOUNT = {
    "user_name": "me",
    "tenants": {
        "me": True,
        "global_tenant": True,
        "My Library": True,
        "Bücher": True,
        "Archive": False,
    },
}


class Kibana(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        form = email.message_from_bytes(
            f"content-type: {self.headers['content-type']}\n\n".encode() + body
        )
        self.server.seen.append((self.path, self.headers, form.get_payload(0)))
        self.do_GET()

    def do_GET(self):
        status, answer = self.server.answers.pop(0)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@contextmanager
def stand_in(*answers):
    with HTTPServer(("127.0.0.1", 0), Kibana) as server:
        server.seen, server.answers = [], list(answers)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def test_the_import_request_and_its_failures_against_a_stand_in(elastic):
    elastic.add(
        {key: {"title": source["title"], "abstract": ""} for key, source in corpus(5).items()}
    )
    assert (
        "is not enriched yet"
        in run("dashboards", elastic.name, "--out", "x", *elastic.flags, code=1).stderr
    )
    elastic.enrich()
    refused = {
        "success": False,
        "errors": [{"type": "search", "id": "x", "error": {"type": "unknown"}}],
    }
    with stand_in((200, {"success": True}), (200, refused), (401, {})) as kibana:
        url = f"http://me:hunter2@127.0.0.1:{kibana.server_port}/base"
        command = (
            "dashboards",
            elastic.name,
            "--kibana",
            url,
            "--space",
            "library",
            "--product",
            "kibana",
            *elastic.flags,
        )
        results = [run(*command, code=code) for code in (0, 1, 1)]
    assert "/base/s/library/app/dashboards" in results[0].stdout
    assert "--date-field" in results[0].stderr
    assert ("search x: unknown" in results[1].stderr, "credentials" in results[2].stderr) == (
        True,
        True,
    )
    assert not any("hunter2" in result.stdout + result.stderr for result in results)
    path, headers, file = kibana.seen[0]
    assert path == "/base/s/library/api/saved_objects/_import?overwrite=true"
    assert (headers["kbn-xsrf"], headers["authorization"][:6], file.get_filename()) == (
        "true",
        "Basic ",
        "dashboard.ndjson",
    )
    assert file.get_payload() == kibana.seen[1][2].get_payload()


def into_tenant(server, tenant):
    address = Address(url=f"http://127.0.0.1:{server.server_port}")
    return import_objects(address, "opensearch", tenant, b"{}", "ours")


@pytest.mark.parametrize(
    ("tenant", "in_link"),
    [("My Library", "My%20Library"), ("Bücher", "B%C3%BCcher"), ("global",) * 2, ("private",) * 2],
)
def test_a_tenant_is_sent_as_written_and_named_in_the_link(tenant, in_link):
    with stand_in((200, ACCOUNT), (200, {"success": True})) as server:
        link = into_tenant(server, tenant)
    assert server.seen[0][1]["securitytenant"] == tenant
    assert link.endswith(f"/app/dashboards?security_tenant={in_link}#/view/ours")


@pytest.mark.parametrize(
    ("tenant", "answer", "message"),
    [
        ("My Libary", (200, ACCOUNT), "you have: Bücher, My Library, global, private"),
        ("Archive", (200, ACCOUNT), "that you may write to"),
        ("My Library", (404, {}), "has no tenants"),
        ("My Library", (401, {}), "credentials"),
        ("Библиотека", (200, ACCOUNT), "by hand"),
        ("My Library\n", (200, ACCOUNT), "by hand"),
    ],
)
def test_nothing_is_imported_where_another_tenant_would_get_it(tenant, answer, message):
    with stand_in(answer) as server, pytest.raises((StoreError, UsageError), match=message):
        into_tenant(server, tenant)
    assert not server.seen
