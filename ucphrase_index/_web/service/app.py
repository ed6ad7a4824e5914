"""The service's routes, and the limits that keep its memory bounded."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from fastapi import FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ucphrase_index._analysis.fields import texts_of, values_at
from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import BadRequestError, InputError, UCPhraseError, UsageError
from ucphrase_index._base.version import VERSION
from ucphrase_index._base.wording import for_command_line
from ucphrase_index._execution.tagging_tasks import TaggingResult
from ucphrase_index._web.listener import names_loopback
from ucphrase_index._web.service import protocol
from ucphrase_index._web.service.metrics import Metrics
from ucphrase_index._web.service.profiles import Profiles
from ucphrase_index._web.service.protocol import RefusalError, TagRequest
from ucphrase_index._web.service.searching import SearchRoutes

_MAX_BUFFERED_BODIES = 4  # The bodies in memory may add up to this many times --max-bytes.
# An upload is refused if it pauses for this long, or falls this far behind the minimum rate.
_STALL_SECONDS = 10.0
_MIN_BYTES_PER_SECOND = 100_000
_HEADERS = {
    401: {"www-authenticate": "Bearer"},
    408: {"connection": "close"},
    429: {"retry-after": "1"},
}


@dataclass(frozen=True)
class Limits:
    token: str | None = field(repr=False)
    max_queue: int
    max_bytes: int

    def __post_init__(self) -> None:
        if self.max_queue < 1 or self.max_bytes < 1:
            raise UsageError("`max_queue` and `max_bytes` must be 1 or more.")
        if self.token and not (self.token.isascii() and self.token.isprintable()):
            raise UsageError("The token must be printable ASCII.")


class _Service:
    def __init__(self, profiles: Profiles, metrics: Metrics, limits: Limits) -> None:
        self._profiles, self._metrics, self._limits = profiles, metrics, limits
        self._documents = self._bytes = 0
        self._crowded_out = False  # Whether the last body to arrive found no room.
        metrics.queued.set_function(lambda: self._documents)

    @property
    def problems(self) -> dict[str, str]:
        """Why the service is degraded, by index name. The key `_uploads` is for full buffers."""
        is_full = self._crowded_out and self._bytes > self._limits.max_bytes
        crowded = {"_uploads": "Bodies that are arriving or waiting leave no room for more."}
        by_index = {name: for_command_line(text) for name, text in self._profiles.problems.items()}
        return by_index | (crowded if is_full else {})

    def admit(self, request: Request) -> None:
        if token := self._limits.token:
            scheme, _, given = request.headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not secrets.compare_digest(
                given.strip().encode(), token.encode()
            ):
                raise RefusalError(
                    401, "Send the service's token as 'Authorization: Bearer TOKEN'."
                )
        elif not names_loopback(request.headers.get("host", "localhost")):
            raise RefusalError(403, "Call this service as localhost, or start it with a token.")

    async def answer(
        self, request: Request, handle: Callable[[bytes], Awaitable[bytes]]
    ) -> Response:
        body = bytearray()
        with self._metrics.seconds.time():
            try:
                self.admit(request)
                await self._read(request, body)
                response = Response(await handle(bytes(body)), media_type="application/json")
            except RefusalError as error:
                response = _refusal(error.status, str(error))
            except (BadRequestError, InputError, UsageError) as error:
                response = _refusal(422, _sentence(str(error)))
            except UCPhraseError as error:
                response = _refusal(503, str(error))
            except ClientDisconnect:
                response = _refusal(400, "The body was cut off.")
            finally:
                self._bytes -= len(body)
        self._metrics.requests.labels(response.status_code).inc()
        return response

    async def tag(self, body: bytes) -> bytes:
        request = protocol.parse_tag(body)
        if request.documents is None:
            return b'{"enrichment":%b}' % await self._one(request)
        parts = (
            jsonio.dumps({"error": _sentence(r.problem)})
            if r.problem
            else b'{"enrichment":%b}' % r.data
            for r in await self._results(request)
        )
        return b'{"results":[%b]}' % b",".join(parts)

    async def complete(self, body: bytes) -> bytes:
        enrichment = await self._one(protocol.parse_completion(body))
        return jsonio.dumps({"result": enrichment.decode()})

    async def _read(self, request: Request, body: bytearray) -> None:
        limit, declared = self._limits.max_bytes, int(request.headers.get("content-length", 0))
        received, is_busy = 0, False
        # A refused body is still read, within reason, or its sender would see a reset.
        if declared <= _MAX_BUFFERED_BODIES * limit + 2**26:
            async for chunk in _chunks_with_timeout(request):
                received += len(chunk)
                is_busy |= self._bytes + len(chunk) > _MAX_BUFFERED_BODIES * limit
                if max(received, declared) <= limit and not is_busy:
                    body += chunk
                    self._bytes += len(chunk)
                elif received > _MAX_BUFFERED_BODIES * limit + 2**26:
                    break
        if max(received, declared) > limit:
            raise RefusalError(
                413, f"The body is over {limit:,} bytes. Split it, or raise --max-bytes."
            )
        self._crowded_out = is_busy
        if is_busy:
            raise RefusalError(429, "Too much text is waiting. Try again shortly.")

    async def _one(self, request: TagRequest) -> bytes:
        [result] = await self._results(request)
        if result.problem:
            raise RefusalError(422, _sentence(result.problem))
        return result.data

    async def _results(self, request: TagRequest) -> list[TaggingResult]:
        count = 1 if request.documents is None else len(request.documents)
        max_queue = self._limits.max_queue
        if count > max_queue:
            raise RefusalError(
                413, f"A request may hold {max_queue:,} documents. Split it, or raise --max-queue."
            )
        if self._documents + count > max_queue:
            raise RefusalError(
                429, f"The queue of {max_queue:,} documents is full. Try again shortly."
            )
        self._documents += count
        try:
            profile = await self._profiles.find(request)
            fields = profile.config.recipe.fields
            single = request.document if request.text is None else {fields[0]: request.text}
            is_guessed = request.document and not (request.fields or request.index)
            if is_guessed and not any(values_at(single, name) for name in fields):
                raise RefusalError(
                    422, f"The document has no '{fields[0]}'. Give 'fields' or 'index'."
                )
            texts, refused = [], {}
            for position, source in enumerate(
                [single or {}] if request.documents is None else request.documents
            ):
                try:
                    texts.append(texts_of(source, fields))
                except InputError as error:
                    refused[position] = TaggingResult.failed(str(error))
            results = iter(await profile.batcher.tag(profile.config, texts))
            return [refused.get(position) or next(results) for position in range(count)]
        finally:
            self._documents -= count


async def _chunks_with_timeout(request: Request) -> AsyncIterator[bytes]:
    """The body's chunks. A sender that stalls or trickles must not hold the memory for good."""
    chunks, started, received = request.stream(), time.monotonic(), 0
    while True:
        behind = time.monotonic() - started - received / _MIN_BYTES_PER_SECOND
        try:
            async with asyncio.timeout(_STALL_SECONDS - max(0.0, behind)):
                chunk = await anext(chunks, None)
        except TimeoutError:
            raise RefusalError(408, "The body stalled or came too slowly. Send it again.") from None
        if chunk is None:
            return
        received += len(chunk)
        yield chunk


