"""The options that say where a store is, and how to sign in to it."""

from dataclasses import dataclass
from typing import Any

from ucphrase_index._base.options.declaring import Option, PathOption

STORE = "Store"
_SETTING: dict[str, Any] = {"panel": STORE, "from_environment": True}


@dataclass(kw_only=True, repr=False)  # The URL and the credentials are secret.
class StoreOptions:
    """Where the cluster or the embedded store is, and how to sign in."""

    url: Option[str | None] = Option(
        None, "The address of an Elasticsearch or OpenSearch cluster.", **_SETTING
    )
    db: PathOption[str] = PathOption(
        "ucphrase.db",
        "The file of the embedded store, which is used when no cluster is named.",
        **_SETTING,
    )
    cloud_id: Option[str | None] = Option(
        None, "The id of an Elastic Cloud deployment, in place of an address.", **_SETTING
    )
    api_key: Option[str | None] = Option(
        None, "An API key, either encoded or as id:key.", **_SETTING
    )
    username: Option[str | None] = Option(None, "The user to sign in as.", **_SETTING)
    password: Option[str | None] = Option(None, "That user's password.", **_SETTING)
    aws_region: Option[str | None] = Option(
        None, "Sign requests for Amazon OpenSearch Service in this region.", **_SETTING
    )
    ca_file: PathOption[str | None] = PathOption(
        None, "The certificate of the authority that signed the cluster's own.", **_SETTING
    )
    fingerprint: Option[str | None] = Option(
        None, "Trust the certificate that has this SHA-256 fingerprint.", **_SETTING
    )
    insecure: Option[bool] = Option(False, "Do not verify the cluster's certificate.", panel=STORE)
    timeout: Option[float] = Option(
        60, "How many seconds to wait for each answer.", above=0, panel=STORE
    )
    retries: Option[int] = Option(
        10, "How often to try again when the cluster is busy or out of reach.", least=0, panel=STORE
    )

    @property
    def is_cluster(self) -> bool:
        return bool(self.url or self.cloud_id)
