"""TLS, credentials and least privilege, on both products with security on."""

import base64
import hashlib
import json
import re
import secrets
import ssl
from pathlib import Path

import elasticsearch
import pytest

from tests.servers.http import Server
from tests.servers.service import service_for
from tests.support import FIELDS, ROOT, corpus, run, without_enrichment
from ucphrase_index import Index, StoreError, UsageError
from ucphrase_index._stores.cluster.address import Address
from ucphrase_index._stores.cluster.connection import Connection


@pytest.fixture
def papers(secure):
    secure.add("papers", documents := corpus(10))
    yield documents
    for name in secure.indices():
        secure("DELETE", f"/{name}")


def documented_role(number=0):
    """Elasticsearch's, or with 1 OpenSearch's."""
    page = (ROOT / "docs/platforms.md").read_text()
    return json.loads(re.findall(r"```json\n(.*?)```", page, re.DOTALL)[number])


def api_key(server, role):
    return server(
        "POST", "/_security/api_key", {"name": "test", "role_descriptors": {"role": role}}
    )


def as_user(server, **credentials):
    return Index("papers", url=server.url, ca_file=server.ca_file, **credentials)


def test_the_documented_role_is_enough_for_every_command(secure, papers, written_through):
    index = as_user(secure, api_key=api_key(secure, documented_role())["encoded"])
    assert index.enrich(fields=FIELDS, workers=1).written == 10
    assert index.enrich().written == 0
    assert index.enrich(top_k=2).vocabulary == len(index.vocab(top=None))
    assert (index.search("study").total, index.status().current) == (10, 10)
    assert index.clean().written == 10
    assert (secure.sources("papers"), secure.indices()) == (papers, ["papers"])
    assert [name[:20] for name in written_through] == ["ucphrase_pin_papers_"]
    assert secure("GET", "/papers/_alias") == {"papers": {"aliases": {}}}


@pytest.mark.parametrize(("entry", "privilege"), [(0, "index"), (1, "manage")])
def test_a_missing_privilege_is_named_before_any_write(secure, papers, entry, privilege):
    role = documented_role()
    role["indices"][entry]["privileges"].remove(privilege)
    with pytest.raises(StoreError, match=f"lack the privileges: {privilege} on"):
        as_user(secure, api_key=api_key(secure, role)["encoded"]).enrich(fields=FIELDS)
    assert (secure.sources("papers"), secure.indices()) == (papers, ["papers"])


def test_a_reader_can_enrich_into_a_side_index(secure, papers):
    role = documented_role()
    role["indices"][0]["privileges"].remove("index")
    key = api_key(secure, role)
    index = as_user(secure, api_key=f"{key['id']}:{key['api_key']}")
    assert index.enrich(fields=FIELDS, dest="ucphrase-papers", workers=1).written == 10
    assert secure.sources("papers") == papers


def test_a_user_who_may_only_index_gets_tagged_documents(secure, papers):
    admin = ["--url", secure.url, "--ca-file", secure.ca_file]
    role = documented_role() | {"cluster": ["manage_pipeline"]}
    role["indices"][0]["privileges"].append("manage")
    role["indices"].append({"names": ["*"], "privileges": ["view_index_metadata"]})
    admin += ["--api-key", api_key(secure, role)["encoded"]]
    reader = {"indices": [{"names": ["ucphrase-state"], "privileges": ["read"]}]}
    writer = {"indices": [{"names": ["papers"], "privileges": ["create_doc"]}]}
    index = as_user(secure, username="elastic", password=secure.password)
    index.enrich(fields=FIELDS, workers=1)
    with service_for(
        secure, "--ca-file", secure.ca_file, "--api-key", api_key(secure, reader)["encoded"]
    ):
        run("pipeline", "papers", "--set-default", *admin)
        application = Server(
            "writer", secure.url, ca_file=secure.ca_file, api_key=api_key(secure, writer)["encoded"]
        )
        application.add("papers", {"new": papers["1"]}, "create")
        denied = application.request(
            "PUT", "/other/_create/1?pipeline=ucphrase-papers", papers["1"]
        )
    assert denied[0] == 403
    sources = secure.sources("papers")
    assert sources["new"] == sources["1"]
    run("pipeline", "papers", "--remove", *admin)


@pytest.fixture
def written_through(monkeypatch):
    """The names that documents are written through."""
    names, send = set(), Connection.send_once

    def recording(self, method, path, body=None, **params):
        if path == "/_bulk" and b'"text_hash"' in body:
            names.add(json.loads(body.partition(b"\n")[0])["index"]["_index"])
        return send(self, method, path, body, **params)

    monkeypatch.setattr(Connection, "send_once", recording)
    return names


def test_a_role_from_before_pins_still_works_without_one(secure, papers, written_through):
    role = documented_role()
    role["indices"][0]["privileges"].remove("indices:admin/aliases")
    del role["indices"][2]
    index = as_user(secure, api_key=api_key(secure, role)["encoded"])
    assert index.enrich(fields=FIELDS, workers=1).written == index.clean().written == 10
    assert (secure.sources("papers"), written_through) == (papers, {"papers"})


