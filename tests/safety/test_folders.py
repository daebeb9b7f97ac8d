"""The project as a folder: moved, copied, private, of bounded size, and under a memory cap."""

import json
import os
import resource
import shutil
import subprocess
import sys

import pytest

from pipeline import Project, UserError
from pipeline.project.demo import make_demo

TRAVEL = "Living\\Travel"


def test_a_moved_project_is_still_up_to_date(demo, tmp_path, cli):
    before = demo.status()
    moved = demo.folder.rename(tmp_path / "elsewhere é")
    assert Project(moved).status() == before
    assert json.loads(cli("status", moved, "--json").stdout)["stale"] == before.stale
    assert Project(moved).predict(["hotels"])[0].categories


def test_a_copy_goes_its_own_way(tiny, tmp_path, labels_of):
    copy = Project(shutil.copytree(tiny.folder, tmp_path / "copy"))
    copy.label("cheap flights", [TRAVEL])
    tiny.label("coupon codes", [])
    assert (labels_of(copy), labels_of(tiny)) == ({"cheap flights": [TRAVEL]}, {"coupon codes": []})


def test_a_backup_replaces_nothing(tiny):
    with pytest.raises(UserError, match="already exists"):
        tiny.backup(tiny.folder)


def test_stores_are_for_their_owner_only(tmp_path):
    usual = os.umask(0)
    try:
        project = Project.init(tmp_path, [TRAVEL, "Other"], encoder="none")
        project.import_data(queries=["cheap flights", "rome"])
        project.forget(["rome"])
        project.train()
        project.backup(tmp_path / "backup")
    finally:
        os.umask(usual)
    paths = [*tmp_path.rglob("*.lmdb"), *tmp_path.rglob("*.lmdb/*"), tmp_path / "backup"]
    assert len(paths) == 10
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_reruns_do_not_grow_the_disk_without_bound(tmp_path):
    project, sizes = make_demo(tmp_path / "project", encoder="none"), []
    project.configure(sample_size=200)
    for seed in range(16):
        project.configure(seed=seed)
        project.train()
        sizes.append((project.folder / "derived.lmdb/data.mdb").stat().st_size)
    assert sizes[-1] < 1.5 * sizes[4]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("gigabytes", [2, 4])
def test_commands_under_an_address_space_cap(demo, command, gigabytes):
    def run(*arguments, **options):
        limit = resource.RLIMIT_AS, (gigabytes << 30, gigabytes << 30)
        arguments = [command, arguments[0], demo.folder, *arguments[1:]]
        return subprocess.run(
            arguments, capture_output=True, text=True, preexec_fn=lambda: resource.setrlimit(*limit), **options
        )

    imported = run("import", "--queries", "-", input="a new query\n")
    assert imported.returncode == 0, imported.stderr
    for result in (run("status"), run("predict", timeout=120)):
        # Each core's threads take addresses of their own, so a large machine may have to refuse.
        assert "Traceback" not in result.stderr
        assert result.returncode == 0 or "memory" in result.stderr.splitlines()[-1], result.stderr
