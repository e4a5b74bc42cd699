import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest

from kg.store.generations import Store
from tests.support.servers import RUNAWAY, wait_until

WRITES = [
    ("POST", "/sparql", {"data": {"update": "CLEAR GRAPH <urn:x:none>"}}),
    ("DELETE", "/store?graph=urn:x:none", {}),
    ("POST", "/api/tags", {"json": {"id": "none"}}),
]
CALLS = [
    ("query", "SELECT * { SERVICE <http://HOST/> { ?s ?p ?o } }"),
    ("query", "ASK { sErViCe silent#\n<http://HOST/> {} }"),
    ("query", "ASK { VALUES ?u { <http://HOST/> } SERVICE ?u {} }"),
    ("query", "PREFIX : <http://HOST/> ASK { SERVICE:x {} }"),
    ("query", "ASK { OPTIONAL { ?s ?p ?o } { ?s ?p 1SERVICE<http://HOST/>{} } }"),
    ("query", "PREFIX : <http://HOST/> PREFIX trueservicf: <x:> ASK { ?s ?p trueservice:x {} }"),
    ("query", "ASK { FILTER(1<2)SERVICE#>\n<http://HOST/> {} }"),
    ("query", "ASK { FILTER(1<'>'||true) SERVICE <http://HOST/> {} FILTER('a') }"),
    ("query", "ASK { \\u0053ERVICE <http://HOST/> {} }"),
    ("query", "ASK { SERVICE <http://ALLOWED@HOST/> {} }"),
    ("query", "ASK { SERVICE <http://ALLOWED/> {} SERVICE <http://HOST/> {} }"),
    ("query", "ASK { SERVICE <http://ALLOWED/to/HOST> {} }"),
    ("update", "LOAD <http://HOST/>"),
    ("update", "LOAD <http://ALLOWED/to/HOST>"),
    ("update", "CLEAR SILENT GRAPH <urn:x:g>;LOADSILENT<http://HOST/>"),
    ("update", "INSERT { <urn:x:s> <urn:x:p> 1 } WHERE { SERVICE <http://HOST/> {} }"),
]


def send(server, text, kind="query", **options):
    return server.client.post("/sparql", data={kind: text}, **options)


def metric(server, name):
    return float(re.search(rf"^{re.escape(name)} (\S+)|\Z", server.client.get("/metrics").text, re.MULTILINE)[1] or 0)


def stopped(server, cause):
    return metric(server, f'gougu_stopped_total{{cause="{cause}",pool="query"}}')


def busy(server):
    return metric(server, 'gougu_pool_busy{pool="query"}')


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def workers(server):
    """They are the children of the fork server."""
    found = [worker for child in psutil.Process(server.process.pid).children() for worker in child.children()]
    return set(filter(is_running, found))


@pytest.mark.parametrize(("kind", "text"), CALLS)
def test_an_unlisted_host_is_never_called(strict_server, server, neighbours, kind, text):
    allowed, other = neighbours
    text = text.replace("HOST", other.host).replace("ALLOWED", allowed.host)
    assert send(strict_server, text, kind).status_code in ((502,) if "/to/" in text else (400, 403))
    allowed.requests.clear()
    assert send(server, text, kind).status_code in (400, 403)
    assert other.requests == allowed.requests == []


def test_a_listed_host_is_called_once(strict_server, neighbours):
    allowed = neighbours[0]
    allowed.requests.clear()
    assert send(strict_server, f"ASK {{ SERVICE SILENT <http://{allowed.host}/service> {{ ?far ?p ?o }} }}").json()[
        "boolean"
    ]
    send(strict_server, f"LOAD <http://{allowed.host}/load> INTO GRAPH <urn:x:far>", "update").raise_for_status()
    assert allowed.requests == ["/service", "/load"]
    assert send(strict_server, "ASK { GRAPH <urn:x:far> { <urn:x:far> ?p 1 } }").json()["boolean"]


def test_the_words_are_free_as_text(server):
    pattern = 'BIND("SERVICE <x> {}"@load AS ?service) ?Load service:load 1'
    text = f"PREFIX service: <urn:load:> SELECT ?service {{ {pattern} }} # LOAD"
    assert send(server, text).status_code == 200
    assert send(server, "SELECT ?load (gg:plan(?clue) AS ?plan) {} GROUP BY ?load").status_code == 200


@pytest.mark.parametrize(("method", "path", "body"), WRITES)
def test_who_may_write(server, strict_server, method, path, body):
    def status(target, **headers):
        return target.client.request(method, path, headers=headers, **body).status_code

    assert status(server) == 403
    assert status(strict_server, authorization="Bearer wrong") == 401
    assert status(strict_server, origin="https://other.example") == 403
    assert status(strict_server, origin="http://127.0.0.1:1") == 403
    assert status(strict_server, **{"sec-fetch-site": "same-site"}) == 403
    for origin in (strict_server.url, "https://editor.example"):
        assert status(strict_server, origin=origin) in (400, 404)


def test_the_link_works_once_and_secrets_stay_out_of_the_log(strict_server):
    link = re.search(r"http://\S+/unlock\S+", strict_server.log)[0]
    with httpx.Client(base_url=strict_server.url, trust_env=False) as browser:
        assert browser.post("/sparql", data={"update": ""}).status_code == 401
        cookie = browser.get(link).headers["set-cookie"].lower()
        assert "httponly" in cookie and "samesite=strict" in cookie
        assert browser.post("/sparql", data={"update": ""}).status_code == 204
        assert browser.post("/sparql", data={"update": ""}, headers={"origin": "null"}).status_code == 403
    assert httpx.get(link, trust_env=False).status_code == 403
    assert strict_server.token not in strict_server.log + cookie
    assert strict_server.log.count(link.partition("=")[2]) == 1
    lines = [json.loads(line) for line in strict_server.log.splitlines() if line.startswith("{")]
    assert any(line.get("path") == "/unlock" and line["status"] == 303 for line in lines)


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]", 200), ("GOUGU.example", 200), ("other.example", 403), ("a@localhost", 403)],
)
def test_hosts(strict_server, host, status):
    assert strict_server.client.get("/health", headers={"host": host}).status_code == status


