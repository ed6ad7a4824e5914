"""The explorer's routes. Only /curate writes anything, and it exists only with a `Curator`."""

import io
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from ucphrase_index._base.errors import InputError, UCPhraseError, UsageError
from ucphrase_index._base.spreadsheet import write_csv
from ucphrase_index._base.wording import for_command_line
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._maps.exports import EXPORTS
from ucphrase_index._maps.network import TopicNetwork, build_network
from ucphrase_index._search.names import NameIndex
from ucphrase_index._stores.base import Ref, Store
from ucphrase_index._stores.cluster.connection import UnavailableError
from ucphrase_index._web.explorer.cache import ResultCache
from ucphrase_index._web.explorer.curating import Curator
from ucphrase_index._web.explorer.document_page import document_page
from ucphrase_index._web.explorer.emerging_page import EmergingParameters, emerging_page, report_for
from ucphrase_index._web.explorer.phrase_page import latest_changes, phrase_page
from ucphrase_index._web.explorer.query import Facet, SearchParameters, SearchQuery
from ucphrase_index._web.explorer.rendering import render, static
from ucphrase_index._web.explorer.search_page import facets_of, search_page, suggestions, table_of
from ucphrase_index._web.explorer.security import guard, verified_form
from ucphrase_index._web.explorer.vocabulary_page import VocabularyParameters, vocabulary_page

