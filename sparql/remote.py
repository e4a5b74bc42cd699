"""Searches a running server.

The server composes the SPARQL, since that takes its lexicon, and words the reasons. The documents and their order
are those that its SPARQL endpoint gives to SPARQLWrapper.
"""

import json
from dataclasses import asdict
from http.client import HTTPException
from typing import TYPE_CHECKING, Any
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import urlopen

from SPARQLWrapper import JSON, POST, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

from formulas.errors import GouguError
from sparql.requests import Request

if TYPE_CHECKING:
    from sparql.search import Result

TIMEOUT_SECONDS = 120
# The two answers differ only if the store changed between them.
ATTEMPTS = 3


def server_root(address: str) -> str:
    """From the address of a server or of its endpoint."""
    try:
        parts = urlsplit(address if "://" in address else f"http://{address}")
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise GouguError(f"{address} is not a server's address; write it like http://127.0.0.1:8000")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/sparql')}"


def failed_call(root: str, error: Exception) -> GouguError:
    """Passes on what a gougu server said, or says that none answered."""
    if isinstance(error, HTTPError) and error.headers.get_content_type() in ("application/json", "text/plain"):
        said = error.read(2000).decode(errors="replace").strip()
        try:
            return GouguError(json.loads(said)["error"])
        except (ValueError, KeyError, TypeError):
            return GouguError(f"{root} answered {error.code}: {said}")
    return GouguError(f"no gougu server answers at {root} ({getattr(error, 'reason', error)}); check the address")


def search_remotely(endpoint: str, request: Request) -> "Result":
    root = server_root(endpoint)
    form = urlencode(asdict(request), doseq=True, errors="replace").encode()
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
