"""Sends saved objects to Kibana or OpenSearch Dashboards."""

from typing import Any
from urllib.parse import quote

import urllib3

from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import StoreError, UsageError, reason
from ucphrase_index._stores.cluster.address import Address


def import_objects(
    address: Address, product: str, space: str | None, file: bytes, dashboard: str
) -> str:
    """Imports `file` and returns the dashboard's URL. In OpenSearch, `space` is a tenant."""
    try:
        node, headers = address.node(), address.headers()
    except UsageError as error:
        raise UsageError(
            str(error).replace("`url`", "`kibana`").replace(":9200", ":5601")
        ) from None
    host = f"[{node.host}]" if ":" in node.host else node.host
    base = f"{node.scheme}://{host}:{node.port}{node.path_prefix}"
    headers["kbn-xsrf" if product == "kibana" else "osd-xsrf"] = "true"
    if space and product != "kibana":
        headers["securitytenant"] = quote(space, safe="")
    elif space:
        base += f"/s/{quote(space, safe='')}"
    tls: dict[str, Any] = {"ca_certs": address.ca_file, "assert_fingerprint": address.fingerprint}
    tls["cert_reqs"] = "CERT_NONE" if address.insecure or address.fingerprint else "CERT_REQUIRED"
    try:
        with urllib3.PoolManager(**tls if node.scheme == "https" else {}) as pool:
            reply = pool.request(
                "POST",
                f"{base}/api/saved_objects/_import?overwrite=true",
                fields={"file": ("dashboard.ndjson", file, "application/ndjson")},
                headers=headers,
                timeout=address.timeout,
                # This also turns off redirects, which would carry the credentials elsewhere.
                retries=False,
            )
    except (urllib3.exceptions.HTTPError, OSError) as error:
        cause = reason(error).split(">: ")[-1]
        raise StoreError(
            f"Cannot reach {base}: {cause}. Check `kibana` and `ca_file`, or write a file "
            "with `out`."
        ) from None
    try:
        answer = jsonio.loads(reply.data) | {}
    except (ValueError, TypeError):
        answer = {}
    if reply.status == 200 and answer.get("success") is True:
        # Kibana gives an object a new id if another space already has that id.
        ids = {r.get("id"): r.get("destinationId") for r in answer.get("successResults", ())}
        return f"{base}/app/dashboards#/view/{ids.get(dashboard) or dashboard}"
    raise StoreError(f"{base} did not import the dashboard: {_problem(reply.status, answer)}")


def _problem(status: int, answer: dict[str, Any]) -> str:
    if status in (401, 403):
        return (
            f"it refused the credentials ({status}). They need the right to manage saved objects."
        )
    if errors := answer.get("errors"):
        first = errors[0]
        return (
            f"{first.get('type')} {first.get('id')}: {first.get('error', {}).get('type')}. Check "
            "`product`."
        )
    message = str(answer.get("message", "it does not answer like Kibana"))[:300]
    return f"{message} (HTTP {status}). Check `kibana`, `space` and `product`."