_STATIC = {
    "explorer.css": "text/css",
    "explorer.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}


class _DocumentParameters(SearchParameters):
    id: str
    index: str = ""
    routing: str | None = None


class _Site:
    """The state that all routes share: the store, the index's name and the cache."""

    def __init__(
        self, store: Store, index: str, date_field: str | None, curator: Curator | None
    ) -> None:
        self._store, self._index, self._date_field = store, index, date_field
        self._curator, self.cache = curator, ResultCache()

    def open(self) -> Collection:
        return Collection.open(self._store, self._index, self._date_field)

    def page(self, template: str, values: Mapping[str, Any], status: int = 200) -> Response:
        common = {"index": self._index, "curates": bool(self._curator), "everything": SearchQuery()}
        return Response(render(template, **common | dict(values)), status, media_type="text/html")

    def names(self, collection: Collection) -> NameIndex:
        return self.cache.get(collection, "names", lambda: NameIndex(collection))

    def network(self, collection: Collection, facet: str | None) -> TopicNetwork:
        name = "map", collection.facet(facet)
        return self.cache.get(collection, name, lambda: build_network(collection, facet=facet))

    def prepare(self) -> None:
        """Fills the cache for the slow pages. An error is left for the page itself to report."""
        with suppress(UCPhraseError):
            self.names(collection := self.open())
            self.network(collection, None)
            report_for(collection, self.cache, EmergingParameters())
            latest_changes(collection, self.cache)


def make_app(
    store: Store, index: str, date_field: str | None, curator: Curator | None = None
) -> FastAPI:
    app, site = FastAPI(openapi_url=None), _Site(store, index, date_field, curator)
    app.middleware("http")(guard)
    for add in (_add_searching, _add_overviews, _add_errors):
        add(app, site)
    if curator:
        _add_curating(app, site, curator)

    @app.get("/static/{name}")
    def asset(name: str) -> Response:
        if name not in _STATIC:
            raise HTTPException(404)
        return Response(static(name), media_type=_STATIC[name])

    app.state.prepare = site.prepare
    return app


def _add_searching(app: FastAPI, site: _Site) -> None:
    @app.get("/")
    def search(params: Annotated[SearchParameters, Query()]) -> Response:
        opened = site.open()
        return site.page(
            "search.html",
            search_page(
                opened, lambda: site.names(opened), SearchQuery.of(opened, params), params.p
            ),
        )

    @app.get("/search.csv")
    def search_csv(params: Annotated[SearchParameters, Query()]) -> Response:
        opened = site.open()
        return _csv("documents", *table_of(opened, SearchQuery.of(opened, params)))

    @app.get("/suggest")
    def suggest(params: Annotated[SearchParameters, Query()]) -> list[dict[str, Any]]:
        opened = site.open()
        return suggestions(opened, site.names(opened), SearchQuery.of(opened, params))

    @app.get("/document")
    def document(params: Annotated[_DocumentParameters, Query()]) -> Response:
        opened, ref = site.open(), Ref(params.index, params.id, params.routing)
        return site.page(
            "document.html", document_page(opened, SearchQuery.of(opened, params), ref)
        )

    @app.get("/phrase")
    def phrase(phrase: str) -> Response:
        opened = site.open()
        return site.page("phrase.html", phrase_page(opened, site.names(opened), site.cache, phrase))


def _add_overviews(app: FastAPI, site: _Site) -> None:
    @app.get("/emerging")
    def emerging(params: Annotated[EmergingParameters, Query()]) -> Response:
        return site.page("emerging.html", emerging_page(site.open(), site.cache, params))

    @app.get("/emerging.csv")
    def emerging_csv(params: Annotated[EmergingParameters, Query()]) -> Response:
        report = report_for(site.open(), site.cache, params)
        rows = ({**trend, "query": params.q} for trend in report.trends)
        return _csv("trends", rows, (*report.columns, "query"))

    @app.get("/vocabulary")
    def vocabulary(params: Annotated[VocabularyParameters, Query()]) -> Response:
        opened = site.open()
        return site.page("vocabulary.html", vocabulary_page(opened, site.names(opened), params))

    @app.get("/map")
    def map_page(show: Facet | None = None) -> Response:
        opened = site.open()
        facets = [facet for facet in facets_of(opened) if facet in (opened.facet(), "subjects")]
        return site.page("map.html", {"network": site.network(opened, show), "facets": facets})

    @app.get("/map.{ending}")
    def map_file(ending: Literal["json", "graphml"], show: Facet | None = None) -> Response:
        export = EXPORTS["vosviewer" if ending == "json" else ending]
        kind = "application/json" if ending == "json" else "application/xml"
        return _download(f"map.{ending}", export(site.network(site.open(), show)), kind)


def _add_curating(app: FastAPI, site: _Site, curator: Curator) -> None:
    @app.get("/curate")
    def curate(phrase: str = "") -> Response:
        return site.page("curate.html", curator.page(site.open(), phrase))

    def change(form: Mapping[str, str]) -> Response:
        opened = site.open()
        action, phrase, to = (form.get(name, "") for name in ("action", "phrase", "to"))
        try:
            if action == "undo":
                curator.undo()
            else:
                curator.add(opened, action, phrase, to)
        except (InputError, UsageError) as error:
            values = curator.page(opened, phrase) | {"problem": for_command_line(str(error))}
            return site.page("curate.html", values, 400)
        return Response(status_code=303, headers={"location": "./curate"})

    @app.post("/curate")
    async def post(request: Request) -> Response:
        return await run_in_threadpool(change, await verified_form(request, curator.token))


def _add_errors(app: FastAPI, site: _Site) -> None:
    @app.exception_handler(UCPhraseError)
    def explain(_: Request, error: UCPhraseError) -> Response:
        status = 503 if isinstance(error, UnavailableError) else 400
        return site.page("message.html", {"message": for_command_line(str(error))}, status)

    @app.exception_handler(HTTPException)
    @app.exception_handler(RequestValidationError)
    def explain_bad_request(_: Request, error: Any) -> Response:
        status = getattr(error, "status_code", 400)
        message = error.detail if status in (403, 413) else "This address names no page."
        return site.page("message.html", {"message": message}, status)


def _csv(name: str, rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> Response:
    write_csv(file := io.StringIO(), rows, columns)
    # Without a byte order mark, Excel reads UTF-8 as another encoding.
    return _download(f"{name}.csv", file.getvalue().encode("utf-8-sig", "replace"), "text/csv")


def _download(name: str, content: bytes, kind: str) -> Response:
    return Response(content, 200, {"content-disposition": f'attachment; filename="{name}"'}, kind)
