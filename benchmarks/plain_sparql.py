"""Times plain SPARQL against Oxigraph's own server, which is loaded with an export of the same store.

    python -m benchmarks.plain_sparql STORE [--rounds 9]

The two servers take turns, each on one connection that is kept alive. A query's time is its median.
"""

import argparse
import statistics
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.servers import run_gougu, serving, serving_oxigraph
from sparql.cookbook import recipes

QUERIES = {
    "empty ASK": "ASK {}",
    "1,000 rows": "SELECT * { ?p <urn:gougu:ns#text> ?text } LIMIT 1000",
    "100,000 rows": "SELECT * { ?p <urn:gougu:ns#has_formula> ?formula } LIMIT 100000",
    "count by class": "SELECT ?class (COUNT(*) AS ?n) { ?s a ?class } GROUP BY ?class",
    "text scan": 'SELECT (COUNT(*) AS ?n) { ?p <urn:gougu:ns#text> ?text FILTER(CONTAINS(?text, "斜边")) }',
    **{recipe.name: recipe.text for recipe in recipes() if recipe.is_plain},
}
HEADERS = {"content-type": "application/sparql-query", "accept": "application/sparql-results+json, text/turtle"}


def timed(connection: HTTPConnection, path: str, query: str) -> float:
    started = time.perf_counter()
    connection.request("POST", path, query.encode(), HEADERS)
    response = connection.getresponse()
    content = response.read()
    assert response.status == 200, content
    return time.perf_counter() - started


def compare(ours: str, theirs: str, rounds: int) -> dict[str, tuple[float, ...]]:
    medians = {}
    for name, query in QUERIES.items():
        ends = [
            (HTTPConnection(url.removeprefix("http://")), path) for url, path in ((ours, "/sparql"), (theirs, "/query"))
        ]
        times = [[timed(*end, query) for end in ends] for _ in range(rounds + 1)][1:]
        medians[name] = tuple(map(statistics.median, zip(*times, strict=True)))
        for connection, _ in ends:
            connection.close()
    return medians


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store", type=Path)
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run_gougu("export", "-o", export := Path(scratch) / "all.nq", "--store", options.store)
        with serving(options.store) as ours, serving_oxigraph(export, Path(scratch) / "oxigraph") as theirs:
            medians = compare(ours.url, theirs.url, options.rounds)
    ratios = [mine / other for mine, other in medians.values()]
    medians["all together"] = tuple(map(sum, zip(*medians.values(), strict=True)))
    print(f"{'':28} {'gougu ms':>10} {'Oxigraph ms':>12} {'ratio':>6}")
    for name, (mine, other) in medians.items():
        print(f"{name:28} {mine * 1000:10.2f} {other * 1000:12.2f} {mine / other:6.2f}")
    print(f"geometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
