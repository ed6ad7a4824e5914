"""Set-ups that call the service from clusters that take no plugin."""

import json
import re
from typing import Any
from urllib.parse import urlsplit

from ucphrase_index._errors import UsageError
from ucphrase_index._jobs.settings import Settings
from ucphrase_index._stores.base import OWN_PREFIX, slug

_INPUT, _OUTPUT = "ucphrase_input", "ucphrase_output"
_NOT_RUN = "Not run against a real one."


def alternatives(index: str, settings: Settings, service: str) -> dict[str, str]:
    """Text to paste, by platform. YOUR_TOKEN stands for the service's token."""
    parts = urlsplit(service)
    if parts.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:\[\]-]+", parts.netloc):
        raise UsageError("--service must look like https://tagger.example:8642, with no password.")
    service = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"
    return {
        "inference": _inference(index, settings, service),
        "ml_inference": _ml_inference(index, settings, service),
        "logstash": _logstash(index, settings, service),
    }


def pipeline_around(step: dict[str, Any], target: str) -> dict[str, Any]:
    """Both processors take and give one string, so the document travels as JSON. Fails open."""
    scratch = {"remove": {"field": [_INPUT, _OUTPUT], "ignore_missing": True}}
    return {
        "processors": [
            {"remove": {"field": target, "ignore_missing": True}},
            {"set": {"field": _INPUT, "value": "{{#toJson}}_source{{/toJson}}"}},
            step,
            {"json": {"field": _OUTPUT, "target_field": target}},
            scratch,
        ],
        "on_failure": [scratch],
    }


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
    pipeline = pipeline_around({"inference": step}, settings.target)
    pipeline["processors"].append(
        {"remove": {"field": "model_id", "if": f"ctx.model_id == '{name}'"}}
    )
    return _console(
        f"Elasticsearch 8.19 or later, with an Enterprise licence. {_NOT_RUN}",
        (f"PUT _inference/completion/{name}", endpoint),
        (f"PUT _ingest/pipeline/{name}", pipeline),
    )


def _ml_inference(index: str, settings: Settings, service: str) -> str:
    name = OWN_PREFIX + slug(index)
    trust = {
        "plugins.ml_commons.trusted_connector_endpoints_regex": [f"^{re.escape(service)}/.*$"],
        "plugins.ml_commons.connector.private_ip_enabled": True,
    }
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
        f"OpenSearch 2.15 or later. Add to the trusted endpoints that you have. {_NOT_RUN}",
        ("PUT _cluster/settings", {"persistent": trust}),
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
