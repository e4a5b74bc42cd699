"""The JSON API. Answers are encoded in the workers, so the server's own process only passes bytes on."""

import json
from collections.abc import Callable
from http import HTTPStatus
from typing import Any, get_args

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from formulas.comparison import compare_formulas
from formulas.errors import GouguError
from gougu.server.parameters import Parameters, parameters_of, search_request, single
from gougu.server.service import service_of
from kg.corrections import Verdict, correct_tags
from kg.documents import has_document, read_document
from kg.store import Generation
from sparql.catalogue import find_concept
from sparql.protocol.errors import Refusal
from sparql.requests import TAG_SCORE
from sparql.requests import Request as Search
from sparql.search import search
from sparql.tagging import tags_of

Answerer = Callable[[Generation, Parameters], object]


def _search(generation: Generation, parameters: Parameters) -> object:
    return search(generation, search_request(parameters))


def _compare(generation: Generation, parameters: Parameters) -> object:
    return compare_formulas(single(parameters, "a"), single(parameters, "b"))


def _document_id(generation: Generation, parameters: Parameters) -> str:
    document_id: str = single(parameters, "id")
    if not has_document(generation.triples, document_id):
        raise Refusal(HTTPStatus.NOT_FOUND, f"no document has the id {document_id}")
    return document_id


def _document(generation: Generation, parameters: Parameters) -> object:
    document, origin = read_document(generation.triples, _document_id(generation, parameters))
    paragraphs = [
        {
            **{name: getattr(paragraph, name) for name in ("text", "heading", "role", "line", "page")},
            "spans": paragraph.formulas,
            "figures": [figure.name for figure in paragraph.figures],
        }
        for paragraph in document.paragraphs
    ]
    described = {"id": document.id, "title": document.title, "source": origin.name}
    return {**described, "metadata": document.metadata, "paragraphs": paragraphs}


def _tags(generation: Generation, parameters: Parameters) -> object:
    document_id = _document_id(generation, parameters)
    checked = Search("", language=single(parameters, "language", "zh"), least=single(parameters, "least", TAG_SCORE))
    return {"id": document_id, "tags": tags_of(generation, document_id, checked.language, checked.least)}


def _verdicts(generation: Generation, parameters: Parameters) -> tuple[str, dict[str, Verdict]]:
    verdicts = {find_concept(generation, name): kind for kind in get_args(Verdict) for name in parameters.get(kind, [])}
    if not verdicts:
        raise GouguError("name a concept to confirm, reject or reset")
    return _document_id(generation, parameters), verdicts


def _encoded(generation: Generation, answer: Answerer, parameters: Parameters) -> bytes:
    return json.dumps(answer(generation, parameters), ensure_ascii=False, separators=(",", ":")).encode()


def _endpoint(answer: Answerer) -> Callable[[Request], Any]:
    async def endpoint(request: Request) -> Response:
        content = await service_of(request).read(_encoded, answer, await parameters_of(request))
        return Response(content, media_type="application/json")

    return endpoint


async def _correct(request: Request) -> Response:
    service = service_of(request)
    service.require_write(request)
    parameters = await parameters_of(request)
    document_id, verdicts = await service.read(_verdicts, parameters)
    await service.write(correct_tags, [document_id], verdicts)
    return Response(await service.read(_encoded, _tags, parameters), media_type="application/json")


ROUTES = [
    Route("/api/search", _endpoint(_search), methods=["GET", "POST"]),
    Route("/api/compare", _endpoint(_compare), methods=["GET", "POST"]),
    Route("/api/documents", _endpoint(_document)),
    Route("/api/tags", _endpoint(_tags)),
    Route("/api/tags", _correct, methods=["POST"]),
]
