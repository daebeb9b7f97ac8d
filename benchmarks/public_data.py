"""Downloads the public data sets, checks them, and lays them out for the benchmarks.

    python -m benchmarks.public_data [FOLDER]

- kdd2005: ACM KDD Cup 2005 (Li, Zheng and Dai), labelled by the organisers' editors.
- web-queries: NIST TREC Terabyte 2005 efficiency topics and Million Query 2007-2009. They stand in for the Cup's
  own 800,000 queries, which are not available. They hold adult and offensive queries.
- banking77: PolyAI (Casanueva et al. 2020), CC BY 4.0.
"""

import csv
import hashlib
import io
import re
import sys
import urllib.request
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path

from pipeline.errors import UserError
from pipeline.files.atomic import whole_file

HOST = "https://raw.githubusercontent.com"
DEFAULT_FOLDER = Path("projects/data")
WAIT_SECONDS = 60
SAMPLE = "turian/query-classification-with-word-representations/31ed1ea3461b8b22bb3515507ac2e8e1270b36a6/data/train"
JUDGES = "DeloitteHux-Old/proficiency-metric/286873204c28fca6e3388b0d7d48c5f8c17d9117/data"
TOPICS = "castorini/anserini-tools/5b819c1a45c8a0a3ec9426f476694f44a29dfaf3/topics"
BANKING = "PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data"
PERSONAL = re.compile(r"\d{3}[ -]\d{2,3}[ -]\d{4}|@|\d{9,}")  # telephone numbers, addresses, account numbers

Files = dict[str, bytes]


@dataclass(frozen=True)
class Upstream:
    path: str
    sha256: str


@dataclass(frozen=True)
class DataSet:
    sources: tuple[Upstream, ...]
    convert: Callable[[list[bytes]], Files]
    last_file: str  # written last, so that its presence means the whole set is there


def _kdd2005(sources: list[bytes]) -> Files:
    dev, train, *judges = sources
    rows = (line.split("\t") for source in sources for line in source.decode("latin-1").split("\n"))
    # A cell with a second backslash is two names that lost the tab between them.
    names = {cell.strip() for _, *cells in rows for cell in cells if cell.count("\\") == 1}
    files = {f"labeler{number}.txt": judge for number, judge in enumerate(judges, start=1)}
    return files | {"CategorizedQuerySample.txt": dev + train, "Categories.txt": _lines(sorted(names))}


def _web_queries(sources: list[bytes]) -> Files:
    queries = []
    for source, numbers in zip(sources, (1, 1, 1, 2), strict=True):  # the last file has a priority after each number
        queries += [line.split(":", numbers)[-1].strip() for line in source.decode("latin-1").split("\n")]
    return {"queries.txt": _lines(query for query in queries if query and not PERSONAL.search(query))}


def _banking77(sources: list[bytes]) -> Files:
    train, test = sources
    names = {row["category"] for row in csv.DictReader(io.StringIO(train.decode(), newline=""))}
    return {"train.csv": train, "test.csv": test, "categories.txt": _lines(sorted(names))}


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


DATA_SETS = {
    "kdd2005": DataSet(
        (
            Upstream(
                f"{SAMPLE}/CategorizedQuerySample.dev-partition.txt",
                "952f6e870303863dabd55be0df1c3e735376601121b35d15798fee150ff55a60",
            ),
            Upstream(
                f"{SAMPLE}/CategorizedQuerySample.train-partition.txt",
                "c3dd8ac79ebc87ea7cd08121bfffa6bb91f2ce5e307f47327101a99581b9fbae",
            ),
            Upstream(f"{JUDGES}/labeler1.txt", "0f2e8df793ef1dd39bdf0efa9368393401d1f82bfaa6bf733cc8826c6e80fd55"),
            Upstream(f"{JUDGES}/labeler2.txt", "4ae0ca2ac437af3dd3e841bf99178e057548be069abf590c916d1c8f4a0eceed"),
            Upstream(f"{JUDGES}/labeler3.txt", "d4a259e55a0723c4a0a9f8d5d00ec9cece1b9f555f852cc2c4fccab87250efd5"),
        ),
        _kdd2005,
        "Categories.txt",
    ),
    "web-queries": DataSet(
        (
            Upstream(
                f"{TOPICS}/topics.terabyte05.efficiency.txt",
                "97405368b1e4fbe7585da9e1295903a1b1dde946128e9e2ba95d355988e0e46a",
            ),
            Upstream(
                f"{TOPICS}/topics.mq.1-10000.txt", "475812a89ba28f44b34ceb585677dcdf16a1162f22d543658a0e6a9cbd5d55d7"
            ),
            Upstream(
                f"{TOPICS}/topics.mq.10001-20000.txt",
                "9d584132b5b16ae6c61707176ab67d59d5908104543bcab77889137f16fd2ce3",
            ),
            Upstream(
                f"{TOPICS}/topics.mq.20001-60000.txt",
                "3c0cfa2fbaad58819d2819aade55c37800556d27b36049fa6c8d6715e63f0671",
            ),
        ),
        _web_queries,
        "queries.txt",
    ),
    "banking77": DataSet(
        (
            Upstream(f"{BANKING}/train.csv", "b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b"),
            Upstream(f"{BANKING}/test.csv", "d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d"),
        ),
        _banking77,
        "categories.txt",
    ),
}


def download(
    folder: Path = DEFAULT_FOLDER,
    names: Iterable[str] | None = None,
    host: str = HOST,
    data_sets: Mapping[str, DataSet] = DATA_SETS,
) -> Path:
    """Fetches those of the named sets, by default all, that `folder` lacks. Returns `folder`."""
    for name in data_sets if names is None else names:
        data_set = data_sets[name]
        if (folder / name / data_set.last_file).exists():
            continue
        files = data_set.convert([_fetch(host, source) for source in data_set.sources])
        (folder / name).mkdir(parents=True, exist_ok=True)
        for file in sorted(files, key=lambda file: file == data_set.last_file):
            with whole_file(folder / name / file) as temporary:
                temporary.write_bytes(files[file])
    return folder


def _fetch(host: str, source: Upstream) -> bytes:
    address = f"{host}/{source.path}"
    print(f"Downloading {address}", file=sys.stderr)
    try:
        with urllib.request.urlopen(address, timeout=WAIT_SECONDS) as response:
            content = response.read()
    except (OSError, HTTPException) as error:
        raise UserError(f"Cannot download {address} ({error}). Try again, or give a copy as DATA=folder.") from error
    if hashlib.sha256(content).hexdigest() != source.sha256:
        raise UserError(f"{address} does not have the expected checksum. Try again, or give a copy as DATA=folder.")
    return content


if __name__ == "__main__":
    try:
        print(download(Path(sys.argv[1]) if sys.argv[1:] else DEFAULT_FOLDER))
    except UserError as error:
        sys.exit(f"Error: {error}")
