import json
import shutil
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def clean_server(writable_server):
    """The writable server, emptied of users' data afterwards."""
    yield writable_server
    writable_server.client.post("/sparql", data={"update": "DROP ALL"}).raise_for_status()


class Neighbour(ThreadingHTTPServer):
    """A stand-in for another host, on loopback. It notes each request, and answers with one triple or one row."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), NeighbourHandler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.requests = []
        # JSON-LD to answer with instead, by path.
        self.documents = {}


class NeighbourHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path in self.server.documents:
            self.answer("application/ld+json", json.dumps(self.server.documents[self.path]).encode())
        else:
            self.answer("text/turtle", b"<urn:x:far> <urn:x:p> 1 .")

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.answer("text/tab-separated-values", b"?far\n42\n")

    def answer(self, media_type, body):
        self.server.requests.append(self.path)
        target = self.path.partition("/to/")[2]
        self.send_response(307 if target else 200)
        self.send_header("location", f"http://{target}/")
        self.send_header("content-type", media_type)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def neighbours():
    """One that `strict_server` may reach, and one that it may not."""
    with ExitStack() as stack:
        both = [stack.enter_context(Neighbour()) for _ in range(2)]
        for neighbour in both:
            threading.Thread(target=neighbour.serve_forever, args=[0.05], daemon=True).start()
            stack.callback(neighbour.shutdown)
        yield both


@pytest.fixture(scope="session")
def strict_server(serve, sample_store, neighbours, tmp_path_factory):
    """Low limits, and every option that is off by default."""
    store = shutil.copytree(sample_store, tmp_path_factory.mktemp("strict") / "store")
    limits = "--timeout", 4, "--memory", 400, "--max-request", 1, "--query-workers", 2, "--queue", 2
    reach = "--cors", "https://editor.example", "--allow-host", "gougu.example", "--allow-remote", neighbours[0].host
    with serve(store, *limits, *reach, "--local-writes", "--allow-replicas", token="strict-secret") as running:
        yield running