@pytest.fixture
def opensearch_user(secure_opensearch):
    """Makes a user with a role, and gives their handle on the index `papers`."""
    server = secure_opensearch
    server.add("papers", corpus(10))

    def make(role):
        name, password = f"u{secrets.token_hex(4)}", f"Aa1!{secrets.token_hex(12)}"
        server("PUT", f"/_plugins/_security/api/roles/{name}", role)
        user = {"password": password, "opendistro_security_roles": [name]}
        server("PUT", f"/_plugins/_security/api/internalusers/{name}", user)
        return as_user(server, username=name, password=password)

    yield make
    for name in server.indices():
        server("DELETE", f"/{name}")


def open_contexts(server):
    [node] = server("GET", "/_nodes/stats/indices/search")["nodes"].values()
    return node["indices"]["search"]["open_contexts"]


@pytest.mark.parametrize("more", [[], ["cluster:monitor/main"]])
def test_the_documented_opensearch_role_is_enough_for_every_command(
    secure_opensearch, opensearch_user, written_through, more
):
    """Where it may read the version, it pages through a point in time, and else by scroll."""
    role = documented_role(1)
    role["cluster_permissions"] += more
    index = opensearch_user(role)
    assert index.enrich(fields=FIELDS, date_field="date", workers=1).written == 10
    assert index.enrich(top_k=2).vocabulary == len(index.vocab(top=None))
    assert (index.search("study").total, index.status().current) == (10, 10)
    assert index.trends() == []
    assert index.clean().written == 10
    assert secure_opensearch.sources("papers") == corpus(10)
    assert secure_opensearch("GET", "/papers,ucphrase*/_alias") == {"papers": {"aliases": {}}}
    assert (open_contexts(secure_opensearch), len(written_through)) == (0, 1)
    assert written_through.pop().startswith("ucphrase_pin_papers_")


def test_no_scroll_is_opened_that_could_not_be_closed(secure_opensearch, opensearch_user):
    role = documented_role(1)
    role["cluster_permissions"].remove("indices:data/read/scroll*")
    with pytest.raises(StoreError, match="may not close a scroll"):
        opensearch_user(role).enrich(fields=FIELDS)
    assert open_contexts(secure_opensearch) == 0


@pytest.mark.parametrize("limit", [{"fls": ["~pages"]}, {"masked_fields": ["date"]}])
def test_a_user_who_cannot_see_whole_documents_does_not_write_them(
    secure_opensearch, opensearch_user, limit
):
    role = documented_role(1)
    role["index_permissions"][0] |= limit
    index = opensearch_user(role)
    with pytest.raises(StoreError, match=r"Field- and document-level security.*`dest"):
        index.enrich(fields=FIELDS)
    assert secure_opensearch.indices() == ["papers"]

    opensearch_user(documented_role(1)).enrich(fields=FIELDS, workers=1)
    with pytest.raises(StoreError, match="Field- and document-level security"):
        index.clean()
    assert without_enrichment(secure_opensearch.sources("papers")) == corpus(10)


def test_tls_is_verified_by_default_and_by_fingerprint(secure, papers):
    login = {"url": secure.url, "username": "elastic", "password": secure.password}
    digest = hashlib.sha256(ssl.PEM_cert_to_DER_cert(Path(secure.ca_file).read_text())).hexdigest()
    for trust in ({}, {"fingerprint": "ab" * 32}):
        with pytest.raises(StoreError, match=r"TLS.*`ca_file`"):
            Index("papers", **login, **trust).search()
    for trust in ({"fingerprint": digest}, {"ca_file": secure.ca_file}, {"insecure": True}):
        assert Index("papers", **login, **trust).search().total == 10


def test_the_callers_client_brings_its_credentials(secure, papers):
    login = ("elastic", secure.password)
    with elasticsearch.Elasticsearch(
        secure.url, ca_certs=secure.ca_file, basic_auth=login
    ) as client:
        assert Index("papers", client=client).enrich(fields=FIELDS, workers=1).written == 10
    assert without_enrichment(secure.sources("papers")) == papers


def test_wrong_credentials_get_one_line_that_does_not_repeat_them(secure, papers):
    in_url = secure.url.replace("://", "://elastic:hunter2@")
    for flags in (
        ["--url", in_url],
        ["--url", secure.url, "--api-key", "hunter2"],
        ["--url", secure.url],
    ):
        done = run(
            "enrich", "papers", "--field", "title", "--ca-file", secure.ca_file, *flags, code=1
        )
        [line] = done.stderr.splitlines()
        assert "credentials (401)" in line
        assert "hunter2" not in line
    assert secure.sources("papers") == papers


def test_a_cloud_id_names_a_host_with_verified_tls():
    node = Address(
        cloud_id="name:" + base64.b64encode(b"cloud.invalid:9243$abc$def").decode()
    ).node()
    assert (node.scheme, node.host, node.port, node.verify_certs) == (
        "https",
        "abc.cloud.invalid",
        9243,
        True,
    )


@pytest.mark.parametrize(
    "options",
    [{"url": "127.0.0.1:9200"}, {"url": "http://a:hunter2/x@127.0.0.1"}, {"cloud_id": "hunter2"}],
)
def test_a_malformed_address_is_refused_without_being_shown(options):
    with pytest.raises(UsageError) as caught:
        Address(**options).node()
    assert "hunter2" not in str(caught.value)
