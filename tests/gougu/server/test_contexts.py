"""A JSON-LD @context is fetched only under LOAD, and only from a listed host. Both hosts are mocks on loopback."""

import json

import pytest

FACT = {"@id": "urn:x:s", "name": "勾股"}
TERMS = {"name": "urn:x:name"}


def documents(address):
    """Each way of naming a remote context."""
    return [
        {"@context": address, **FACT},
        {"@context": [{}, address], **FACT},
        {"@context": {"@version": 1.1, "@import": address}, **FACT},
        {"@graph": [{"@context": address, **FACT}]},
        {"@context": {"in": {"@id": "urn:x:in", "@context": address}}, "in": FACT},
    ]


@pytest.fixture
def load(strict_server, neighbours):
    """Loads a document from the listed host, and tells the answer and whether the fact arrived."""

    def run(document, silent=""):
        neighbours[0].documents["/data"] = document
        text = f"LOAD {silent} <http://{neighbours[0].host}/data> INTO GRAPH <urn:x:ld>"
        answer = strict_server.client.post("/sparql", data={"update": text})
        asked = strict_server.client.post("/sparql", data={"query": "ASK { GRAPH <urn:x:ld> { ?s ?p '勾股' } }"})
        if asked.json()["boolean"]:
            strict_server.client.post("/sparql", data={"update": "DROP GRAPH <urn:x:ld>"}).raise_for_status()
        return answer, asked.json()["boolean"]

    for neighbour in neighbours:
        neighbour.documents["/terms"] = {"@context": TERMS}
    yield run
    assert neighbours[1].requests == []


def test_load_fetches_contexts_only_from_listed_hosts(load, neighbours):
    allowed, other = neighbours
    for document in documents("terms"):
        assert load(document)[1], document
    allowed.documents["/onward"] = {"@context": f"http://{other.host}/terms"}
    for address in (
        f"http://{other.host}/terms",
        f"//{other.host}/terms",
        f"http://{allowed.host}@{other.host}/terms",
        "onward",
    ):
        for document in documents(address):
            answer, has_arrived = load(document)
            assert (answer.status_code, has_arrived) == (403, False), document
    assert load({"@context": "onward", **FACT}, "SILENT")[0].status_code == 204
    assert load({"@context": f"/to/{other.host}", **FACT})[0].status_code == 502


def test_contexts_in_a_circle_are_an_error(load, neighbours):
    neighbours[0].documents["/circle"] = {"@context": "circle"}
    assert "circle" in load({"@context": "circle", **FACT})[0].text


def test_the_graph_store_and_restore_fetch_nothing(strict_server, neighbours, gougu, tmp_path):
    for neighbour in neighbours:
        neighbour.requests.clear()
        for document in documents(f"http://{neighbour.host}/terms"):
            headers = {"content-type": "application/ld+json"}
            answer = strict_server.client.put("/store?graph=urn:x:ld", content=json.dumps(document), headers=headers)
            assert (answer.status_code, "remote @context" in answer.text) == (400, True), answer.text
    (tmp_path / "data.jsonld").write_text(json.dumps(document))
    done = gougu("restore", tmp_path / "data.jsonld", "--store", tmp_path / "store", check=False)
    assert "remote @context" in done.stderr
    assert neighbours[0].requests == neighbours[1].requests == []
