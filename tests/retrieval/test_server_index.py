"""The server adapter over HTTP. QDRANT_OPENAPI names Qdrant's API description, to check the requests by."""

import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from qdrant_client import QdrantClient

from catalog.schema.knowledge import term_tallies
from governance.verification import verify
from ragtrail.common.errors import UnavailableError
from retrieval.index import Point, server
from tests.retrieval.test_index import term_counts

RESULTS = {
    "exists": {"exists": True},
    "batch": [{"points": []}],
    "scroll": {"points": [], "next_page_offset": None},
    "things": True,
}


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        path = self.path.partition("?")[0]
        if path == "/":
            return self.reply(200, {"title": "qdrant", "version": self.server.version})
        self.server.requests.append((self.command, path, json.loads(body or "null"), self.headers.get("api-key")))
        result = RESULTS.get(path.rpartition("/")[2], {"operation_id": 0, "status": "completed"})
        result = [] if (self.command, path) == ("POST", "/collections/things/points") else result
        status = self.server.failures.pop() if self.server.failures else 200
        return self.reply(status, {"result": result, "status": "ok", "time": 0})

    def reply(self, status, body):
        reply = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_PUT = do_POST = do_DELETE = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def remote(monkeypatch, tmp_path):
    monkeypatch.setattr(server, "_PAUSES", (0, 0, 0))
    monkeypatch.setenv("QDRANT_API_KEY", "sesame")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as stand_in:
        stand_in.requests, stand_in.failures, stand_in.version = [], [], "1.19.0"
        threading.Thread(target=stand_in.serve_forever, args=[0.01], daemon=True).start()
        with pytest.warns(UserWarning, match="insecure"):
            client = server.connect(f"http://127.0.0.1:{stand_in.server_port}")
        stand_in.index = server.ServerIndex(client, "things", term_counts(tmp_path))
        yield stand_in
        stand_in.shutdown()


def use_everything(index):
    where, vector = {"tenant": ["acme"]}, np.ones(4, np.float32)
    index.exists()
    index.create(4)
    index.optimise()
    index.replace(where, [Point("0" * 31 + "1", vector, {2**32 - 1: 0.5}, {"tenant": "acme"})])
    index.retag(where, {"readers": ["everyone"]})
    index.nearest(vector, where, 5)
    index.match({7: 1.0}, where, 5)
    list(index.scan())
    list(index.points(where))
    index.drop()


def test_partitions_by_tenant_and_indexes_the_filtered_tags(remote):
    use_everything(remote.index)
    indexed = {
        body["field_name"]: body["field_schema"] for _, path, body, _ in remote.requests if path.endswith("/index")
    }
    assert {"tenant", "source", "readers", "document"} <= set(indexed)
    assert [name for name, schema in indexed.items() if schema["is_tenant"]] == ["tenant"]
    assert [name for name, schema in indexed.items() if schema.get("enable_hnsw", True)] == ["tenant"]
    assert {key for *_, key in remote.requests} == {"sesame"}


def test_retries_passing_faults_but_not_a_refusal(remote):
    remote.failures = [503, 429, 500]
    assert remote.index.exists()
    remote.failures = [503] * 4
    with pytest.raises(UnavailableError, match="HTTP 503"):
        remote.index.exists()
    remote.failures = [401]
    with pytest.raises(UnavailableError, match="QDRANT_API_KEY"):
        remote.index.exists()


def test_a_collection_whose_first_answer_was_lost_still_gets_its_payload_indexes(remote):
    remote.failures = [409, 504]
    remote.index.create(4)
    assert sum(path.endswith("/index") for _, path, *_ in remote.requests) == 4


@pytest.mark.parametrize("version", ["1.18.3", "1.9.0", "0.21.0"])
def test_a_server_that_ignores_the_scope_of_keyword_statistics_is_refused(remote, version):
    remote.version = version
    for use in (lambda: remote.index.create(4), lambda: remote.index.match({7: 1.0}, {"tenant": ["acme"]}, 5)):
        with pytest.raises(UnavailableError, match=r"upgrade to 1\.19"):
            use()
    remote.index.drop()
    assert [method for method, *_ in remote.requests] == ["DELETE"]
    remote.version = "2.0.0-dev"
    assert remote.index.exists()


