"""`serve`, over real HTTP."""

import json
import re
import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
import trustme

from tests.servers.service import serving
from tests.support import FIELDS, corpus, run, wait_for
from ucphrase_index._catalog.settings import read_settings, write_settings

TEXT = "\U0001f9ea Tidal energy grows. \ud800 Tidal energy pays."
SERVE = ("serve", "--port", 0, "--workers", 1)


@pytest.fixture(scope="module")
def service():
    with serving(*SERVE, "--max-bytes", 500_000, "--max-queue", 50, token="hunter2") as running:
        yield running
    assert "hunter2" not in running.log


def test_a_text_a_document_and_a_batch_get_the_taggers_result(service, tagger):
    expected = {"enrichment": tagger.tag(TEXT)}
    assert service.request("/tag", {"text": TEXT}) == (200, expected)
    assert service.request("/tag", {"document": {"text": TEXT}}) == (200, expected)
    deep = json.loads("[" * 150 + "]" * 150)
    _, answer = service.request("/tag", {"documents": [{"text": deep}, {"text": TEXT}, {}]})
    assert "nested" in answer["results"][0]["error"]
    assert answer["results"][1:] == [expected, {"enrichment": tagger.tag({})}]


@pytest.mark.parametrize(
    ("body", "headers", "status", "message"),
    [
        (b'{"text": ', {}, 400, "not valid JSON"),
        (b"\xff\xfe\xfd", {}, 400, "not valid JSON"),
        (b"[" * 100_000, {}, 400, "nested"),
        ([], {}, 422, "must be an object"),
        ({}, {}, 422, "exactly one"),
        ({"text": 5}, {}, 422, "text"),
        ({"document": {"title": "a"}}, {}, 422, "Give 'fields'"),
        ({"index": "absent", "text": "a"}, {}, 404, "no stored settings"),
        ({"documents": ["a"]}, {}, 422, "documents.0"),
        ({"text": "a", "feilds": ["b"]}, {}, 422, "feilds"),
        ({"text": "a" * 3_000_000}, {}, 413, "--max-bytes"),
        ({"documents": [{}] * 51}, {}, 413, "--max-queue"),
        ({"text": "a"}, {"authorization": "Bearer wrong\xe9"}, 401, "token"),
        ({"text": "a"}, {"authorization": ""}, 401, "token"),
    ],
    ids=range(14),
)
def test_a_bad_request_gets_a_clear_4xx_and_the_service_carries_on(
    service, body, headers, status, message
):
    answer = service.request("/tag", body, **headers)
    assert answer[0] == status
    assert message in answer[1]["error"]
    assert service.request("/tag", {"text": "Sea ice melts."})[0] == 200


def test_concurrent_requests_are_batched_and_a_full_queue_gives_429(service):
    def batches():
        return float(
            re.search(r"ucphrase_batch_documents_count (\S+)", service.request("/metrics")[1])[1]
        )

    before = batches()
    with ThreadPoolExecutor(70) as pool:
        slow = pool.submit(service.request, "/tag", {"text": "Sand dunes move. " * 28_000})
        wait_for(lambda: batches() > before)
        statuses = list(
            pool.map(
                lambda _: service.request("/tag", {"documents": [{"text": TEXT}] * 5})[0], range(30)
            )
        )
    assert (slow.result()[0], set(statuses)) == (200, {200, 429})
    assert batches() - before - 1 < statuses.count(200)


def test_health_and_the_description_need_no_token_and_metrics_do(service):
    assert service.request("/health", authorization="") == (200, {"status": "ok"})
    schema = service.request("/openapi.json", authorization="")[1]["paths"]["/tag"]["post"]
    assert (
        "documents" in schema["requestBody"]["content"]["application/json"]["schema"]["properties"]
    )
    assert service.request("/metrics", authorization="")[0] == 401