def make_app(profiles: Profiles, metrics: Metrics, limits: Limits) -> FastAPI:
    # The interactive documentation pages would load their scripts from another site.
    app = FastAPI(title="ucphrase-index", version=VERSION, docs_url=None, redoc_url=None)
    service = _Service(profiles, metrics, limits)

    @app.post("/tag", response_model=protocol.TagAnswer, openapi_extra=_request_schema(TagRequest))
    async def tag(request: Request) -> Response:
        """Enrich one document or a batch."""
        return await service.answer(request, service.tag)

    @app.post("/completion", openapi_extra=_request_schema(protocol.CompletionRequest))
    async def completion(request: Request) -> Response:
        """Enrich one document. `result` is its enrichment as a string of JSON."""
        return await service.answer(request, service.complete)

    def add_search_route(handle: Callable[[bytes], Any], model: Any) -> None:
        async def answer(body: bytes) -> bytes:
            return jsonio.dumps(await asyncio.to_thread(handle, body))

        async def route(request: Request) -> Response:
            return await service.answer(request, answer)

        name, schema = handle.__name__, _request_schema(model)
        app.post(f"/{name}", name=name, description=handle.__doc__, openapi_extra=schema)(route)

    searching = SearchRoutes(profiles.store)
    add_search_route(searching.keys, protocol.KeysRequest)
    add_search_route(searching.query, protocol.QueryRequest)
    add_search_route(searching.facets, protocol.FacetsRequest)
    add_search_route(searching.suggest, protocol.SuggestRequest)

    @app.get("/health")
    async def health(request: Request) -> dict[str, Any]:
        """Needs no token. With the token, the answer also says why the service is degraded."""
        state = {"status": "degraded" if service.problems else "ok"}
        try:
            service.admit(request)
        except RefusalError:
            return state
        return state | {"problems": service.problems}

    @app.get("/metrics")
    async def prometheus(request: Request) -> Response:
        """In Prometheus's text format."""
        service.admit(request)
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.exception_handler(RefusalError)
    async def refused(_: Request, error: RefusalError) -> Response:
        return _refusal(error.status, str(error))

    @app.exception_handler(HTTPException)
    async def misdirected(_: Request, error: HTTPException) -> Response:
        return _refusal(error.status_code, f"{error.detail}. POST to /tag; see /openapi.json.")

    return app


def _request_schema(model: Any) -> dict[str, Any]:
    content = {"application/json": {"schema": model.model_json_schema()}}
    return {"requestBody": {"required": True, "content": content}}


def _refusal(status: int, message: str) -> Response:
    return Response(
        jsonio.dumps({"error": for_command_line(message)}),
        status,
        _HEADERS.get(status),
        "application/json",
    )


def _sentence(problem: str) -> str:
    return f"The document cannot be tagged: {problem}."
