"""A real server on loopback."""

import http.client
import json
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import jsonschema
import pytest

from pipeline import Model, Project

PATIENCE = 60


@dataclass
class Server:
    process: subprocess.Popen
    port: int

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE))

    def ask(self, path="/predict", body=None, method=None, **headers):
        with self.connect() as connection:
            content = json.dumps(body) if isinstance(body, dict | list) else body
            connection.request(method or ("GET" if body is None else "POST"), path, content, headers)
            response = connection.getresponse()
            return response.status, json.loads(response.read())

    def first_category(self, text):
        status, reply = self.ask(body={"texts": [text]})
        assert status == 200
        return reply["predictions"][0]["categories"][0]


@contextmanager
def serving(command, *arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([command, "serve", *arguments, "--port", "0"], **pipes) as process:
        try:
            yield Server(process, urlsplit(process.stdout.readline().strip()).port)
        finally:
            process.kill()


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def server(command, packed_demo):
    with serving(command, packed_demo) as running:
        yield running


def test_concurrent_requests_of_any_size_get_their_own_answers(server, packed_demo, example_answers):
    texts = ["", *example_answers]
    requests = [texts[start : start + size] for start, size in enumerate([1] * 150 + [0, 3, 8, 9, 200] * 3)]
    with ThreadPoolExecutor(16) as clients:
        replies = list(clients.map(lambda each: server.ask(body={"texts": each})[1]["predictions"], requests))
    expected = {each.text: each for each in Model.load(packed_demo).predict(texts)}
    for request, reply in zip(requests, replies, strict=True):
        assert reply == [
            {
                "categories": list(expected[text].categories),
                "probabilities": pytest.approx(list(expected[text].probabilities), abs=2e-3),
            }
            for text in request
        ]


def test_a_request_may_ask_for_a_precision(server):
    rates = [None, 0.5, 1] * 8
    with ThreadPoolExecutor(8) as clients:
        replies = clients.map(lambda rate: server.ask(body={"texts": ["puppy food"], "precision": rate})[1], rates)
    found = [(bool(each["categories"]), each.get("unsure")) for reply in replies for each in reply["predictions"]]
    assert found == [(True, None), (True, None), (False, True)] * 8
    assert server.ask(body={"texts": [], "precision": 95})[0] == 400


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("", 400, "Send JSON"),
        ("cheap flights", 400, "Send JSON"),
        (b'{"texts": ["caf\xe9"]}', 400, "UTF-8"),
        ('{"texts": ["\\ud83d"]}', 400, "Send JSON"),
        ("[" * 100_000, 400, "Send JSON"),
        ({"text": "cheap flights"}, 400, "unknown field"),
        ({"texts": "cheap flights"}, 400, "array"),
        ({"texts": ["a", None]}, 400, "texts[1]"),
        ({"texts": ["a"] * 1001}, 413, "1,000 texts"),
        ({"texts": ["a", "b" * 10_001]}, 413, "texts[1]"),
    ],
    ids=range(10),
)
def test_a_bad_request_is_told_why(server, body, status, cause):
    given, reply = server.ask(body=body)
    assert given == status and cause in reply["error"]


def test_too_large_a_body_is_refused_before_it_is_sent_or_as_it_comes(server):
    with server.connect() as connection:
        connection.request("POST", "/predict", headers={"Content-Length": "5000000000"})
        assert connection.getresponse().status == 413
    assert server.ask(body=iter([b" " * 100_000] * 11))[0] == 413


def test_other_routes_and_other_sites_are_refused(server):
    assert server.ask("/predict")[0] == 405
    assert "POST /predict" in server.ask("/")[1]["error"]
    assert server.ask(body={"texts": []}, Host="elsewhere.example")[0] == 403
    assert server.ask(body={"texts": []}, Origin="http://elsewhere.example")[0] == 403


def test_replies_follow_the_description(server):
    description = server.ask("/openapi.json")[1]
    for path, method, body in (
        ("/predict", "post", {"texts": ["a", ""]}),
        ("/predict", "post", "?"),
        ("/health", "get", None),
    ):
        status, reply = server.ask(path, body)
        schema = description["paths"][path][method]["responses"][str(status)]["content"]["application/json"]["schema"]
        jsonschema.validate(reply, schema | {"components": description["components"]})
    assert description["components"]["schemas"]["Request"]["properties"]["texts"]["maxItems"] == 1000


def test_beyond_loopback_it_needs_its_token_and_it_logs_no_query(command, tiny, tmp_path):
    tiny.pack(tmp_path / "model")
    with serving(command, tmp_path / "model", "--host", "0.0.0.0") as server:
        token = next(line for line in server.process.stderr if "Bearer" in line).split()[-1]
        request = {"texts": ["secret query"]}
        for wrong in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": token}, {"Authorization": "Bearer é"}):
            assert server.ask(body=request, **wrong)[0] == 401
        assert server.ask(body=request, Authorization=f"Bearer {token}")[0] == 200
        assert server.ask(body='{"texts": secret', Authorization=f"Bearer {token}")[0] == 400
        assert server.ask("/health")[0] == 200
        server.process.terminate()
        output = "".join(server.process.communicate(timeout=PATIENCE))
    assert "secret" not in output and "Traceback" not in output


def test_a_replaced_file_is_taken_up_and_a_damaged_one_is_not_with_no_request_dropped(command, tiny, tmp_path):
    path, seen, done = tmp_path / "model", [], threading.Event()
    tiny.pack(path)

    def keep_asking():
        while not done.is_set():
            seen.append(server.first_category("tennis shoes"))

    with serving(command, path) as server, ThreadPoolExecutor(2) as clients:
        asking = [clients.submit(keep_asking) for _ in range(2)]
        try:
            wait_for(lambda: seen)
            path.write_bytes(path.read_bytes()[:1000])
            wait_for(lambda: server.ask("/health")[1]["outdated"])
            tiny.categories.rename("Sports\\Tennis", "Tennis")
            tiny.pack(tmp_path / "new")
            shutil.copy(tmp_path / "new", path)
            wait_for(lambda: seen[-1] == "Tennis")
        finally:
            done.set()
        assert [each.result() for each in asking] == [None, None]
        assert server.ask("/health")[1] == {"status": "ok", "loads": 2, "outdated": False}
    assert set(seen) == {"Sports\\Tennis", "Tennis"}


def test_a_served_project_follows_its_training(command, tmp_path):
    project = Project.init(tmp_path / "project", ["Tennis", "Pasta"], max_labels=1, encoder="none")
    project.import_data(queries=["tennis shoes", "pasta recipes"])
    with serving(command, project.folder) as server:
        assert server.first_category("tennis balls") == "Tennis"
        project.categories.rename("Tennis", "Tennis gear")
        project.train()
        wait_for(lambda: server.first_category("tennis balls") == "Tennis gear")
