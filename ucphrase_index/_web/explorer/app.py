"""The explorer's routes. All of them only read."""

import io
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Any, Literal

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from ucphrase_index._base.errors import UCPhraseError
from ucphrase_index._base.options.reading import TrendOptions
from ucphrase_index._base.spreadsheet import write_csv
from ucphrase_index._base.wording import for_command_line
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._stores.base import Store
from ucphrase_index._stores.cluster.connection import UnavailableError
from ucphrase_index._trends.report import (
    NoComparisonError,
    Report,
    find_trends,
    periods_of,
)
from ucphrase_index._web.explorer import pages
from ucphrase_index._web.explorer.documents import show
from ucphrase_index._web.explorer.rendering import render, static
from ucphrase_index._web.listener import names_loopback

_Phrases = Annotated[tuple[str, ...], Query(max_length=50)]
_Facet = Literal["topics", "keyphrases"] | None
_TRENDS, _TRENDS_SECONDS, _DOWNLOADED = 40, 120, 1000
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
}
_STATIC = {
    "explorer.css": "text/css",
    "explorer.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}


def make_app(store: Store, index: str, date_field: str | None) -> FastAPI:
    app = FastAPI(openapi_url=None)

    def collection() -> Collection:
        return Collection.open(store, index, date_field)

    def page(template: str, status: int = 200, **values: Any) -> Response:
        return Response(render(template, index=index, **values), status, media_type="text/html")

    @lru_cache(32)
    def remembered(question: TrendOptions, _epoch: float) -> Report:
        return find_trends(collection(), question)

    def report(q: str, start: str, end: str, fading: bool, kind: str) -> Report:
        recent = "..".join(sorted(filter(None, (start, end)))) or None
        # Quoted, the words mean the same to both stores, and nothing typed is query syntax.
        words = " ".join(f'"{word}"' for word in q.replace('"', " ").replace("\\", " ").split())
        question = TrendOptions(
            recent=recent, query=words or None, top=_TRENDS, fading=fading, type=kind or None
        )
        return remembered(question, time.monotonic() // _TRENDS_SECONDS)

    @app.get("/")
    def search(
        q: str = "",
        phrase: _Phrases = (),
        mention: _Phrases = (),
        type: _Phrases = (),
        p: int = 1,
        facet: _Facet = None,
    ) -> Response:
        return page(
            "search.html", **pages.search_page(collection(), q, phrase, mention, type, p, facet)
        )

    @app.get("/search.csv")
    def search_csv(
        q: str = "",
        phrase: _Phrases = (),
        mention: _Phrases = (),
        type: _Phrases = (),
        facet: _Facet = None,
    ) -> Response:
        opened = collection()
        asked = opened.new_search(
            text=q,
            **opened.faceted(phrase, facet),
            phrases=opened.keys(mention),
            typed=opened.typed(type),
            facets=0,
        )
        hits = store.search(opened.selection, replace(asked, size=_DOWNLOADED)).hits
        rows = (
            {
                "id": shown.id,
                "date": shown.date,
                "text": "".join(
                    p.text
                    for p in shown.title or [p for part in shown.excerpts[:1] for p in part.lead]
                ),
                "keyphrases": shown.keyphrases,
                "topics": shown.topics,
            }
            for shown in (show(opened, hit, (), asked.facet_field) for hit in hits)
        )
        return _csv(
            "documents", rows, ("id", "date", "text", "keyphrases", *["topics"] * opened.has_topics)
        )

    @app.get("/phrase")
    def phrase(phrase: str) -> Response:
        return page("phrase.html", **pages.phrase_page(collection(), phrase))

    @app.get("/emerging")
    def emerging(
        q: str = "", start: str = "", end: str = "", fading: bool = False, type: str = ""
    ) -> Response:
        opened = collection()
        asked: dict[str, Any] = {"text": q, "start": start, "end": end, "fading": fading}
        asked |= {"types": opened.types, "kind": type and opened.slug_of(type)}
        try:
            found = report(q, start, end, fading, type)
        except NoComparisonError as error:  # Keep the picker, so that another period can be chosen.
            return page(
                "emerging.html",
                periods=periods_of(opened),
                problem=for_command_line(str(error)),
                **asked,
            )
        asked |= {"start": found.recent.first, "end": found.recent.last}
        return page("emerging.html", periods=found.periods, report=found, **asked)

    @app.get("/emerging.csv")
    def emerging_csv(
        q: str = "", start: str = "", end: str = "", fading: bool = False, type: str = ""
    ) -> Response:
        found = report(q, start, end, fading, type)
        return _csv("trends", found.trends, found.columns)

    @app.get("/suggest")
    def suggest(q: str = "") -> list[dict[str, Any]]:
        return pages.suggestions(collection(), q)

    @app.get("/static/{name}")
    def asset(name: str) -> Response:
        if name not in _STATIC:
            raise HTTPException(404)
        return Response(static(name), media_type=_STATIC[name])

    @app.middleware("http")
    async def guard(request: Request, call: Callable[[Request], Awaitable[Response]]) -> Response:
        if not names_loopback(request.headers.get("host", "")):
            return Response("Open the explorer as localhost.", 403, media_type="text/plain")
        response = await call(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(UCPhraseError)
    def explain(_: Request, error: UCPhraseError) -> Response:
        return page(
            "message.html",
            503 if isinstance(error, UnavailableError) else 400,
            message=for_command_line(str(error)),
        )

    @app.exception_handler(HTTPException)
    @app.exception_handler(RequestValidationError)
    def lost(_: Request, error: Exception) -> Response:
        return page(
            "message.html",
            getattr(error, "status_code", 400),
            message="This address names no page.",
        )

    return app


def _csv(name: str, rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> Response:
    write_csv(file := io.StringIO(), rows, columns)
    headers = {"content-disposition": f'attachment; filename="{name}.csv"'}
    # Without the mark, Excel reads UTF-8 as another encoding.
    return Response(file.getvalue().encode("utf-8-sig", "replace"), 200, headers, "text/csv")