def test_cross_origin_access_is_opt_in(server, strict_server):
    headers = {"origin": "https://editor.example", "content-type": "application/x-www-form-urlencoded; charset=UTF-8"}
    for text in ("ASK {}", "broken"):
        assert send(strict_server, text, headers=headers).headers["access-control-allow-origin"] == headers["origin"]
    assert "access-control-allow-origin" not in send(server, "ASK {}", headers=headers).headers


@pytest.mark.parametrize(
    ("request_bytes", "status"),
    [
        ("GET /api/search?q=勾股定理 HTTP/1.1\r\nhost: localhost\r\n\r\n".encode(), 200),
        (b"GET /api/search?q=%ff HTTP/1.1\r\nhost: localhost\r\n\r\n", 400),
        (b"GET /sparql?query=" + b"x" * 70_000 + b" HTTP/1.1\r\n", 414),
        (b"GET /health HTTP/1.1\r\nx: " + b"x" * (256 * 1024 - 24), 431),
        (b"POST /api/search HTTP/1.1\r\nhost: localhost\r\ncontent-length: 2000000\r\n\r\n", 413),
    ],
    ids=["raw UTF-8", "not UTF-8", "long URL", "long header", "long body"],
)
def test_raw_requests(strict_server, request_bytes, status):
    with socket.create_connection(("127.0.0.1", httpx.URL(strict_server.url).port)) as connection:
        connection.sendall(request_bytes)
        assert int(connection.recv(100).split()[1]) == status


def test_runaways_stop_and_fill_only_their_own_queue(strict_server):
    # Unlike a join, this needs no memory, so the time limit comes first.
    endless = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c LATERAL { SELECT ?a (COUNT(*) AS ?m) { ?d ?e ?f } GROUP BY ?a } }"
    with ThreadPoolExecutor(4) as clients:
        calls = [clients.submit(send, strict_server, endless) for _ in range(2)]
        wait_until(lambda: busy(strict_server) == 2)
        calls += [clients.submit(send, strict_server, "ASK {}") for _ in range(2)]
        wait_until(lambda: metric(strict_server, 'gougu_pool_waiting{pool="query"}') == 2)
        refused = send(strict_server, "ASK {}")
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert strict_server.client.get("/api/search?q=勾股定理").json()["hits"]
        assert not calls[0].done()
        at_work = workers(strict_server)
    assert [(call.result().status_code, "time limit" in call.result().text) for call in calls[:2]] == [(503, True)] * 2
    assert len(at_work - workers(strict_server)) == 2
    assert send(strict_server, "ASK {}").json()["boolean"]


def test_a_query_stops_when_its_client_leaves(server):
    with pytest.raises(httpx.ReadTimeout):
        send(server, RUNAWAY, timeout=0.3)
    wait_until(lambda: stopped(server, "abandoned") and not busy(server), 20)


def test_the_memory_limit(strict_server):
    doubled = " ".join(f"BIND(CONCAT(?s{n}, ?s{n}) AS ?s{n + 1})" for n in range(29))
    response = send(strict_server, f'SELECT (STRLEN(?s29) AS ?n) {{ BIND("12345678" AS ?s0) {doubled} }}')
    assert (response.status_code, "memory limit" in response.text) == (507, True)


def test_a_result_that_is_cut_off_never_passes_as_whole(server):
    rows = "VALUES ?round { 1 2 } LATERAL { SELECT * { ?s ?p ?o } LIMIT 30000 }"
    failing = f'SELECT * {{ {rows} BIND(IF(?round = 2, gg:level("a"), 0) AS ?x) }}'
    received = b""
    with (
        pytest.raises(httpx.RemoteProtocolError),
        server.client.stream("POST", "/sparql", data={"query": failing}, headers={"accept": "text/csv"}) as response,
    ):
        for part in response.iter_bytes():
            received += part
    assert b"this result is incomplete" in received[-200:]


def test_a_runaway_update_changes_nothing(strict_server):
    text = f"CREATE GRAPH <urn:x:late> ; INSERT {{ <urn:x:s> <urn:x:p> ?n }} WHERE {{ {RUNAWAY} }}"
    assert "limit of" in send(strict_server, text, "update").text
    assert send(strict_server, "CREATE GRAPH <urn:x:late>", "update").status_code == 204


def test_killed_workers_are_replaced_and_a_damaged_index_is_mended(strict_server):
    store = Store(strict_server.store)
    (store.current().folder / "lexicon.json").unlink()
    killed = workers(strict_server)
    for worker in killed:
        worker.kill()
    wait_until(lambda: not any(map(is_running, killed)))
    assert "pythagoras" in strict_server.client.get("/api/search?q=勾股定理").text
    assert send(strict_server, "ASK {}").json()["boolean"]
    assert store.current().is_whole()


def test_no_worker_outlives_its_server(serve, sample_store):
    with serve(sample_store, "--workers", 1, "--timeout", 1000) as server, ThreadPoolExecutor(1) as client:
        client.submit(send, server, RUNAWAY)
        wait_until(lambda: len(workers(server)) == 2 and max(w.cpu_times().user for w in workers(server)) > 0.5)
        family = psutil.Process(server.process.pid).children(recursive=True)
        server.process.kill()
        wait_until(lambda: not any(map(is_running, family)), 30)