@pytest.mark.parametrize(
    ("url", "port"), [("https://localhost", 443), ("https://localhost:6333", 6333), ("http://localhost", 6333)]
)
def test_https_without_a_port_goes_to_the_usual_one(url, port):
    assert server.connect(url).http.client.host.endswith(f":{port}")


def test_the_compose_image_has_the_version_of_the_locked_client():
    root = Path(__file__).parents[2]
    image = re.search(r"qdrant/qdrant:v(\d+\.\d+)", (root / "deploy/compose.yaml").read_text())[1]
    assert f"qdrant-client=={image}." in (root / "constraints.txt").read_text()


@pytest.mark.skipif("QDRANT_OPENAPI" not in os.environ, reason="QDRANT_OPENAPI is not set")
def test_every_request_fits_the_published_api(remote):
    api = json.loads(Path(os.environ["QDRANT_OPENAPI"]).read_text())
    use_everything(remote.index)
    for method, path, body, _ in remote.requests:
        operation = api["paths"][re.sub("things", "{collection_name}", path)][method.lower()]
        if "requestBody" in operation:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            jsonschema.validate(body, schema | {"components": api["components"]})
    assert len(remote.requests) >= 12


def test_a_knowledge_base_moves_to_a_server_without_embedding_again(office, monkeypatch):
    client = QdrantClient(":memory:")
    monkeypatch.setattr(server, "connect", lambda url: client)
    office.write("docs/leave.md", "Employees get ten days of leave.")
    office.write("docs/pay/bands.md", "Engineers earn a good salary.")
    office.source(rules=[{"path": "pay/**", "readers": ["group:hr"]}])
    office.sync()
    before = [office.found("salary", user) for user in ("ana", "bo")]
    office.configure(storage=office.config["storage"] | {"qdrant": "http://127.0.0.1:6333"})
    assert office.sync()["chunks_embedded"] == 0
    assert [office.found("salary", user) for user in ("ana", "bo")] == before
    assert client.count(client.get_collections().collections[0].name).count == 2
    assert verify(office.catalog, office.base.projection).ok
    client.delete_collection(client.get_collections().collections[0].name)
    monkeypatch.setattr(client, "close", lambda: None)
    assert office.sync()["chunks_embedded"] == 0
    assert [office.found("salary", user) for user in ("ana", "bo")] == before


def test_a_server_counts_no_terms_for_a_search_and_scores_as_if_it_did(office, monkeypatch):
    client, corpora = QdrantClient(":memory:"), []
    monkeypatch.setattr(server, "connect", lambda url: client)
    monkeypatch.setattr(client, "close", lambda: None)
    office.configure(storage=office.config["storage"] | {"qdrant": "http://127.0.0.1:6333"})
    office.source(rules=[{"path": "pay/**", "readers": ["group:hr"]}])
    for name, text in {"a": "Leave is paid.", "b": "Leave is long.", "pay/c": "Salary is paid monthly."}.items():
        office.write(f"docs/{name}.md", text)
    office.sync()
    office.write("docs/b.md", "Salary comes during leave.")
    office.source(rules=[{"path": "a.md", "readers": ["group:hr"]}, {"path": "pay/**", "readers": ["group:hr"]}])
    office.sync()

    def query(name, requests, original=client.query_batch_points):
        corpora.extend(each.params.idf.corpus for each in requests if each.params.idf and each.query.indices)
        return original(name, requests)

    def search():
        """The scores, and the most points that the server had to pass over."""
        corpora.clear()
        scores = [hit["score"] for user in ("ana", "bo") for hit in office.search("paid salary leave", user)]
        (collection,) = client.get_collections().collections
        return pytest.approx(scores), max(client.count(collection.name, each).count for each in corpora)

    monkeypatch.setattr(client, "query_batch_points", query)
    scores, passed_over = search()
    assert passed_over == 0
    with office.catalog.write() as db:  # as in an index from 0.1.0
        db.execute(term_tallies.delete())
    assert search() == (scores.expected, 3)
    office.sync()
    assert search() == (scores.expected, 0)
