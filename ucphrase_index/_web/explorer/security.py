"""Keeps other sites from reading the explorer, and from changing anything through it."""

import secrets
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl

from fastapi import Request, Response
from starlette.exceptions import HTTPException

from ucphrase_index._web.listener import names_loopback

_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    # With "no-referrer", a browser would also hide the Origin header of a form.
    "referrer-policy": "same-origin",
}
_MAX_FORM_BYTES = 10_000


async def guard(request: Request, call: Callable[[Request], Awaitable[Response]]) -> Response:
    """Refuses any Host but localhost, which stops DNS rebinding, and adds security headers."""
    if not names_loopback(request.headers.get("host", "")):
        return Response("Open the explorer as localhost.", 403, media_type="text/plain")
    response = await call(request)
    response.headers.update(_HEADERS)
    return response


async def verified_form(request: Request, token: str) -> dict[str, str]:
    """Returns a form's fields. Raises 403 unless one of the explorer's pages sent the form."""
    headers, body = request.headers, b""
    origin, site = headers.get("origin", ""), headers.get("sec-fetch-site", "same-origin")
    if site == "same-origin" and (not origin or origin.partition("://")[2] == headers["host"]):
        async for chunk in request.stream():
            if len(body := body + chunk) > _MAX_FORM_BYTES:
                raise HTTPException(413, "That is too long for a rule.")
    form = dict(parse_qsl(body.decode(errors="replace")))
    if not secrets.compare_digest(form.get("token", "").encode(), token.encode()):
        raise HTTPException(
            403, "A change must come from this explorer's own page. Reload that, and try again."
        )
    return form
