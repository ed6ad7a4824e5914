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
    query = ""
    if space and product != "kibana":
        headers["securitytenant"] = _as_header(space)
        _require_tenant(space, base, *_send(address, base, "GET", "/api/v1/auth/authinfo", headers))
        query = f"?security_tenant={quote(space, safe='')}"
    elif space:
        base += f"/s/{quote(space, safe='')}"
    form = {"file": ("dashboard.ndjson", file, "application/ndjson")}
    path = "/api/saved_objects/_import?overwrite=true"
    status, answer = _send(address, base, "POST", path, headers, form)
    if status == 200 and answer.get("success") is True:
        # Kibana gives an object a new id if another space already has that id.
        ids = {r.get("id"): r.get("destinationId") for r in answer.get("successResults", ())}
        return f"{base}/app/dashboards{query}#/view/{ids.get(dashboard) or dashboard}"
    raise StoreError(f"{base} did not import the dashboard: {_problem(status, answer)}")


def _as_header(tenant: str) -> str:
    """The security plugin does not decode its header, so the name must fit in one as it is."""
    if not tenant.isprintable() or tenant != tenant.strip() or max(tenant) > "\xff":
        raise UsageError(
            f"The tenant {tenant!r} cannot be named in an HTTP header. Write a file with `out`, "
            "and import it in that tenant by hand."
        )
    return tenant


def _require_tenant(tenant: str, base: str, status: int, account: dict[str, Any]) -> None:
    """Given a tenant that the user lacks, the security plugin silently takes another one."""
    if status == 404:
        raise StoreError(f"{base} has no tenants. Leave out `space`, or check `product`.")
    if status != 200 or "tenants" not in account:
        raise StoreError(f"{base} did not list its tenants: {_problem(status, account)}")
    # The private tenant is listed under the user's name, and the global one as `global_tenant`.
    names = {account.get("user_name"): "private", "global_tenant": "global"}
    writable = [names.get(name, name) for name, can in account["tenants"].items() if can]
    if {"__user__": "private", "global_tenant": "global"}.get(tenant, tenant) not in writable:
        raise StoreError(
            f"{base} has no tenant {tenant!r} that you may write to. For `space` you have: "
            f"{', '.join(sorted(writable)) or 'none'}."
        )


def _send(
    address: Address,
    base: str,
    method: str,
    path: str,
    headers: dict[str, str],
    form: dict[str, Any] | None = None,
) -> tuple[int, dict[str, Any]]:
    """Returns the reply's status and its JSON object, which is empty if it sent anything else."""
    tls: dict[str, Any] = {"ca_certs": address.ca_file, "assert_fingerprint": address.fingerprint}
    tls["cert_reqs"] = "CERT_NONE" if address.insecure or address.fingerprint else "CERT_REQUIRED"
    try:
        with urllib3.PoolManager(**tls if base.startswith("https:") else {}) as pool:
            reply = pool.request(
                method,
                base + path,
                fields=form,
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
        return reply.status, jsonio.loads(reply.data) | {}
    except (ValueError, TypeError):
        return reply.status, {}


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