def test_an_index_is_followed_through_changes_and_a_missing_model_is_reported(elastic, tmp_path):
    documents = elastic.add(corpus(30))
    request = {"index": elastic.name, "document": documents["3"]}
    with serving(*SERVE, *elastic.flags) as service:
        assert service.request("/tag", request)[0] == 404
        assert service.request("/tag", request, host="rebound.invalid")[0] == 403
        for options in ({}, {"rerank": True}, {"top_k": 2}):
            elastic.add({f"{len(options)}-{n}": d for n, d in corpus(9, seed=len(options)).items()})
            elastic.enrich(**options)
            expected = {"enrichment": elastic.sources()["3"]["ucphrase"]}
            wait_for(lambda expected=expected: service.request("/tag", request)[1] == expected, 30)
        _, answer = service.request(
            "/completion", {"index": elastic.name, "input": json.dumps(documents["3"])}
        )
        assert json.loads(answer["result"]) == expected["enrichment"]
        assert service.request("/tag", request | {"fields": FIELDS[:1]})[0] == 409
        settings = replace(
            read_settings(elastic.store, elastic.name), model=str(tmp_path), model_id="0" * 16
        )
        write_settings(elastic.store, elastic.name, settings)
        wait_for(lambda: service.request("/tag", request)[0] == 424, 30)
        assert "which this service lacks" in service.request("/health")[1]["problems"][elastic.name]


def test_tls_and_a_shutdown_that_answers_a_request_in_flight():
    authority, context = trustme.CA(), ssl.create_default_context()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path("both.pem")
    authority.configure_trust(context)
    body = json.dumps({"text": "The sea ice is melting."}).encode()
    with serving(*SERVE, "--tls-cert", "both.pem") as service:
        plain = socket.create_connection(("127.0.0.1", urlsplit(service.url).port))
        with context.wrap_socket(plain, server_hostname="127.0.0.1") as client:
            client.sendall(
                b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % len(body)
            )
            assert service.request("/health", context=context)[0] == 200
            service.process.terminate()
            time.sleep(0.5)
            client.sendall(body)
            assert b'"keyphrases":["sea ice"' in client.makefile("rb").read()
        assert service.process.wait(60) == 0


def test_another_address_needs_a_token():
    assert "needs a token" in run("serve", "--host", "0.0.0.0", code=2).stderr


def test_stalled_uploads_show_in_the_health_and_are_then_cut_off(service):
    address, body = urlsplit(service.url), {"text": "Sea ice. " * 5000}
    head = b"POST /tag HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer hunter2\r\n"
    with ExitStack() as stack:
        uploads = [
            stack.enter_context(socket.create_connection((address.hostname, address.port), 60))
            for _ in range(4)
        ]
        for upload in uploads:
            upload.sendall(head + b"content-length: 500000\r\n\r\n" + b" " * 499_000)
        time.sleep(2)  # A request now would take room that the uploads still need.
        assert service.request("/tag", body)[0] == 429
        assert service.request("/health")[1]["status"] == "degraded"
        assert {upload.recv(12) for upload in uploads} == {b"HTTP/1.1 408"}
    assert service.request("/tag", body)[0] == 200
    assert service.request("/health")[1]["status"] == "ok"


def test_the_workers_of_a_replaced_thesaurus_are_stopped(embedded):
    def subjects():
        request = {"index": embedded.name, "text": "Sea ice and coral reefs"}
        return service.request("/tag", request)[1]["enrichment"].get("subjects")

    embedded.add(corpus(5))
    with serving("serve", "--port", 0, "--workers", 2, *embedded.flags) as service:
        for heading in ("Sea ice", "Coral reefs"):
            Path("headings.txt").write_text(heading)
            embedded.enrich(thesaurus="headings.txt")
            wait_for(lambda: subjects() == [heading])  # noqa: B023
            # Two for requests that name no index, and two for this one.
            wait_for(lambda: len(psutil.Process(service.process.pid).children()) == 4, 10)
