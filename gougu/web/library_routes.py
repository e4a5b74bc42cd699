"""The routes of the library. Its forms post an `action` on an `id`, and lead to the page that shows the result."""

from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

from formulas.errors import GouguError
from gougu.server.parameters import Parameters, parameters_of, single
from gougu.server.service import Service, service_of
from gougu.web.pages.library import library_page, original
from gougu.web.responses import endpoint, redirect
from gougu.web.visits import Visit, link
from kg.store.editing.erasing import erase
from kg.store.editing.managing import recover, remove_documents, rename_file
from kg.store.generations import StoreError
from kg.store.library.reports import Report


async def _show(request: Request, visit: Visit) -> Response:
    service = service_of(request)
    if visit.one("removed") or visit.one("erase"):
        service.require_write(request)
    return HTMLResponse(await service.read(library_page, visit))


async def _original(request: Request, visit: Visit) -> Response:
    service = service_of(request)
    service.require_write(request)
    path, name = await service.read(original, visit)
    return FileResponse(path, filename=name, media_type="application/octet-stream")


async def _change(request: Request, visit: Visit) -> Response:
    service = service_of(request)
    service.require_write(request)
    try:
        return redirect(await _act(service, await parameters_of(request)))
    except StoreError:
        raise
    except GouguError as error:
        return HTMLResponse(await service.read(library_page, visit, str(error)), HTTPStatus.BAD_REQUEST)


async def _act(service: Service, posted: Parameters) -> str:
    given, document = single(posted, "id"), single(posted, "document", "")
    match single(posted, "action"):
        case "remove":
            return _outcome(await service.write(remove_documents, [document or given], single(posted, "mark", "")))
        case "recover":
            return _outcome(await service.write(recover, given, document))
        case "rename":
            return _outcome(await service.write(rename_file, given, single(posted, "name", "")))
        case "erase":
            await service.write(erase, [given])
            return link("/library", erased=1)
    raise GouguError("the action must be remove, recover, rename or erase")


def _outcome(report: Report) -> str:
    files = [line.id for line in report.by_file if line.documents]
    return link("/library", file=files[:1], undo=[f"@{number}" for number in report.removals[:1]])


ROUTES = [
    Route("/library", endpoint(_show)),
    Route("/library", endpoint(_change), methods=["POST"]),
    Route("/library/original", endpoint(_original)),
]
