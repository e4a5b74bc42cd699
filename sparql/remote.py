"""Searches a running server.

The server composes the SPARQL, since that takes its lexicon, and words the reasons. The documents and their order
are those that its SPARQL endpoint gives to SPARQLWrapper.
"""

import json
from http.client import HTTPException
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode
from urllib.request import urlopen

from SPARQLWrapper import JSON, POST, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

from formulas.errors import GouguError
from kg.store.copies.calling import TIMEOUT_SECONDS, failed_call, server_root
from sparql.requests import Request

if TYPE_CHECKING:
    from sparql.search import Result

# The two answers differ only if the store changed between them.
ATTEMPTS = 3


def search_remotely(endpoint: str, request: Request) -> "Result":
    root = server_root(endpoint)
    form = urlencode({"query": request.query, **request.options()}, doseq=True, errors="replace").encode()
    try:
        for _ in range(ATTEMPTS):
            with urlopen(f"{root}/api/search", form, TIMEOUT_SECONDS) as response:
                result: Result = json.load(response)
            hits, ids = {hit["id"]: hit for hit in result["hits"]}, _ids(root, result["sparql"])
            if set(ids) == set(hits):
                result["hits"] = [hits[document] for document in ids]
                return result
    except (OSError, HTTPException, SPARQLWrapperException, ValueError, KeyError, TypeError) as error:
        raise failed_call(root, error) from error
    raise GouguError("the server's documents kept changing during the search; try again")


def _ids(root: str, query: str) -> list[str]:
    client = SPARQLWrapper(f"{root}/sparql", returnFormat=JSON)
    client.setMethod(POST)
    client.setTimeout(TIMEOUT_SECONDS)
    client.setQuery(query)
    answer: Any = client.queryAndConvert()
    return [row["id"]["value"] for row in answer["results"]["bindings"]]
