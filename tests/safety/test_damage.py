"""Damaged stores: derived data is rebuilt, and people's work is refused and left as it is."""

import random
import shutil

import pytest

from pipeline import Project, StoreError
from pipeline.project.demo import make_demo

PAGE = 4096


def noise(data, start, size):
    return data[:start] + random.Random(start).randbytes(size) + data[start + size :]


DAMAGES = {
    "emptied": lambda data: b"",
    "cut in the header": lambda data: data[:100],
    "cut in half": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "zeroed after the header": lambda data: data[: 2 * PAGE].ljust(len(data), b"\0"),
    "noise in the header": lambda data: noise(noise(data, 40, 120), PAGE + 40, 120),
    "noise in the middle": lambda data: noise(data, len(data) // 4, len(data) // 2),
}


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    project = make_demo(tmp_path_factory.mktemp("sound") / "project", encoder="none")
    for number, text in enumerate(project.workspace.queries().texts(range(100))):
        project.label(text, [project.categories.all()[number % 5].name])
    project.train()
    return project


@pytest.fixture
def damaged(sound, tmp_path):
    def copy(store, damage, name="copy"):
        folder = shutil.copytree(sound.folder, tmp_path / name)
        data = folder / store / "data.mdb"
        data.write_bytes(damage(data.read_bytes()))
        return folder

    return copy


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_derived_store_is_rebuilt(damage, damaged, sound):
    project = Project(damaged("derived.lmdb", DAMAGES[damage]))
    assert project.status().labeled == sound.status().labeled
    assert project.predict(["a cheap hotel"]) == sound.predict(["a cheap hotel"])
    assert "train" not in project.status().stale


@pytest.mark.parametrize("words", [["forget", "unknown", "{query}"], ["cluster"], ["select", "--count", "2"]])
def test_other_commands_rebuild_it_too(words, damaged, sound, cli):
    folder = damaged("derived.lmdb", DAMAGES["noise in the middle"])
    query = sound.workspace.queries().texts([0])[0]
    cli(words[0], folder, *(part.format(query=query) for part in words[1:]))


def test_derived_data_can_be_deleted_even_while_in_use(damaged, sound):
    project = Project(damaged("derived.lmdb", bytes))
    project.train()
    shutil.rmtree(project.folder / "derived.lmdb")
    for each in (project, Project(project.folder)):
        assert each.predict(["a cheap hotel"]) == sound.predict(["a cheap hotel"])


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_work_is_refused_and_left_untouched(damage, damaged, cli):
    folder = damaged("work.lmdb", DAMAGES[damage])
    before = (folder / "work.lmdb/data.mdb").read_bytes()
    (line,) = cli("export", folder, "--output", folder / "labels.csv", fails=True).stderr.splitlines()
    assert "damaged" in line and "backup" in line
    assert (folder / "work.lmdb/data.mdb").read_bytes() == before


def test_damage_to_any_page_of_work_is_noticed_or_harmless(damaged, sound, labels_of, pool_of):
    refused = 0
    for start in range(2 * PAGE, (sound.folder / "work.lmdb/data.mdb").stat().st_size, PAGE):
        folder = damaged("work.lmdb", lambda data, at=start + PAGE - 600: noise(data, at, 600), f"page{start}")
        try:
            project = Project(folder)
            assert (labels_of(project), pool_of(project)) == (labels_of(sound), pool_of(sound))
        except StoreError as error:
            assert "damaged" in str(error)
            refused += 1
    assert refused > 10


def test_damage_is_not_backed_up(damaged, sound, tmp_path):
    text = sound.workspace.queries().texts([500])[0].encode()
    project = Project(damaged("work.lmdb", lambda data: data.replace(text, text[::-1])))
    with pytest.raises(StoreError, match="damaged"):
        project.backup(tmp_path / "backup")
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]


def test_work_from_a_newer_version_is_refused_and_left_untouched(tiny, cli):
    with tiny.workspace.work.write() as work:
        work.values.put("format", 3)
    before = (tiny.folder / "work.lmdb/data.mdb").read_bytes()
    (line,) = cli("train", tiny.folder, fails=True).stderr.splitlines()
    assert "newer" in line and "Upgrade" in line
    assert (tiny.folder / "work.lmdb/data.mdb").read_bytes() == before


@pytest.mark.parametrize(("key", "value"), [("format", 99), ("result/train", "of another layout")])
def test_derived_data_from_another_version_is_rebuilt(tiny, key, value):
    before = tiny.predict(["tennis"])
    with tiny.workspace.stages.store.environment.write() as values:
        values.put(key, value)
    assert Project(tiny.folder).predict(["tennis"]) == before


def test_init_never_takes_over_peoples_work_or_files(tiny, tmp_path, cli):
    (tiny.folder / "protolabel.toml").unlink()
    with pytest.raises(StoreError, match="lost its settings"):
        Project.init(tiny.folder, ["a", "b"])
    (tiny.folder / "protolabel.toml").touch()
    assert len(Project(tiny.folder).categories.all()) == 5

    (tmp_path / "own/reports").mkdir(parents=True)
    (tmp_path / "own/reports/sales.html").touch()
    assert "reports" in cli("demo", tmp_path / "own", fails=True).stderr
