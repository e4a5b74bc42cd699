"""A server whose store is damaged while it runs."""

from random import Random

from kg.store.generations import Store
from tests.support.damage import EVIDENT, zero_block
from tests.support.servers import wait_until

MESSAGE = "the store's triples are damaged"
COUNT = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"


def test_damage_gives_one_error_until_it_is_mended(serve, own_store):
    triples = Store(own_store).current().folder / "triples"
    intact = {path: path.read_bytes() for path in triples.iterdir()}

    def decay():
        for table in triples.glob("*.sst"):
            if table.stat().st_size > 2**16:
                zero_block(table, Random(0), keep_time=True)

    with serve(own_store, "--workers", 1, "--timeout", 3, "--allow-replicas", token="secret") as server:
        client = server.client
        for damage, query in (
            (decay, COUNT),
            (decay, "SELECT * { ?s ?p ?o FILTER(?s = ?o) }"),
            (lambda: EVIDENT["a cut MANIFEST"](triples, Random(0)), "ASK {}"),
        ):
            damage()
            for response in (
                client.post("/sparql", data={"query": query}),
                client.get("/api/search?q=勾股定理"),
                client.get("/health"),
                client.post("/sparql", data={"update": "CREATE GRAPH <urn:x:g>"}),
                client.post("/replica", json={}),
            ):
                assert (response.status_code, MESSAGE in response.text) == (503, True), response.text
                assert str(own_store) not in response.text
            assert "已损坏" in client.get("/?q=勾股定理&lang=zh").text
            for path, content in intact.items():
                path.write_bytes(content)
            assert client.get("/health").is_success and client.get("/api/search?q=勾股定理").json()["hits"]
        assert "Traceback" not in server.log


def test_a_damaged_list_of_files_is_reported_in_chinese(serve, own_store):
    with serve(own_store, "--workers", 1, token="secret") as server:
        address = server.client.post("/add", files={"files": ("卷.md", "斜边最长。")}).headers["location"]
        wait_until(lambda: 'id="progress"' not in server.client.get(address).text)
        (Store(own_store).current().folder / "sources.json").write_text("{")
        answer = server.client.post("/library?lang=zh", data={"action": "remove", "id": "卷.md"})
        assert "文件清单（sources.json）已损坏" in answer.text
