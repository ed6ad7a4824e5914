"""Configuration that calls the service from clusters on which no plugin can be installed."""

import ipaddress
import json
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from ucphrase_index._base.errors import UsageError
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._stores.base import OWN_PREFIX, Store, slug
from ucphrase_index._stores.cluster.store import ClusterStore

_INPUT, _OUTPUT = "ucphrase_input", "ucphrase_output"
_KEPT = "ucphrase_kept"
_TRUSTED = "plugins.ml_commons.trusted_connector_endpoints_regex"
_PRIVATE = "plugins.ml_commons.connector.private_ip_enabled"
_PRIVATE_SUFFIXES = (".internal", ".local", ".localdomain", ".localhost", ".lan", ".svc", ".arpa")
_NOT_RUN = "Not run against a real one."


def setups_without_plugin(
    store: Store, index: str, settings: Settings, service: str
) -> dict[str, str]:
    """Returns the text to paste for each platform. YOUR_TOKEN stands for the service's token."""
    parts = urlsplit(service)
    if parts.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:\[\]-]+", parts.netloc):
        raise UsageError("`service` must look like https://tagger.example:8642, with no password.")
    service = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"
    return {
        "inference": _inference(index, settings, service),
        "ml_inference": _ml_inference(index, settings, service, _trusted_endpoints(store)),
        "logstash": _logstash(index, settings, service),
    }


def pipeline_around(
    step: dict[str, Any], target: str, overwritten: str | None = None
) -> dict[str, Any]:
    """Returns a pipeline that tags with the `inference` or `ml_inference` processor `step`.

    Both take and return one string, so the document travels as JSON. If tagging fails, the document
    is indexed untagged. `overwritten` names a field that `step` writes to; the pipeline preserves
    the document's value of that field.
    """
    scratch = {"remove": {"field": [_INPUT, _OUTPUT], "ignore_missing": True}}
    # The processors substitute anything like ${name}, so write the $ as a JSON escape.
    escape = {"gsub": {"field": _INPUT, "pattern": r"\$\{", "replacement": r"\\u0024{"}}
    called = [step, {"json": {"field": _OUTPUT, "target_field": target}}]
    if overwritten:
        keep = {"rename": {"field": overwritten, "target_field": _KEPT, "ignore_missing": True}}
        discard = {"remove": {"field": overwritten, "ignore_missing": True}}
        restore = {"rename": {"field": _KEPT, "target_field": overwritten, "ignore_missing": True}}
        [(kind, options)] = step.items()
        called = [keep, {kind: options | {"ignore_failure": True}}, discard, restore, called[1]]
    return {
        "processors": [
            {"remove": {"field": target, "ignore_missing": True}},
            {"set": {"field": _INPUT, "value": "{{#toJson}}_source{{/toJson}}"}},
            escape,
            *called,
            scratch,
        ],
        "on_failure": [scratch],
    }


def _trusted_endpoints(store: Store) -> list[str] | None:
    """Returns the cluster's trusted connector endpoints, or None if it does not report them.

    Setting the list replaces it whole, so the new value must repeat these.
    """
    if not isinstance(store, ClusterStore) or store.connection.is_elasticsearch:
        return None
    reply = store.connection.send(
        "GET", "/_cluster/settings", include_defaults="true", flat_settings="true"
    )
    layers = [
        reply.body.get(name, {}) for name in ("transient", "persistent", "defaults") if reply.ok
    ]
    return next((layer[_TRUSTED] for layer in layers if _TRUSTED in layer), None)


def _is_private(host: str) -> bool:
    """Judges by spelling alone, as the cluster may resolve a name unlike this machine."""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_PRIVATE_SUFFIXES)


