"""The explorer's routes. Without a curator, all of them only read."""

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
from ucphrase_index._stores.base import Ref, Store
from ucphrase_index._stores.cluster.connection import UnavailableError
from ucphrase_index._web.explorer.asking import Asked, Facet, Parameters
from ucphrase_index._web.explorer.curating import Curator
from ucphrase_index._web.explorer.document_page import document_page
from ucphrase_index._web.explorer.emerging_page import Question, emerging_page, report_for
from ucphrase_index._web.explorer.guarding import guard, own_form
from ucphrase_index._web.explorer.keeping import Kept
from ucphrase_index._web.explorer.names import Names
from ucphrase_index._web.explorer.phrase_page import phrase_page
from ucphrase_index._web.explorer.rendering import render, static
from ucphrase_index._web.explorer.search_page import facets_of, search_page, suggestions, table_of
from ucphrase_index._web.explorer.vocabulary_page import Browsing, vocabulary_page

_STATIC = {
    "explorer.css": "text/css",
    "explorer.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}


class _OneDocument(Parameters):
    id: str
    index: str = ""
    routing: str | None = None


class _Site:
    """What the routes share."""

    def __init__(
        self, store: Store, index: str, date_field: str | None, curator: Curator | None
    ) -> None:
        self._store, self._index, self._date_field = store, index, date_field
        self._curator, self.kept = curator, Kept()

    def open(self) -> Collection:
        return Collection.open(self._store, self._index, self._date_field)

    def page(self, template: str, values: Mapping[str, Any], status: int = 200) -> Response:
        common = {"index": self._index, "curates": bool(self._curator), "everything": Asked()}
        return Response(render(template, **common | dict(values)), status, media_type="text/html")

    def names(self, collection: Collection) -> Names:
        return self.kept.get(collection, "names", lambda: Names(collection))

    def network(self, collection: Collection, facet: str | None) -> TopicNetwork:
        name = "map", collection.facet(facet)
        return self.kept.get(collection, name, lambda: build_network(collection, facet=facet))

    def prepare(self) -> None:
        """Work out the slow pages before anyone asks for them. A page reports its own error."""
        with suppress(UCPhraseError):
            self.names(collection := self.open())
            self.network(collection, None)
            report_for(collection, self.kept, Question())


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
    def search(given: Annotated[Parameters, Query()]) -> Response:
        opened = site.open()
        return site.page("search.html", search_page(opened, Asked.of(opened, given), given.p))

    @app.get("/search.csv")
    def search_csv(given: Annotated[Parameters, Query()]) -> Response:
        opened = site.open()
        return _csv("documents", *table_of(opened, Asked.of(opened, given)))

    @app.get("/suggest")
    def suggest(given: Annotated[Parameters, Query()]) -> list[dict[str, Any]]:
        opened = site.open()
        return suggestions(opened, site.names(opened), Asked.of(opened, given))

    @app.get("/document")
    def document(given: Annotated[_OneDocument, Query()]) -> Response:
        opened, ref = site.open(), Ref(given.index, given.id, given.routing)
        return site.page("document.html", document_page(opened, Asked.of(opened, given), ref))

    @app.get("/phrase")
    def phrase(phrase: str) -> Response:
        opened = site.open()
        return site.page("phrase.html", phrase_page(opened, site.names(opened), site.kept, phrase))


def _add_overviews(app: FastAPI, site: _Site) -> None:
    @app.get("/emerging")
    def emerging(question: Annotated[Question, Query()]) -> Response:
        return site.page("emerging.html", emerging_page(site.open(), site.kept, question))

    @app.get("/emerging.csv")
    def emerging_csv(question: Annotated[Question, Query()]) -> Response:
        report = report_for(site.open(), site.kept, question)
        rows = ({**trend, "query": question.q} for trend in report.trends)
        return _csv("trends", rows, (*report.columns, "query"))

    @app.get("/vocabulary")
    def vocabulary(asked: Annotated[Browsing, Query()]) -> Response:
        opened = site.open()
        return site.page("vocabulary.html", vocabulary_page(opened, site.names(opened), asked))

    @app.get("/map")
    def map_page(show: Facet | None = None) -> Response:
        opened = site.open()
        facets = [own for own in facets_of(opened) if own in (opened.facet(), "subjects")]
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
        opened, (action, phrase, to) = (
            site.open(),
            (form.get(k, "") for k in ("action", "phrase", "to")),
        )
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
        return await run_in_threadpool(change, await own_form(request, curator.token))


def _add_errors(app: FastAPI, site: _Site) -> None:
    @app.exception_handler(UCPhraseError)
    def explain(_: Request, error: UCPhraseError) -> Response:
        status = 503 if isinstance(error, UnavailableError) else 400
        return site.page("message.html", {"message": for_command_line(str(error))}, status)

    @app.exception_handler(HTTPException)
    @app.exception_handler(RequestValidationError)
    def lost(_: Request, error: Any) -> Response:
        status = getattr(error, "status_code", 400)
        message = error.detail if status in (403, 413) else "This address names no page."
        return site.page("message.html", {"message": message}, status)


def _csv(name: str, rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> Response:
    write_csv(file := io.StringIO(), rows, columns)
    # Without the mark, Excel reads UTF-8 as another encoding.
    return _download(f"{name}.csv", file.getvalue().encode("utf-8-sig", "replace"), "text/csv")


def _download(name: str, content: bytes, kind: str) -> Response:
    return Response(content, 200, {"content-disposition": f'attachment; filename="{name}"'}, kind)
