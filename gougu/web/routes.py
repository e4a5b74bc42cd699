"""The routes of the pages. A page that reads the store is rendered whole in a worker."""

import asyncio
from collections.abc import Callable
from http import HTTPStatus
from typing import cast, get_args

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from formulas.errors import GouguError
from gougu.server.parameters import parameters_of, single
from gougu.server.service import Service, service_of
from gougu.web import library_routes
from gougu.web.pages import concepts, uploads
from gougu.web.pages.documents import document_page
from gougu.web.pages.queries import query_page
from gougu.web.pages.searching import search_page, suggestions
from gougu.web.rendering import STATIC, render
from gougu.web.responses import LIBRARY_POLICY, YEAR_SECONDS, Assets, Handler, attachment, endpoint, redirect
from gougu.web.visits import Visit, link
from gougu.web.worksheets.pages import worksheet_file, worksheet_page
from gougu.web.worksheets.sheet import edited, picks_of
from kg.store.editing.corrections import Verdict, correct_tags
from kg.store.generations import Generation
from kg.store.library.reports import grouped
from sparql.catalogue import find_concept

# How long the page of an import waits for its end before it shows the progress.
IMPORT_WAIT_SECONDS = 0.5


class _Background:
    """Work that outlasts a request."""

    def __init__(self, service: Service) -> None:
        self.imports = uploads.Imports(service)


def _background(request: Request) -> _Background:
    if not hasattr(request.app.state, "pages"):
        request.app.state.pages = _Background(service_of(request))
    return cast(_Background, request.app.state.pages)


def _page(function: Callable[[Generation, Visit], str]) -> Handler:
    async def page(request: Request, visit: Visit) -> Response:
        return HTMLResponse(await service_of(request).read(function, visit))

    return page


async def _search(request: Request, visit: Visit) -> Response:
    return HTMLResponse(*await service_of(request).read(search_page, visit))


async def _suggest(request: Request, visit: Visit) -> Response:
    return JSONResponse(await service_of(request).read(suggestions, visit))


async def _editor(request: Request, visit: Visit) -> Response:
    return HTMLResponse(render(visit, "editor"))


async def _correct(request: Request, visit: Visit) -> Response:
    service = service_of(request)
    service.require_write(request)
    posted = await parameters_of(request)
    verdicts: dict[str, Verdict] = {}
    try:
        for verdict in get_args(Verdict):
            verdicts |= {await service.read(find_concept, name.strip()): verdict for name in posted.get(verdict, [])}
    except GouguError as error:
        return HTMLResponse(await service.read(document_page, visit, str(error)), HTTPStatus.BAD_REQUEST)
    [now] = await service.write(correct_tags, [visit.one("id")], verdicts, single(posted, "mark", ""))
    return redirect(link("/document", id=now, at=visit.one("at")) + "#tags")


async def _figure(request: Request) -> Response:
    if not (path := service_of(request).store.figure(request.path_params["name"])):
        raise HTTPException(HTTPStatus.NOT_FOUND)
    # A figure is named by its content.
    headers = {"cache-control": f"max-age={YEAR_SECONDS}, immutable", "content-security-policy": "sandbox"}
    return FileResponse(path, headers=headers, media_type="image/" + path.suffix[1:].replace("jpg", "jpeg"))


async def _worksheet(request: Request, visit: Visit) -> Response:
    if visit.one("format"):
        return attachment(*await service_of(request).read(worksheet_file, visit))
    if edit := visit.one("edit"):
        picks = edited(picks_of(visit), edit)
        return redirect(visit.changed(edit="", pick=list(map(str, picks))) + f"#item-{edit.partition(' ')[2]}")
    return await _page(worksheet_page)(request, visit)


async def _dot(request: Request, visit: Visit) -> Response:
    return attachment("expansion.dot", "text/vnd.graphviz", await service_of(request).read(concepts.concept_dot, visit))


async def _adding(request: Request, visit: Visit) -> Response:
    service = service_of(request)
    if not (key := visit.one("import")) or not visit.may_write:
        return HTMLResponse(render(visit, "add", settings=service.settings, megabytes=uploads.MAX_MEGABYTES))
    if not (started := _background(request).imports.by_key.get(key)):
        raise HTTPException(HTTPStatus.NOT_FOUND, "this import's report is no longer kept; its documents are")
    await asyncio.wait([started.task], timeout=IMPORT_WAIT_SECONDS)
    if started.task.done():
        report = started.task.result()
        return HTMLResponse(render(visit, "report", report=report, faults=grouped(report.faults)))
    return HTMLResponse(render(visit, "progress", progress=started.progress))


async def _add(request: Request, visit: Visit) -> Response:
    service_of(request).require_write(request)
    async with request.form(max_files=uploads.MAX_FILES) as form:
        files = [file for file in form.getlist("files") if isinstance(file, UploadFile) and file.filename]
        split = form.get("split", "auto")
        imports = _background(request).imports
        key = await imports.start(files, None if split == "auto" else bool(split), str(form.get("replaces", "")))
    return redirect(link("/add", **{"import": key}))


ROUTES: list[BaseRoute] = [
    Route("/", endpoint(_search)),
    Route("/suggest", endpoint(_suggest)),
    Route("/editor", endpoint(_editor, LIBRARY_POLICY)),
    Route("/document", endpoint(_page(document_page))),
    Route("/document", endpoint(_correct), methods=["POST"]),
    Route("/figures/{name}", _figure),
    Route("/worksheet", endpoint(_worksheet)),
    Route("/ontology", endpoint(_page(concepts.tree_page))),
    Route("/concept", endpoint(_page(concepts.concept_page))),
    Route("/concept.dot", endpoint(_dot)),
    Route("/query", endpoint(_page(query_page), LIBRARY_POLICY)),
    Route("/add", endpoint(_adding)),
    Route("/add", endpoint(_add), methods=["POST"], max_body_size=uploads.MAX_MEGABYTES << 20),
    *library_routes.ROUTES,
    Mount("/static", Assets(directory=STATIC), middleware=[Middleware(GZipMiddleware, compresslevel=1)]),
]
