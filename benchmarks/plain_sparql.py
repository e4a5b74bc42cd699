"""Times plain SPARQL against Oxigraph's own server, which is loaded with an export of the same store.

    python -m benchmarks.plain_sparql STORE [--seconds 4]

The two servers take turns, each on one connection that is kept alive. A query's time is its median; its CPU time
is the mean, over all the server's processes.
"""

import argparse
import math
import statistics
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path

import psutil

from sparql.cookbook import recipes
from tests.support.servers import Server, run_gougu, serving, serving_oxigraph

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


def cpu_seconds(server: Server) -> float:
    front = psutil.Process(server.process.pid)
    return sum(sum(process.cpu_times()[:4]) for process in [front, *front.children(recursive=True)])


def compare(servers: dict[str, Server], query: str, seconds: float) -> list[float]:
    """Each server's median time, and then each one's CPU time. They are given by the path of their endpoint."""
    ends = [(HTTPConnection(server.url.removeprefix("http://")), path) for path, server in servers.items()]
    for end in ends:
        timed(*end, query)
    before, deadline = list(map(cpu_seconds, servers.values())), time.monotonic() + seconds
    rounds: list[list[float]] = []
    while len(rounds) < 3 or time.monotonic() < deadline:
        rounds.append([timed(*end, query) for end in ends])
    used = [(cpu_seconds(server) - old) / len(rounds) for server, old in zip(servers.values(), before, strict=True)]
    for connection, _ in ends:
        connection.close()
    return [*map(statistics.median, zip(*rounds, strict=True)), *used]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store", type=Path)
    parser.add_argument("--seconds", type=float, default=4, help="for each query")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run_gougu("export", "-o", export := Path(scratch) / "all.nq", "--store", options.store)
        with (
            serving(options.store, "--timeout", 600) as ours,
            serving_oxigraph(export, Path(scratch) / "oxigraph") as theirs,
        ):
            servers = {"/sparql": ours, "/query": theirs}
            figures = {name: compare(servers, query, options.seconds) for name, query in QUERIES.items()}
    figures["all together"] = list(map(sum, zip(*figures.values(), strict=True)))
    print(f"{'':26}", *(f"{title:>10}" for title in ("gougu ms", "Oxigraph", "ratio", "CPU ms", "Oxigraph", "ratio")))
    for name, times in figures.items():
        pairs = times[:2], times[2:]
        print(f"{name:26}", *(f"{a * 1000:10.2f} {b * 1000:10.2f} {a / (b or math.nan):10.2f}" for a, b in pairs))


if __name__ == "__main__":
    main()