def _inference(index: str, settings: Settings, service: str) -> str:
    name = OWN_PREFIX + slug(index)
    endpoint = {
        "service": "custom",
        "service_settings": {
            "url": f"{service}/completion",
            "headers": {"Authorization": "Bearer ${token}", "Content-Type": "application/json"},
            "secret_parameters": {"token": "YOUR_TOKEN"},
            "request": f'{{"index": {json.dumps(index)}, "input": ${{input}}}}',
            "response": {"json_parser": {"completion_result": "$.result"}},
        },
    }
    step = {"model_id": name, "input_output": [{"input_field": _INPUT, "output_field": _OUTPUT}]}
    pipeline = pipeline_around({"inference": step}, settings.target, "model_id")
    return _console(
        f"Elasticsearch 8.19 or later, with an Enterprise licence. {_NOT_RUN}",
        (f"PUT _inference/completion/{name}", endpoint),
        (f"PUT _ingest/pipeline/{name}", pipeline),
    )


def _ml_inference(
    index: str, settings: Settings, service: str, trusted: Sequence[str] | None
) -> str:
    name, pattern = OWN_PREFIX + slug(index), f"^{re.escape(service)}/.*$"
    notes = [f"OpenSearch 2.15 or later. {_NOT_RUN}"]
    changes: dict[str, Any] = {}
    if trusted is None:
        notes.append(f"First add {json.dumps(pattern)} to the list in {_TRUSTED}.")
        notes.append("Keep what it holds, defaults included, or other connectors will stop.")
    elif pattern not in trusted:
        changes[_TRUSTED] = [*trusted, pattern]
    if _is_private(urlsplit(service).hostname or ""):
        changes[_PRIVATE] = True
        notes.append("The service has a private address, so this lets every connector call those.")
    else:
        notes.append(f"Only if the service's name stands for a private address, set {_PRIVATE}.")
    predict = {
        "action_type": "predict",
        "method": "POST",
        "url": f"{service}/completion",
        "headers": {"Authorization": "Bearer ${credential.token}"},
        "request_body": f'{{"index": {json.dumps(index)}, "input": ${{parameters.input}}}}',
    }
    connector = {
        "name": name,
        "description": "ucphrase-index",
        "version": 1,
        "protocol": "http",
        "parameters": {},
        "credential": {"token": "YOUR_TOKEN"},
        "actions": [predict],
    }
    model = {"name": name, "function_name": "remote", "connector_id": "CONNECTOR_ID"}
    step = {
        "model_id": "MODEL_ID",
        "input_map": [{"input": _INPUT}],
        "output_map": [{_OUTPUT: "result"}],
    }
    return _console(
        "\n# ".join(notes),
        *([("PUT _cluster/settings", {"persistent": changes})] if changes else []),
        ("POST _plugins/_ml/connectors/_create", connector),
        ("POST _plugins/_ml/models/_register", model),
        (f"PUT _ingest/pipeline/{name}", pipeline_around({"ml_inference": step}, settings.target)),
    )


def _logstash(index: str, settings: Settings, service: str) -> str:
    return f"""\
# Logstash, with UCPHRASE_TOKEN in its keystore. {_NOT_RUN}
filter {{
  mutate {{
    remove_field => ["{settings.target}"]
    add_field => {{ "[@metadata][index]" => {json.dumps(index)} }}
  }}
  ruby {{
    code => 'event.set("[@metadata][request]", LogStash::Json.dump(
      "index" => event.get("[@metadata][index]"), "document" => event.to_hash))'
  }}
  http {{
    url => {json.dumps(service + "/tag")}
    verb => "POST"
    headers => {{ "Authorization" => "Bearer ${{UCPHRASE_TOKEN}}" }}
    body => "%{{[@metadata][request]}}"
    target_body => "[@metadata][answer]"
    target_headers => "[@metadata][headers]"
  }}
  mutate {{
    copy => {{ "[@metadata][answer][enrichment]" => "{settings.target}" }}
    remove_tag => ["_httprequestfailure"]
  }}
}}
"""


def _console(comment: str, *requests: tuple[str, dict[str, Any]]) -> str:
    calls = (f"{line}\n{json.dumps(body, indent=2)}\n" for line, body in requests)
    return f"# {comment}\n" + "\n".join(calls)
