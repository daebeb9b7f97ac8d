import os
import secrets
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from pipeline import Project
from pipeline.project.demo import EXAMPLE, make_demo
from tests.mock_endpoint import MockEndpoint

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
CATEGORIES = ["Living\\Travel", "Living\\Food & Cooking", "Shopping\\Bargains", "Computers\\Hardware", "Sports\\Tennis"]
QUERIES = ["cheap flights", "hotels in rome", "pasta recipes", "used laptops", "tennis shoes", "coupon codes"]


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public data is not here")
    return SHARED_DATA


@pytest.fixture(scope="session")
def trained_demo(tmp_path_factory):
    """The folder of a trained demo project, with the real encoder. Copy it before changing it."""
    project = make_demo(tmp_path_factory.mktemp("trained") / "demo")
    project.train()
    return project.folder


@pytest.fixture
def demo(trained_demo, tmp_path):
    return Project(shutil.copytree(trained_demo, tmp_path / "demo"))


@pytest.fixture
def tiny(tmp_path):
    """Five categories, six queries, no labels and no encoder."""
    project = Project.init(tmp_path / "tiny", CATEGORIES, encoder="none")
    project.import_data(queries=QUERIES)
    return project


@pytest.fixture(scope="session")
def command():
    return str(Path(sys.executable).with_name("protolabel"))


@pytest.fixture(scope="session")
def cli(command):
    """Runs the installed command. It must succeed, or with `fails` give a last line of error and no traceback."""

    def run(*arguments, fails=False, **options):
        result = subprocess.run([command, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)
        assert (result.returncode != 0) == fails, result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def browser():
    """Chromium from PATH, or else the one that `playwright install chromium` fetched."""
    from playwright.sync_api import sync_playwright

    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        if not found and not Path(playwright.chromium.executable_path).exists():
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
        launched = playwright.chromium.launch(executable_path=found)
        yield launched
        launched.close()


@pytest.fixture(scope="session")
def pool_of():
    """A project's pool, as each query's count."""

    def read(project):
        pool = project.workspace.snapshot().pool
        return dict(
            zip(project.workspace.queries().texts(pool.queries), pool.counts[pool.queries].tolist(), strict=True)
        )

    return read


@pytest.fixture(scope="session")
def labels_of():
    """A project's combined answers, as each query's category names."""

    def read(project):
        snapshot = project.workspace.snapshot()
        texts = project.workspace.queries().texts(list(snapshot.labels.combined))
        return dict(zip(texts, map(list, map(snapshot.taxonomy.names, snapshot.labels.combined.values())), strict=True))

    return read


@pytest.fixture(scope="session")
def example_answers():
    rows = (line.split("\t") for line in (EXAMPLE / "queries.tsv").read_text(encoding="utf-8").splitlines())
    return {query: categories for query, *categories in rows}


@pytest.fixture(scope="session")
def packed_demo(trained_demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packed")
    Project(shutil.copytree(trained_demo, folder / "demo")).pack(folder / "demo.model")
    return folder / "demo.model"


@pytest.fixture
def network():
    """Makes a host for each address: a network namespace, on a switch of their own with no way out.

    Gives the command prefixes that run a program on them.
    """
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip

    def ip(words):
        subprocess.run(["ip", *words.split()], check=True, capture_output=True)

    def make(addresses, tools=()):
        if os.geteuid() != 0 or not all(map(shutil.which, ["ip", *tools])):
            give_up(f"this test needs root, and {', '.join(['ip', *tools])}")
        switch, *hosts = names = [f"protolabel-{secrets.token_hex(4)}" for _ in range(1 + len(addresses))]
        for name in names:
            try:
                ip(f"netns add {name}")
            except subprocess.CalledProcessError as refusal:
                give_up(f"no network namespace can be made here: {refusal.stderr}")
            made.callback(ip, f"netns delete {name}")
        ip(f"-n {switch} link add switch up type bridge")
        for port, (name, address) in enumerate(zip(hosts, addresses, strict=True)):
            ip(f"-n {switch} link add port{port} up master switch type veth peer name wire netns {name}")
            for words in (f"address add {address}/24 dev wire", "link set wire up", "link set lo up"):
                ip(f"-n {name} {words}")
        return [["ip", "netns", "exec", name] for name in hosts]

    with ExitStack() as made:
        yield make


@pytest.fixture(autouse=True)
def no_ambient_endpoint(monkeypatch):
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name in ("PROTOLABEL_ENDPOINT", "PROTOLABEL_MODEL", "PROTOLABEL_API_KEY"):
            monkeypatch.delenv(name)


@pytest.fixture
def endpoint(example_answers):
    mock = MockEndpoint(example_answers)
    yield mock
    mock.close()
