from pathlib import Path

import pytest
import rdflib

from sparql.cookbook import recipes
from tests.support.servers import serving_oxigraph

# A value that each answer must hold, on the sample.
EXPECTED = {
    "forms-of-a-law": "a^2+b^2=c^2",
    "concept-by-name": "勾股定理",
    "same-shape": "=",
    "entries-by-chapter": "光",
    "prerequisites": "定律",
    "vector-a": "加速度",
    "paragraphs-with-terms": "zh-pythagoras-01",
    "compare-formulas": "renamed",
    "search-with-own-patterns": "zh-newton",
    "two-laws": "zh-newton",
    "concepts-without-problems": "折射",
}


def rows(server, path, query):
    accept = {"accept": "application/sparql-results+json, text/turtle"}
    response = server.client.post(path, data={"query": query}, headers=accept).raise_for_status()
    if "turtle" in response.headers["content-type"]:
        return sorted(rdflib.Graph().parse(data=response.content))
    return response.json()["results"]["bindings"]


@pytest.mark.parametrize("recipe", recipes(), ids=lambda recipe: recipe.name)
def test_each_query_finds_something(server, recipe):
    found = rows(server, "/sparql", recipe.text)
    assert found
    assert EXPECTED.get(recipe.name, "") in str(found)
    assert not recipe.titles["zh"].isascii()
    assert recipe.titles["en"] in (Path(__file__).parents[3] / "docs" / "sparql.md").read_text(encoding="utf-8")


def test_oxigraphs_server_answers_the_plain_queries_alike(server, gougu, tmp_path):
    gougu("export", "-o", export := tmp_path / "all.nq", "--store", server.store)
    plain = [recipe.text for recipe in recipes() if recipe.is_plain]
    assert len(plain) > 5
    with serving_oxigraph(export, tmp_path / "oxigraph") as peer:
        assert [rows(peer, "/query", query) for query in plain] == [rows(server, "/sparql", query) for query in plain]
