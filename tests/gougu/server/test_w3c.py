"""The W3C's manifests, against a real server. The runner only adds the token and maps paths and the host."""

import io
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import pytest
import rdflib
from rdflib import RDF, RDFS, Namespace
from rdflib.compare import isomorphic
from rdflib.query import Result

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
HT = Namespace("http://www.w3.org/2011/http#")
CNT = Namespace("http://www.w3.org/2011/content#")
UT = Namespace("http://www.w3.org/2009/sparql/tests/test-update#")
SD = Namespace("http://www.w3.org/ns/sparql-service-description#")
STATUSES = {"OK": "200", "Created": "201", "NoContent": "204", "NotFound": "404"}
# The terms of the service description vocabulary, with the domain and the range of each property.
SD_PROPERTIES = {
    SD.endpoint: (SD.Service, None),
    SD.feature: (SD.Service, None),
    SD.supportedLanguage: (SD.Service, None),
    SD.resultFormat: (SD.Service, None),
    SD.extensionFunction: (SD.Service, SD.Function),
    SD.extensionAggregate: (SD.Service, SD.Aggregate),
    SD.defaultDataset: (SD.Service, SD.Dataset),
    SD.defaultGraph: (SD.Dataset, SD.Graph),
    SD.namedGraph: (SD.Dataset, SD.NamedGraph),
    SD.name: (SD.NamedGraph, None),
}


def entries(*paths):
    found = []
    for path in paths:
        graph = rdflib.Graph().parse(path)
        found += [(graph, entry) for entry in graph.items(next(graph.objects(None, MF.entries)))]
    return found


def headers_of(graph, message):
    fields = graph.items(graph.value(message, HT.headers)) if graph.value(message, HT.headers) else []
    return {str(graph.value(field, HT.fieldName)): str(graph.value(field, HT.fieldValue)) for field in fields}


def body_of(graph, message):
    body = graph.value(message, HT.body)
    return body and str(graph.value(body, CNT.chars)).encode(str(graph.value(body, CNT.characterEncoding)))


def media_type(response):
    return response.headers["content-type"].partition(";")[0]


def check_response(graph, expected, response):
    names = [status.partition("#")[2] for status in graph.objects(expected, MF.expectedStatus)]
    allowed = tuple(STATUSES.get(name) or name.removeprefix("StatusCode")[0] for name in names)
    assert str(response.status_code).startswith(allowed), response.text
    for name, value in headers_of(graph, expected).items():
        assert response.headers[name] == value
    if (kind := str(graph.value(expected, MF.expectedFormat))) in ("boolean", "tabular"):
        result = Result.parse(io.BytesIO(response.content), content_type=media_type(response))
        assert result.type == {"boolean": "ASK", "tabular": "SELECT"}[kind]
        if (answer := graph.value(expected, MF.expectedBoolean)) is not None:
            assert result.askAnswer == answer.value
    elif kind == "RDF" or body_of(graph, expected):
        received = rdflib.Graph().parse(data=response.content, format=media_type(response))
        assert kind == "RDF" or isomorphic(received, rdflib.Graph().parse(data=body_of(graph, expected)))


def run_entry(server, graph, entry):
    server.client.post("/sparql", data={"update": "DROP ALL"}).raise_for_status()
    for data in graph.objects(entry, UT.graphData):
        content = Path(unquote(urlsplit(graph.value(data, UT.graph)).path)).read_bytes()
        name, headers = str(graph.value(data, RDFS.label)), {"content-type": "application/n-triples"}
        server.client.put("/store", params={"graph": name}, content=content, headers=headers).raise_for_status()
    location = ""
    for request in graph.items(graph.value(graph.value(entry, MF.action), HT.requests)):
        path = str(graph.value(request, HT.absolutePath)).replace("$LOCATION$", quote(location))
        path = path.replace("/gsp", "/store", 1) if path.startswith("/gsp") else path
        method, body = str(graph.value(request, HT.methodName)), body_of(graph, request)
        response = server.client.request(method, path, content=body, headers=headers_of(graph, request))
        check_response(graph, expected := graph.value(request, HT.resp), response)
        if graph.value(expected, MF.expectedLocation):
            location = response.headers["location"]


@pytest.mark.parametrize(
    ("files", "count"),
    [
        (["protocol/manifest.ttl"], 34),
        (["graph-store-protocol/manifest-direct.ttl", "graph-store-protocol/manifest-indirect.ttl"], 13),
    ],
    ids=["protocol", "graph store"],
)
def test_manifest(shared, clean_server, files, count):
    found = entries(*(shared / "w3c" / name for name in files))
    failures = {}
    for graph, entry in found:
        try:
            run_entry(clean_server, graph, entry)
        except AssertionError as error:
            failures[entry.partition("#")[2]] = str(error)
    assert (len(found), failures) == (count, {})


def conforms(description):
    def has_type(node, kind):
        return kind is None or (node, RDF.type, kind) in description

    return all(
        has_type(subject, SD_PROPERTIES[predicate][0]) and has_type(target, SD_PROPERTIES[predicate][1])
        for subject, predicate, target in description
        if predicate.startswith(SD)
    )


def test_service_description_manifest(shared, server):
    response = server.client.get("/sparql")
    description = rdflib.Graph().parse(data=response.content, format=media_type(response))
    outcomes = {
        "returns-rdf": response.status_code == 200 and len(description) > 0,
        "has-endpoint-triple": (None, SD.endpoint, rdflib.URIRef(f"{server.url}/sparql")) in description,
        "conforms-to-schema": conforms(description),
    }
    names = [entry.partition("#")[2] for _, entry in entries(shared / "w3c/service-description/manifest.ttl")]
    assert [outcomes[name] for name in names] == [True] * 3
    assert (None, SD.extensionFunction, rdflib.URIRef("urn:gougu:ns#similarity")) in description
    assert (None, SD.supportedLanguage, SD.SPARQL11Update) not in description
