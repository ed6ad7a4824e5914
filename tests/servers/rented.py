"""Proxy rules that imitate what rented clusters are documented to refuse and to hide."""

import hashlib
import hmac
import json
import re
from urllib.parse import quote

_SERVERLESS_APIS = re.compile(r"/_(flush|forcemerge|nodes|stats|cluster/(health|settings))\b")
_SERVERLESS_SETTINGS = ("auto_expand_replicas", "number_of_", "translog.")
_SHOWN_SETTINGS = ("index.blocks.", "index.default_pipeline", "index.final_pipeline")


def _error(status, kind, reason):
    return status, {"error": {"type": kind, "reason": reason}}


def elastic_serverless(exchange):
    path, unavailable = (
        exchange.path.partition("?")[0],
        "not available when running in serverless mode",
    )
    if _SERVERLESS_APIS.search(path):
        reason = f"Request for uri [{path}] exists but is {unavailable}"
        return _error(410, "api_not_available_exception", reason)
    if b'"routing"' in exchange.body or "routing=" in exchange.path:
        return _error(400, "illegal_argument_exception", f"Custom routing is {unavailable}")
    is_index = re.fullmatch("/[^_/][^/]*", path)
    if exchange.method == "PUT" and (is_index or path.endswith("/_settings")):
        body = json.loads(exchange.body)
        names = body.get("settings", {}) if is_index else body
        if refused := [f"index.{name}" for name in names if name.startswith(_SERVERLESS_SETTINGS)]:
            reason = f"Settings [{','.join(refused)}] are {unavailable}"
            return _error(400, "illegal_argument_exception", reason)
    if exchange.method == "GET" and is_index:
        status, found = exchange.forward()
        for index in found.values() if status == 200 else ():
            shown = (name for name in index["settings"] if name.startswith(_SHOWN_SETTINGS))
            index["settings"] = {name: index["settings"][name] for name in shown}
        return status, found
    return None


class AmazonDomain:
    """Checks each request's SigV4 signature, by AWS's description and not by its library."""

    def __init__(self, key_id, secret, region):
        self._key_id, self._secret, self._region = key_id, secret, region

    def __call__(self, exchange):
        given = exchange.received.get("authorization", "")
        if not (names := re.search("SignedHeaders=([^,]+)", given)):
            return 403, {"Message": "User: anonymous is not authorized to perform: es:ESHttpGet"}
        expected, canonical = self._authorization(exchange, names[1])
        if given != expected:
            message = (
                "The request signature we calculated does not match the signature you provided. "
                f"Check your AWS Secret Access Key.\n\nThe Canonical String was\n'{canonical}'"
            )
            return 403, {"message": message}
        if exchange.path == "/":  # Its compatibility mode.
            return 200, {"version": {"number": "7.10.2"}}
        return None

    def _authorization(self, exchange, names):
        path, _, query = exchange.path.partition("?")
        headers = "".join(f"{name}:{exchange.received[name]}\n" for name in names.split(";"))
        parts = [exchange.method, quote(path), "&".join(sorted(query.split("&"))), headers, names]
        canonical = "\n".join([*parts, hashlib.sha256(exchange.body).hexdigest()])
        moment = exchange.received["x-amz-date"]
        scope = [moment[:8], self._region, "es", "aws4_request"]
        digest = hashlib.sha256(canonical.encode()).hexdigest()
        key = f"AWS4{self._secret}".encode()
        for part in (*scope, "\n".join(["AWS4-HMAC-SHA256", moment, "/".join(scope), digest])):
            key = hmac.digest(key, part.encode(), "sha256")
        credential = "/".join([self._key_id, *scope])
        signed = f"Credential={credential}, SignedHeaders={names}, Signature={key.hex()}"
        return f"AWS4-HMAC-SHA256 {signed}", canonical
