"""A project that cannot be written to can still be read, used and backed up."""

import os
import shutil
import subprocess
import tarfile

import pytest

from pipeline import Project
from tests.stores.test_format_1 import FIXTURE

# Root ignores permissions unless it gives up the right to.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


@pytest.fixture(params=["trained", "untrained", "format 1"])
def folder(request, tiny, tmp_path):
    folder = tmp_path / "kept"
    if request.param == "format 1":
        with tarfile.open(FIXTURE) as archive:
            archive.extractall(folder, filter="data")
    else:
        tiny.label("cheap flights", ["Living\\Travel"])
        if request.param == "trained":
            tiny.train()
        shutil.copytree(tiny.folder, folder)
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    yield folder
    subprocess.run(["chmod", "-R", "u+w", folder], check=True)


def test_reading_works_and_writing_says_why_not(folder, command, tmp_path):
    def run(name, *arguments):
        return subprocess.run([*AS_A_USER, command, name, folder, *arguments], capture_output=True, text=True)

    for arguments in (["status"], ["export", "--output", tmp_path / "out.csv"], ["backup", tmp_path / "copy"]):
        assert (result := run(*arguments)).returncode == 0, result.stderr
    assert "cheap flights" in (tmp_path / "out.csv").read_text().lower()
    Project(tmp_path / "copy").label("cheap flights", [])
    for arguments in (["undo"], ["forget", "cheap flights"]):
        assert "is read-only" in run(*arguments).stderr
    predicted = run("predict")
    if (folder / "derived.lmdb").exists():
        assert len(predicted.stdout.splitlines()) == 6, predicted.stderr
    else:
        assert "is read-only" in predicted.stderr
