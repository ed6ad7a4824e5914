"""Where a cluster is and how to sign in to it."""

import base64
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.connecting import StoreOptions

if TYPE_CHECKING:
    from elastic_transport import NodeConfig


class Address(StoreOptions):
    """The store options, with methods that turn them into a transport node and auth headers."""

    def node(self) -> "NodeConfig":
        from elastic_transport import NodeConfig
        from elastic_transport.client_utils import parse_cloud_id

        if self.url and self.cloud_id:
            raise UsageError("Give `url` or `cloud_id`, not both.")
        try:
            if self.cloud_id:
                node = NodeConfig("https", *parse_cloud_id(self.cloud_id).es_address or ("", -1))
            else:
                parts = urlsplit(self.url or "")
                if (
                    parts.scheme not in ("http", "https")
                    or not parts.hostname
                    or "@" in parts.path + parts.query + parts.fragment
                ):
                    raise ValueError
                port = parts.port or (443 if parts.scheme == "https" else 80)
                node = NodeConfig(parts.scheme, parts.hostname, port, parts.path.rstrip("/"))
        except ValueError:
            raise UsageError(
                "`cloud_id` is not a cloud id. Copy it again from the deployment's page."
                if self.cloud_id
                else "`url` must look like https://localhost:9200. "
                "Put a password that has special characters in `password`."
            ) from None
        if node.host.endswith(".aoss.amazonaws.com"):
            raise UsageError(
                "Amazon OpenSearch Serverless lacks the scrolls and refreshes that ucphrase-index "
                "needs. Use a domain of Amazon OpenSearch Service."
            )
        if node.scheme == "http":
            if self.ca_file or self.fingerprint:
                raise UsageError(
                    "`ca_file` and `fingerprint` need a `url` that begins with https://."
                )
            return node
        if sum(map(bool, (self.ca_file, self.fingerprint, self.insecure))) > 1:
            raise UsageError("Give only one of `ca_file`, `fingerprint` and `insecure`.")
        if self.ca_file and not Path(self.ca_file).exists():
            raise UsageError(f"There is no file {self.ca_file}. Check `ca_file`.")
        return replace(
            node,
            ca_certs=self.ca_file,
            ssl_assert_fingerprint=self.fingerprint,
            verify_certs=not self.insecure,
            ssl_show_warn=False,
        )

    def moved_to(self, url: str) -> "Address":
        """Returns another server's address, with the same credentials unless `url` has some."""
        username, password = self._login()
        moved = replace(
            self, url=url, cloud_id=None, aws_region=None, username=username, password=password
        )
        if "@" in url:
            moved = replace(moved, api_key=None, username=None, password=None)
        return moved if url.startswith("https:") else replace(moved, ca_file=None, fingerprint=None)

    def headers(self) -> dict[str, str]:
        username, password = self._login()
        if self.aws_region and (self.api_key or username):
            raise UsageError("`aws_region` signs in by itself. Leave out the API key or user name.")
        if self.api_key and username:
            raise UsageError("Give an API key or a user name and password, not both.")
        if self.api_key:
            key = self.api_key.strip()
            if not key.isascii() or not key.isprintable():
                raise UsageError("The API key holds characters that no key has. Copy it again.")
            return {"authorization": f"ApiKey {_base64(key) if ':' in key else key}"}
        if bool(username) != bool(password):
            raise UsageError("Give both `username` and `password`.")
        return {"authorization": f"Basic {_base64(f'{username}:{password}')}"} if username else {}

    def _login(self) -> tuple[str, str]:
        parts = urlsplit(self.url or "")
        username = self.username or unquote(parts.username or "")
        return username, self.password or unquote(parts.password or "")


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
