"""`forget` leaves no byte of a query in any file of the project."""

import pytest

from pipeline import Project, UserError
from pipeline.data.edits.answers import known_queries, save_answers
from pipeline.project.demo import make_demo

SECRET = "Zebulon Quixotry diabetes"
WORDS = (b"zebulon", b"quixotr")
TRAVEL, FOOD = "Living\\Travel", "Living\\Food & Cooking"


def traces(project):
    files = {path: path.read_bytes().lower() for path in project.folder.rglob("*") if path.is_file()}
    return {path.parent.name for path, content in files.items() if any(word in content for word in WORDS)}


@pytest.fixture
def project(tiny):
    tiny.import_data(queries=[SECRET, "paris hotels"])
    tiny.label(SECRET, [FOOD])
    tiny.label("paris hotels", [TRAVEL])
    tiny.train()
    assert traces(tiny) == {"work.lmdb", "derived.lmdb"}
    return tiny


def test_every_trace_goes_and_all_else_stays(project, tmp_path, cli, labels_of, pool_of):
    (tmp_path / "gold.tsv").write_text(f"rome\t{TRAVEL}\n{SECRET}\t{FOOD}\npizza\t{FOOD}\n")
    project.import_data(gold=tmp_path / "gold.tsv")
    project.categories.set_keywords(FOOD, [SECRET, "lunch"])
    project.select(3)
    project.run()
    (project.folder / ".partial-0123.csv").write_text(SECRET)
    pool = pool_of(project)

    assert project.forget([SECRET.upper(), "never seen"]) == 1
    assert traces(project) == set()
    for each in (project, Project(project.folder)):
        assert labels_of(each) == {"paris hotels": [TRAVEL]}
        assert pool_of(each) == {text: count for text, count in pool.items() if text != SECRET}
        assert list(each.workspace.snapshot().pool.judges[0].answers.values()) == [(0,), (1,)]
    project.run()
    assert len(cli("predict", project.folder).stdout.splitlines()) == len(pool) - 1
    assert traces(project) == set()


@pytest.mark.parametrize("spelling", [SECRET, "a patient"])
def test_after_a_correction_either_spelling_erases_the_old_one(project, spelling):
    project.correct({SECRET: "a patient"})
    project.forget([spelling])
    assert traces(project) == set()


def test_after_an_undone_import(project):
    project.undo_import()
    assert project.forget(SECRET) == 1
    assert traces(project) == set()


def test_the_same_file_does_not_bring_it_back_and_a_new_one_brings_no_labels(project, labels_of, pool_of):
    queries = known_queries(project.workspace, [SECRET])
    project.forget([SECRET])
    with pytest.raises(UserError):
        save_answers(project.workspace, queries, [FOOD], "ann", "screen")
    assert project.import_data(queries=[SECRET, "paris hotels"])[0].repeated
    assert traces(project) == set()
    project.import_data(queries=[SECRET])
    assert pool_of(project)[SECRET] == 1
    assert SECRET not in labels_of(project)


def test_only_the_forgotten_querys_vector_goes(demo):
    keys, encoder = demo.workspace.queries().keys(range(3)), demo.model().encoders[0].identity
    vector = demo.workspace.stages.store.vectors(encoder, keys[:1])[1].tobytes()
    demo.forget(keys[:1])
    assert demo.workspace.stages.store.vectors(encoder, keys)[0].tolist() == [False, True, True]
    assert vector not in (demo.folder / "derived.lmdb/data.mdb").read_bytes()


def test_texts_that_were_only_categorized_leave_no_trace(demo):
    demo.predict([SECRET])
    assert traces(demo) == set()
    assert not demo.workspace.stages.store.vectors(demo.model().encoders[0].identity, [SECRET.lower()])[0].any()


def test_the_command_takes_a_file(tmp_path, cli):
    (tmp_path / "names.txt").write_text(f"{SECRET}\n")
    cli("demo", tmp_path / "project", "--encoder", "none")
    cli("import", tmp_path / "project", "--queries", tmp_path / "names.txt")
    assert "Erased 1 " in cli("forget", tmp_path / "project", "--queries", tmp_path / "names.txt").stderr
    assert traces(Project(tmp_path / "project")) == set()


def test_a_keyword_that_is_no_query_goes_too(tiny):
    tiny.categories.set_keywords(FOOD, [SECRET, "lunch"])
    tiny.train()
    assert tiny.forget(SECRET) == 1
    assert traces(tiny) == set()
    assert tiny.categories.all()[1].keywords == ("lunch",)


def test_every_report_goes_and_no_file_of_the_users(tmp_path):
    project = make_demo(tmp_path / "project", encoder="none")
    project.report()
    project.compare(["naive-bayes"])
    reports = project.folder / "reports"
    (reports / "mine").mkdir()
    (reports / "notes.csv").touch()
    project.forget(project.workspace.queries().texts([0]))
    assert {path.name for path in reports.iterdir()} == {"mine", "notes.csv"}
