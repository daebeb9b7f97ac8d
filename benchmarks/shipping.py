"""The packed model: its size and scores with no project, and its speed beside sentence-transformers."""

import asyncio
import itertools
import json
import os
import socket
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.data_sets import labelling_job, present
from benchmarks.jobs import SEEDS, Bench, Tables, by_columns
from benchmarks.kdd import kdd_project
from benchmarks.measure import PROTOLABEL, run_program, timed
from pipeline import Model
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.evaluation.experiment.simulation import simulate, with_settings
from pipeline.evaluation.held_out import held_out
from pipeline.model.encoders.names import DEFAULT_ENCODER, model_names
from pipeline.numerics import metrics
from pipeline.prediction.in_project import model_of

LABELS = 200
TIMED_QUERIES, CLIENTS, SECONDS = 500, 16, 8
PEER = Path(__file__).with_name("peer_server.py")
(ENCODER,) = model_names(DEFAULT_ENCODER)


def packed_scores(bench: Bench) -> Tables:
    """Each file is scored by another process, which has no hub and is not told of the project."""
    scores, sizes = defaultdict(list), defaultdict(list)
    for name, workspace, snapshot in _trained_jobs(bench):
        for kind, fast in (("exact", False), ("--fast", True)):
            path = bench.work / "packed.model"
            model_of(workspace, snapshot, fast)[0].save(path)
            scores[kind, name].append(_score_of_file(bench, path, workspace, snapshot))
            sizes[kind, name].append(path.stat().st_size / 1e6)
    yield "Packed models, F1", by_columns("Model", scores)
    yield "Packed models, megabytes", by_columns("Model", sizes, lambda each: f"{max(each):.1f}")


def live_speed(bench: Bench) -> Tables:
    """Every query is new to the model, and none repeats."""
    path, source = bench.work / "kdd.model", bench.work / "texts.txt"
    kdd_project(bench.work / "kdd", bench.data).pack(path)
    queries = list(dict.fromkeys((bench.data / "web-queries" / "queries.txt").read_text(encoding="utf-8").splitlines()))
    queries = [queries[row] for row in np.random.default_rng(0).permutation(len(queries))]
    source.write_text("\n".join(queries[:TIMED_QUERIES]), encoding="utf-8")
    loading, model = timed(lambda: Model.load(path))
    ours = statistics.median(timed(lambda text=text: model.predict([text]))[0] for text in queries[:TIMED_QUERIES])
    peer = [bench.peer(), "-P", PEER, ENCODER]
    theirs = float(run_program(*peer, "time", source).output)
    rate = _requests_a_second([PROTOLABEL, "serve", path, "--port"], queries)
    peer_rate = max(_requests_a_second([*peer, mode], queries) for mode in ("inline", "threads"))
    rows = [
        {"Work": "one query, median ms", "protolabel": 1000 * ours, "peer": 1000 * theirs, "ratio": theirs / ours},
        {
            "Work": f"requests a second, {CLIENTS} clients",
            "protolabel": rate,
            "peer": peer_rate,
            "ratio": rate / peer_rate,
        },
        {"Work": "Model.load, seconds", "protolabel": loading},
    ]
    yield "Live queries", rows


def _trained_jobs(bench: Bench) -> Iterator[tuple[str, Workspace, Snapshot]]:
    if not bench.development:
        workspace = kdd_project(bench.work / "kdd", bench.data).workspace.scratch()
        yield from (("KDD, 111", workspace, with_settings(workspace.snapshot(), seed=seed)) for seed in SEEDS)
    for name in present(bench, "Banking77", "Magnetic"):
        project, known = labelling_job(bench, name)
        workspace = project.workspace.scratch()
        for seed in SEEDS:
            (later,) = simulate(workspace, with_settings(workspace.snapshot(), seed=seed), known, "adaptive", [LABELS])
            yield f"{name}, {LABELS}", workspace, later


def _score_of_file(bench: Bench, path: Path, workspace: Workspace, snapshot: Snapshot) -> float:
    test, source, output = held_out(snapshot), bench.work / "texts.json", bench.work / "answers.jsonl"
    source.write_text(json.dumps(workspace.queries().texts(test.queries)))
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(bench.work / "no cache")}
    command = [PROTOLABEL, "predict", path, "--input", source, "--output", output]
    subprocess.run(command, env=offline, check=True, capture_output=True)
    names = snapshot.taxonomy.names(snapshot.taxonomy.active)
    given = np.array([np.isin(names, json.loads(line)["categories"]) for line in output.read_bytes().splitlines()])
    return metrics.weighted_f1(given, list(test.judges.values()), None)


def _requests_a_second(command: list[object], queries: list[str]) -> float:
    """Each client keeps one connection, and sends one query at a time. They share the server's two cores."""
    bodies = (json.dumps({"texts": [text]}).encode() for text in itertools.cycle(queries))

    async def client(port: int, until: float) -> int:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for answered in itertools.count():
            if time.perf_counter() > until:
                break
            body = next(bodies)
            writer.write(
                b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
            )
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            if b" 200 " not in head:
                raise RuntimeError(f"request {answered} was refused: {head!r}")
            await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        writer.close()
        return answered

    async def load(port: int, seconds: float) -> float:
        started = time.perf_counter()
        answered = await asyncio.gather(*(client(port, started + seconds) for _ in range(CLIENTS)))
        return sum(answered) / (time.perf_counter() - started)

    with _serving(command) as port:
        asyncio.run(load(port, 1))
        return asyncio.run(load(port, SECONDS))


@contextmanager
def _serving(command: list[object]) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(
        [*map(str, command), str(port)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            while server.poll() is None and not _is_listening(port):
                time.sleep(0.1)
            yield port
        finally:
            server.kill()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
