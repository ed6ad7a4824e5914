"""The options of dashboards, ingest pipelines, the tagging service and the explorer."""

from dataclasses import dataclass

from ucphrase_index._base.options.declaring import ListOption, Option, PathOption
from ucphrase_index._base.options.enriching import FieldsOption
from ucphrase_index._base.options.reading import DateOption

_PORT_HELP = "The port to listen on. 0 takes a free one."


@dataclass(kw_only=True)
class DashboardOptions:
    """Which dashboard to make, and where it goes."""

    kibana: Option[str | None] = Option(
        None,
        "The address of the Kibana or OpenSearch Dashboards to import into.",
        from_environment=True,
    )
    space: Option[str | None] = Option(
        None, "The Kibana space or OpenSearch tenant to import into."
    )
    out: PathOption[str | None] = PathOption(None, "Write the saved objects to this file instead.")
    product: Option[str | None] = Option(
        None, "Make it for kibana or for opensearch. Default: the one that suits the cluster."
    )
    phrases: ListOption = ListOption((), "Draw this phrase over time. Default: five emerging ones.")
    date_field: Option[str | None] = DateOption.date_field


@dataclass(kw_only=True)
class PipelineOptions(FieldsOption):
    """How the ingest pipeline is made."""

    set_default: Option[bool] = Option(
        False, "Make it the index's default pipeline. An existing one runs first."
    )
    fail_closed: Option[bool | None] = Option(
        None,
        "Reject a document that cannot be tagged, or index it untagged. Default: as before, or "
        "open.",
        flag="--fail-closed/--fail-open",
    )
    check: Option[bool] = Option(
        True, "Try the service with a simulated document.", flag="--check/--no-check"
    )


@dataclass(kw_only=True, repr=False)  # The token is secret.
class ServeOptions:
    """Where the tagging service listens, and what it accepts."""

    host: Option[str] = Option("127.0.0.1", "The address to listen on.")
    port: Option[int] = Option(8642, _PORT_HELP)
    token: Option[str | None] = Option(
        None,
        "The secret that callers must send. It is required unless `host` is loopback.",
        from_environment=True,
    )
    tls_cert: PathOption[str | None] = PathOption(
        None, "Serve HTTPS with the certificate chain in this PEM file."
    )
    tls_key: PathOption[str | None] = PathOption(None, "The private key of that certificate.")
    max_queue: Option[int] = Option(
        2000, "How many documents may wait. More are refused with status 429."
    )
    max_bytes: Option[int] = Option(
        20_000_000, "The size of the largest request. A larger one is refused with status 413."
    )


@dataclass(kw_only=True)
class ExploreOptions:
    """Where the explorer listens, and whether its pages may write curation rules."""

    port: Option[int] = Option(8643, _PORT_HELP)
    curate: Option[bool] = Option(False, "Let the pages hide, merge and relabel topics and areas.")
    curation: PathOption[str | None] = PathOption(
        None,
        "With `curate`, the file to save rules to. Default: the index's own, or INDEX-rules.yaml.",
    )
    date_field: Option[str | None] = DateOption.date_field
