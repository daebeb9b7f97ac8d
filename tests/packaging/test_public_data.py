"""The download, against a server on this machine."""

import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchmarks.kdd import kdd_project
from benchmarks.public_data import DATA_SETS, Upstream, download
from pipeline import UserError

JUDGE = b"rome\tLiving\\Travel \t\t\npasta\tLiving\\Food\n"
UPSTREAM = {
    "kdd2005": [
        b"laptops\tComputers\\Hardware\t\r\n",
        b"flights\tLiving\\Travel\t\r\n",
        JUDGE,
        b"rome\tLiving\\Travel Living\\Food\npasta\tLiving\\Food\n",
        JUDGE,
    ],
    "web-queries": [
        b"1:pi\xf1ata\n2:call 555-123-4567\n",
        b"1:3:10 to yuma\r\n",
        b"7:a@b.example\n",
        b"9:4:1:1 scale\n",
    ],
    "banking77": [b'text,category\r\n"two\nlines",pin\r\nfee?,Fees\r\n', b"text,category\r\nmy pin,pin\r\n"],
}


@pytest.fixture
def served(tmp_path):
    """Small files at the real paths, and the arguments that make `download` fetch them."""
    data_sets = {}
    for name, contents in UPSTREAM.items():
        sources = []
        for source, content in zip(DATA_SETS[name].sources, contents, strict=True):
            path = tmp_path / "site" / source.path
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            sources.append(Upstream(source.path, hashlib.sha256(content).hexdigest()))
        data_sets[name] = replace(DATA_SETS[name], sources=tuple(sources))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield {"host": f"http://127.0.0.1:{server.server_port}", "data_sets": data_sets}
        server.shutdown()


def test_the_download_makes_a_project_and_is_fetched_once(served, tmp_path):
    data = download(tmp_path / "data", **served)
    assert (data / "web-queries/queries.txt").read_text("utf-8") == "piñata\n3:10 to yuma\n1:1 scale\n"
    assert (data / "kdd2005/Categories.txt").read_text() == "Computers\\Hardware\nLiving\\Food\nLiving\\Travel\n"
    assert (data / "banking77/categories.txt").read_text() == "Fees\npin\n"

    (tmp_path / "site").rename(tmp_path / "gone")
    for _ in range(2):
        status = kdd_project(tmp_path / "kdd", download(data, **served), encoder="none").status()
        assert (status.queries, status.labeled, status.judges) == (5, 2, 3)


@pytest.mark.parametrize(("content", "cause"), [(b"changed", "checksum"), (None, "404")])
def test_a_wrong_or_missing_file_leaves_nothing(served, tmp_path, content, cause):
    path = tmp_path / "site" / DATA_SETS["kdd2005"].sources[-1].path
    path.write_bytes(content) if content else path.unlink()
    with pytest.raises(UserError, match=cause):
        download(tmp_path / "data", **served)
    assert not (tmp_path / "data").exists()


def test_the_conversion_gives_the_published_layout(shared_data):
    listed = {line.split()[0]: line.split()[1] for line in (shared_data / "upstream.sha256").read_text().splitlines()}
    assert all(source.path.endswith(listed[source.sha256]) for each in DATA_SETS.values() for source in each.sources)

    def read(name, *files):
        return [(shared_data / name / file).read_bytes() for file in files]

    kdd = read("kdd2005", "CategorizedQuerySample.txt", "labeler1.txt", "labeler2.txt", "labeler3.txt")
    for name, sources in {"kdd2005": [b"", *kdd], "banking77": read("banking77", "train.csv", "test.csv")}.items():
        files = DATA_SETS[name].convert(sources)
        assert list(files.values()) == read(name, *files)
