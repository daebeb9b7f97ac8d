"""A real scheduler and two worker processes on loopback, against a local run."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass
from urllib.parse import urlsplit

import numpy as np
import pytest

from pipeline import Project, UserError, partitions
from pipeline.model.encoders.files import encoder_identity

distributed = pytest.importorskip("distributed")
DASK = [sys.executable, "-P", "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PATIENCE = 120


@dataclass
class Cluster:
    address: str
    client: distributed.Client
    workers: dict[str, subprocess.Popen]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder, started = tmp_path_factory.mktemp("cluster"), []
    file = folder / "scheduler.json"

    def start(*arguments):
        with (folder / "log").open("a") as log:
            command = [*DASK, *arguments, *LOOPBACK, "--scheduler-file", file]
            started.append(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log))
        return started[-1]

    try:
        start("scheduler", "--port", "0")
        workers = {name: start("worker", "--name", name, "--nthreads", "1", "--no-nanny") for name in ("one", "two")}
        address = json.loads(wait_for(lambda: file.exists() and file.read_text()))["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, PATIENCE)
            yield Cluster(address, client, workers)
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.fixture
def twins(demo, tmp_path):
    """Two copies of a project that has queries yet to be encoded."""
    demo.configure(sample_size=100)
    demo.import_data(queries=[f"{word} {number}" for number in range(200) for word in ("hotels", "pasta", "tennis")])
    return demo, Project(shutil.copytree(demo.folder, tmp_path / "twin"))


def tasks_done(cluster):
    return sum(cluster.client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_features_gives_the_same_vectors(cluster, twins, cli):
    local, remote = twins
    local.features(encode_all=True)
    before = tasks_done(cluster)
    cli("features", remote.folder, "--scheduler", cluster.address)
    assert tasks_done(cluster) > before

    snapshot = local.workspace.snapshot()
    keys = local.workspace.queries().keys(snapshot.pool.queries)
    ours, theirs = (each.workspace.stages.store.vectors(encoder_identity(snapshot.encoders[0]), keys) for each in twins)
    assert theirs[0].all() and np.array_equal(ours[1], theirs[1])


def test_predict_gives_the_same_categories_though_a_worker_is_killed(cluster, twins, cli, command, tmp_path):
    local, remote = twins
    texts = local.workspace.queries().texts(local.workspace.snapshot().pool.queries)
    source, output = tmp_path / "input.txt", tmp_path / "output.tsv"
    # Many partitions of few distinct texts: the run lasts, and little has to be encoded.
    lines = (texts[-1 - 100 * (row // partitions.PARTITION_SIZE) - row % 100] for row in range(20_000))
    source.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    expected = cli("predict", local.folder, "--input", source).stdout

    def busy_worker():
        assert run.poll() is None, "the run ended before a worker could be killed"
        names = {address: each["name"] for address, each in cluster.client.scheduler_info()["workers"].items()}
        busy = [address for address, keys in cluster.client.processing().items() if any("call" in key for key in keys)]
        return busy and names[busy[0]]

    arguments = ["predict", remote.folder, "--input", source, "--output", output, "--scheduler", cluster.address]
    with subprocess.Popen([command, *arguments]) as run:
        try:
            cluster.workers[wait_for(busy_worker)].kill()
            assert run.wait(PATIENCE) == 0
        finally:
            run.kill()
    assert output.read_text("utf-8") == expected
    assert len(cluster.client.nthreads()) == 1


def test_an_address_where_nothing_answers_is_named(tiny, monkeypatch):
    monkeypatch.setattr(partitions, "WAIT_SECONDS", 1)
    with socket.socket() as unused, pytest.raises(UserError, match="No Dask scheduler"):
        unused.bind(("127.0.0.1", 0))
        tiny.features(scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


BUSY_WORKER = """
import sys, time, distributed
with distributed.Client(sys.argv[1], timeout=60) as client:
    client.wait_for_workers(2, 60)
    print("ready", flush=True)
    for _ in range(6000):
        if busy := [worker for worker, keys in client.processing().items() if any("call" in key for key in keys)]:
            sys.exit(print(busy[0], flush=True))
        time.sleep(0.02)
"""


def test_workers_on_other_hosts_need_no_hub_and_one_may_die(
    network, packed_demo, example_answers, cli, command, tmp_path
):
    addresses = [f"10.213.1.{number}" for number in (1, 2, 3)]  # they exist only inside the test's namespaces
    here, *others = network(addresses)
    scheduler, source, output = f"tcp://{addresses[0]}:8786", tmp_path / "input.txt", tmp_path / "output.txt"
    texts = list(example_answers)
    source.write_text("".join(f"{texts[row // 400 * 7 + row % 7]}\n" for row in range(40_000)), "utf-8")
    bare = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    with ExitStack() as running, (tmp_path / "log").open("w") as log:

        def start(*words, **options):
            process = running.enter_context(subprocess.Popen(words, env=bare, cwd=tmp_path, stderr=log, **options))
            running.callback(process.kill)
            return process

        start(*here, *DASK, "scheduler", "--host", addresses[0], "--no-dashboard")
        workers = {
            address: start(
                *host, *DASK, "worker", scheduler, "--host", address, "--nthreads", "1", "--no-nanny", "--no-dashboard"
            )
            for host, address in zip(others, addresses[1:], strict=True)
        }
        watcher = start(*here, sys.executable, "-c", BUSY_WORKER, scheduler, stdout=subprocess.PIPE, text=True)
        assert watcher.stdout.readline() == "ready\n"
        run = start(
            *here, command, "predict", packed_demo, "--input", source, "--output", output, "--scheduler", scheduler
        )
        victim = workers[urlsplit(watcher.stdout.readline()).hostname]
        assert run.poll() is None
        victim.kill()
        assert run.wait(PATIENCE) == 0
    assert output.read_text("utf-8") == cli("predict", packed_demo, "--input", source).stdout
