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
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.spreadsheet import write_csv
from ucphrase_index._base.wording import for_command_line, on_store
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._maps.exports import EXPORTS
from ucphrase_index._maps.network import TopicNetwork, build_network
from ucphrase_index._search.names import NameIndex
from ucphrase_index._stores.base import Ref, Store
from ucphrase_index._stores.cluster.connection import UnavailableError
from ucphrase_index._trends.periods import ordered
from ucphrase_index._web.explorer.area_cards import AreaCard, area_cards, shows_areas
from ucphrase_index._web.explorer.cache import ResultCache
from ucphrase_index._web.explorer.curating import Curator
from ucphrase_index._web.explorer.document_page import document_page
from ucphrase_index._web.explorer.emerging_page import EmergingParameters, emerging_page, report_for
from ucphrase_index._web.explorer.phrase_page import latest_changes, phrase_page
from ucphrase_index._web.explorer.query import Facet, SearchParameters, SearchQuery
from ucphrase_index._web.explorer.rendering import render, static
from ucphrase_index._web.explorer.rule_drafts import RuleForm
from ucphrase_index._web.explorer.search_page import facets_of, search_page, suggestions, table_of
from ucphrase_index._web.explorer.security import guard, verified_form
from ucphrase_index._web.explorer.vocabulary_page import VocabularyParameters, vocabulary_page

_STATIC = {
    "explorer.css": "text/css",
    "explorer.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}
_MESSAGES = ("message", "problem", "no_dates")  # The templates' values that may name a command.


class _DocumentParameters(SearchParameters):
    id: str
    index: str = ""
    routing: str | None = None


class _Site:
    """The state that all routes share: the store, the index's name and the cache."""

    def __init__(
        self,
        store: Store,
        index: str,
        date_field: str | None,
        store_options: StoreOptions,
        curator: Curator | None,
    ) -> None:
        self._store_options = store_options
        self._store, self._index, self._date_field = store, index, date_field
        self._curator, self.cache = curator, ResultCache()

    def open(self) -> Collection:
        return Collection.open(self._store, self._index, self._date_field)

    def page(self, template: str, values: Mapping[str, Any], status: int = 200) -> Response:
        common: dict[str, Any] = {"index": self._index, "everything": SearchQuery()}
        common["is_applying"] = self._curator and self._curator.applier.status.is_running
        messages = {name: self.said(values[name]) for name in _MESSAGES if values.get(name)}
        content = render(
            template, bool(self._curator), **common | dict(values) | messages, said=self.said
        )
        return Response(content, status, media_type="text/html")

    def said(self, message: str) -> str:
        """A library's message, with commands that work as they stand."""
        return on_store(for_command_line(message), self._store_options)

    def areas(self, collection: Collection) -> list[AreaCard]:
        return self.cache.get(collection, "areas", lambda: area_cards(collection))

    def names(self, collection: Collection) -> NameIndex:
        return self.cache.get(collection, "names", lambda: NameIndex(collection))

    def network(self, collection: Collection, facet: str | None) -> TopicNetwork:
        name = "map", collection.facet(facet)
        return self.cache.get(collection, name, lambda: build_network(collection, facet=facet))

    def prepare(self) -> None:
        """Fills the cache for the slow pages. An error is left for the page itself to report."""
        with suppress(UCPhraseError):
            self.areas(collection := self.open())
            self.names(collection)
            self.network(collection, None)
            report_for(collection, self.cache, EmergingParameters())
            latest_changes(collection, self.cache)


def make_app(
    store: Store,
    index: str,
    date_field: str | None,
    store_options: StoreOptions,
    curator: Curator | None = None,
) -> FastAPI:
    app, site = FastAPI(openapi_url=None), _Site(store, index, date_field, store_options, curator)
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
        opened, refusal = site.open(), {}
        try:
            ordered(params.start.strip(), params.end.strip())
        except UsageError as error:  # The page shows the typed dates in its form, to be corrected.
            refusal = {"problem": str(error), "typed_dates": (params.start, params.end)}
            params = params.model_copy(update={"start": "", "end": ""})
        query = SearchQuery.of(opened, params)
        values = search_page(opened, lambda: site.names(opened), query, params.p)
        values["areas"] = site.areas(opened) if shows_areas(query) and not refusal else []
        return site.page("search.html", values | refusal, 400 if refusal else 200)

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
        values = document_page(opened, SearchQuery.of(opened, params), ref)
        return site.page("document.html", values | {"page": params.p})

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
        report = report_for(site.open(), site.cache, params.model_copy(update={"all": True}))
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
    def rule_page(form: RuleForm, problem: str = "") -> Response:
        opened = site.open()
        values = curator.rule_page(opened, site.names(opened), form)
        values |= {"problem": problem} if problem else {}
        return site.page("rule.html", values, 400 if "problem" in values else 200)

    @app.get("/curate")
    def curate(form: Annotated[RuleForm, Query()]) -> Response:
        if form != RuleForm():
            return rule_page(form)
        return site.page("curate.html", curator.overview(site.open()))

    @app.get("/progress")
    def progress() -> dict[str, Any]:
        return curator.applier.status._asdict()

    def change(fields: Mapping[str, str]) -> Response:
        opened, action = site.open(), fields.get("action")
        if action == "apply":
            curator.applier.start()
        elif action == "remove":
            curator.remove(opened, fields.get("rule", ""))
        else:
            form = RuleForm.model_validate({**fields, "area": bool(fields.get("area"))})
            try:
                curator.save(opened, site.names(opened), form)
            except (InputError, UsageError) as error:
                return rule_page(form, str(error))
        return Response(status_code=303, headers={"location": "./curate"})

    @app.post("/curate")
    async def post(request: Request) -> Response:
        return await run_in_threadpool(change, await verified_form(request, curator.token))

    curator.applier.on_change = site.cache.clear


def _add_errors(app: FastAPI, site: _Site) -> None:
    @app.exception_handler(UCPhraseError)
    def explain(_: Request, error: UCPhraseError) -> Response:
        status = 503 if isinstance(error, UnavailableError) else 400
        return site.page("message.html", {"message": str(error)}, status)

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
