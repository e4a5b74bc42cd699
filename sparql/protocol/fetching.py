"""What LOAD fetches. Oxigraph's own LOAD would follow a JSON-LD @context to any host, so it is never run."""

import json
from collections.abc import Collection
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from string import punctuation
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

from pyoxigraph import RdfFormat, Triple

from formulas.errors import GouguError
from kg.rdf_files import read_triples
from sparql.protocol.errors import Refusal
from sparql.protocol.guards import is_allowed

# Contexts may name each other in a circle.
MAX_CONTEXTS = 32

_GRAPHS = "application/n-triples, text/turtle, application/rdf+xml, application/ld+json;q=0.9"
_CONTEXTS = "application/ld+json, application/json"


def fetch_graph(iri: str, hosts: Collection[str]) -> list[Triple]:
    media_type, content = _fetch(iri, _GRAPHS, hosts)
    if not (syntax := RdfFormat.from_media_type(media_type)):
        raise GouguError(f"{iri} is {media_type[:100] or 'of no stated type'}, which is no RDF format")
    if "json" in syntax.media_type:
        try:
            content = json.dumps(_Contexts(hosts).filled_in(_json(content, iri), iri)).encode()
        except RecursionError:
            raise GouguError(f"{iri} is nested too deeply") from None
    return read_triples(content, syntax, iri)


def _fetch(iri: str, accept: str, hosts: Collection[str]) -> tuple[str, bytes]:
    """The media type and the content. Redirects are not followed, and no proxy is asked."""
    address = urlsplit(iri)
    host = address.hostname or ""
    if not is_allowed(address.scheme, f"[{host}]" if ":" in host else host, address.port, hosts):
        raise Refusal(HTTPStatus.FORBIDDEN, f"{iri[:200]} is on no host that --allow-remote lists")
    kind = HTTPSConnection if address.scheme == "https" else HTTPConnection
    target = quote(address._replace(scheme="", netloc="", fragment="").geturl(), punctuation)
    try:
        with closing(kind(host, address.port or kind.default_port)) as connection:
            connection.request("GET", target, headers={"accept": accept})
            answer = connection.getresponse()
            if HTTPStatus.OK <= answer.status < HTTPStatus.MULTIPLE_CHOICES:
                return answer.getheader("content-type", ""), answer.read()
            cause = f"it answered {answer.status}"
    except (OSError, HTTPException) as error:
        cause = str(error)
    raise Refusal(HTTPStatus.BAD_GATEWAY, f"cannot fetch {iri[:200]}: {cause[:200]}")


def _json(content: bytes, iri: str) -> Any:
    try:
        return json.loads(content)
    except ValueError as error:
        raise GouguError(f"{iri} is not valid JSON: {error}") from None


class _Contexts:
    """Puts each remote context in the place of its address (JSON-LD 1.1 API, section 4.1.2, steps 5.2 and 5.6)."""

    def __init__(self, hosts: Collection[str]) -> None:
        self._hosts = hosts
        self._known: dict[str, list[Any]] = {}
        self._fetched = 0

    def filled_in(self, node: Any, base: str) -> Any:
        if isinstance(node, list):
            return [self.filled_in(member, base) for member in node]
        if not isinstance(node, dict) or "@value" in node:
            return node
        return {
            key: self._resolved(value, base) if key == "@context" else self.filled_in(value, base)
            for key, value in node.items()
        }

    def _resolved(self, context: Any, base: str) -> list[Any]:
        parts = []
        for part in context if isinstance(context, list) else [context]:
            if isinstance(part, str):
                parts += self._remote(urljoin(base, part))
            elif isinstance(part, dict) and isinstance(part.get("@import"), str):
                imported = self._remote(urljoin(base, part["@import"]))
                if len(imported) != 1 or not isinstance(imported[0], dict):
                    raise GouguError(f"{part['@import'][:200]} is imported, but does not hold exactly one context")
                parts.append(imported[0] | self.filled_in(_without(part, "@import"), base))
            else:
                parts.append(self.filled_in(part, base))
        return parts

    def _remote(self, iri: str) -> list[Any]:
        if iri not in self._known:
            self._fetched += 1
            if self._fetched > MAX_CONTEXTS:
                raise GouguError(f"this JSON-LD needs more than {MAX_CONTEXTS} remote contexts, or they form a circle")
            document = _json(_fetch(iri, _CONTEXTS, self._hosts)[1], iri)
            if not isinstance(document, dict) or "@context" not in document:
                raise GouguError(f"{iri} holds no @context")
            self._known[iri] = [_without(part, "@base") for part in self._resolved(document["@context"], iri)]
        return self._known[iri]


def _without(context: Any, key: str) -> Any:
    return {name: value for name, value in context.items() if name != key} if isinstance(context, dict) else context
