"""The page on which SPARQL is written and run."""

from gougu.web.pages.searching import request_of
from gougu.web.rendering import render
from gougu.web.visits import Visit
from kg.store.generations import Generation
from kg.vocabulary import PREFIXES
from sparql.cookbook import recipes
from sparql.search import prepare


def query_page(generation: Generation, visit: Visit) -> str:
    request = request_of(visit)
    is_search = bool(request.query.strip() or request.concept or request.like)
    chosen = next((recipe for recipe in recipes() if recipe.name == visit.one("example")), recipes()[0])
    query = prepare(generation, request)[1] if is_search else chosen.text
    return render(visit, "query", query=query, is_search=is_search, recipes=recipes(), chosen=chosen, prefixes=PREFIXES)
