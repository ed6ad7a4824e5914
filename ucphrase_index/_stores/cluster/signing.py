"""Signs requests to Amazon OpenSearch Service, with botocore's signer and credential chain."""

from collections.abc import Mapping

from ucphrase_index._base.errors import StoreError, reason
from ucphrase_index._base.extras import require


class Signer:
    def __init__(self, region: str) -> None:
        require("aws", "`aws_region`")
        from botocore.session import Session

        self._region, self._session = region, Session()

    def signed(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> dict[str, str]:
        """Returns `headers` with a signature. Expiring credentials are renewed, for long jobs."""
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            credentials = self._session.get_credentials()
            frozen = credentials and credentials.get_frozen_credentials()
        except (BotoCoreError, ClientError, RuntimeError) as error:
            raise StoreError(f"Cannot get AWS credentials: {reason(error)}") from None
        if not frozen:
            raise StoreError(
                "`aws_region` found no AWS credentials. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY."
            )
        request = AWSRequest(method, url, headers, body)
        SigV4Auth(frozen, "es", self._region).add_auth(request)
        return dict(request.headers)
