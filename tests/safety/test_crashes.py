"""Killed at any moment, out of disk, or beside other commands: nothing acknowledged is lost."""

import gc
import random
import resource
import signal
import sys
import time

import pytest

from pipeline import Project, StoreError
from pipeline.data.edits.spellings import find_queries
from tests.safety import workers

KILLS = {workers.save: 40, workers.import_two_files: 40, workers.run_stages: 20, workers.forget: 12}


@pytest.fixture
def folder(tmp_path):
    """A project that this process does not have open."""
    project = Project.init(tmp_path / "project", workers.CATEGORIES, encoder="none")
    project.import_data(queries=["cheap flights", *workers.batch("first", 0), *workers.batch("first", 1)])
    return project.folder


def imported(project, name, step):
    """How many of a step's queries, and of its labels, the project holds."""
    found = find_queries(project.workspace.queries(), workers.batch(name, step)).values()
    snapshot = project.workspace.snapshot()
    assert all(snapshot.pool.count(query) == 1 for query in found)
    return len(found), len(snapshot.labels.combined.keys() & found)


@pytest.mark.parametrize("action", KILLS)
def test_kills_at_random_moments(action, folder, start, labelers):
    rng, acknowledged = random.Random(0), []
    for kill in range(KILLS[action]):
        # A process that stays in the store must get past the locks of the one that died.
        bystander = Project(folder) if kill % 2 and action is not workers.forget else None
        name = f"run{kill}"
        worker = start(folder, action, name)
        began = time.monotonic()
        first = worker.pipe.recv()
        time.sleep(rng.random() * (time.monotonic() - began))  # so it lands anywhere in a step, on any machine
        steps = [first, *worker.kill()]
        assert worker.process.exitcode == -signal.SIGKILL
        acknowledged += [(name, step) for step in steps]

        project = bystander or Project(folder)
        project.label("cheap flights", [], "survivor")
        assert project.status().queries > 2 * workers.BATCH
        if action is workers.import_two_files:
            assert {imported(project, name, step) for step in steps} == {(workers.BATCH, 2)}
            assert imported(project, name, len(steps)) in [(0, 0), (workers.BATCH, 2)]
        else:
            assert labelers(project) >= {f"{name} {step}" for name, step in acknowledged}
        if action is workers.run_stages:
            assert len((folder.parent / "predictions.tsv").read_text().splitlines()) == project.status().queries
        if action is workers.forget:
            assert not find_queries(project.workspace.queries(), [f"secret {name} {step}" for step in steps])
        del project, bystander
        gc.collect()
    assert Project(folder).train().labels


@pytest.mark.parametrize("action", [workers.save, workers.import_two_files])
def test_a_full_disk_is_said_and_loses_nothing(action, folder, start, labelers):
    room = (folder / "work.lmdb/data.mdb").stat().st_size + 70_000
    *steps, message = start(folder, action, "full", steps=5000, file_limit=room).reports()
    assert steps and "Free some disk space" in message
    project = Project(folder)
    if action is workers.save:
        assert labelers(project) == {f"full {step}" for step in steps}
    else:
        assert [imported(project, "full", step) for step in (steps[-1], len(steps))] == [(workers.BATCH, 2), (0, 0)]
    action(project, "later", 0)


@pytest.mark.parametrize("name", ["train", "backup", "forget", "init"])
def test_a_command_on_a_full_disk_gives_one_line_and_works_later(name, folder, cli, tmp_path):
    (tmp_path / "categories.txt").write_text("a\nb\n")
    arguments = {
        "train": [folder],
        "backup": [folder, tmp_path / "new"],
        "forget": [folder, "cheap flights"],
        "init": [tmp_path / "new", "--categories", tmp_path / "categories.txt"],
    }[name]
    before = (folder / "work.lmdb/data.mdb").read_bytes()
    limit = resource.RLIMIT_FSIZE, (10_000, 10_000)
    result = cli(name, *arguments, fails=True, preexec_fn=lambda: resource.setrlimit(*limit))
    assert "Free some disk space" in result.stderr.splitlines()[-1]
    assert (folder / "work.lmdb/data.mdb").read_bytes() == before
    cli(name, *arguments)


def test_commands_at_once(folder, start, labelers):
    jobs = [(workers.save, 60), (workers.save, 60), (workers.import_two_files, 10), *[(workers.run_stages, 2)] * 2]
    running = [start(folder, action, f"job{number}", steps) for number, (action, steps) in enumerate(jobs)]
    assert [worker.reports() for worker in running] == [[*range(steps), None] for _, steps in jobs]
    project = Project(folder)
    assert len(labelers(project)) == 124
    assert {imported(project, "job2", step) for step in range(10)} == {(workers.BATCH, 2)}


def test_a_backup_taken_while_people_label_is_a_whole_project(folder, start, labelers, tmp_path):
    worker, project = start(folder, workers.save, "ann"), Project(folder)
    for number in range(5):
        step = worker.pipe.recv()
        project.backup(tmp_path / f"backup{number}")
        saved = labelers(Project(tmp_path / f"backup{number}"))
        assert len(saved) > step
        assert saved == {f"ann {each}" for each in range(len(saved))}
    assert Project(tmp_path / "backup4").train().labels == 1


def test_forget_waits_for_nobody_and_loses_nobodys_saves(folder, start, labelers):
    worker, project = start(folder, workers.save, "ann"), Project(folder)
    with pytest.raises(StoreError, match="in use"):
        project.forget(["first step0 row0"])
    steps = [worker.pipe.recv(), *worker.kill()]
    assert project.forget(["first step0 row0"]) == 1
    assert labelers(project) >= {f"ann {step}" for step in steps}


def test_a_killed_backup_leaves_nothing_hidden_and_the_next_clears_up(folder, start):
    backups = folder.parent / "backups"
    for attempt in range(200):
        worker = start(folder, workers.back_up, f"run{attempt}")
        worker.pipe.recv()
        time.sleep(0.001)
        worker.kill()
        assert not list(backups.glob(".*"))
        if list(backups.glob("*unfinished")):
            break
    assert list(backups.glob("*unfinished"))
    Project(folder).backup(backups / "last")
    assert all(Project(each).status().queries for each in backups.iterdir())
    assert not list(backups.glob("*unfinished"))


def test_a_writer_that_never_lets_go_is_reported(folder, start, monkeypatch, labelers):
    project, worker = Project(folder), start(folder, workers.write_for_ever, "stuck")
    while not (folder.parent / "writing").exists():
        time.sleep(0.01)
    with monkeypatch.context() as patch, pytest.raises(StoreError, match="stop the screen and all commands"):
        patch.setattr("stores.environment.WRITER_PATIENCE", 0.1)
        project.label("cheap flights", [], "refused")
    worker.kill()
    if sys.platform == "linux":  # which frees a dead writer's lock
        project.label("cheap flights", [], "ann")
        assert labelers(project) == {"ann"}
