"""Importing what the project itself wrote stores only what a person changed."""

import csv
import random
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import Project, UserError
from pipeline.data import guesses
from pipeline.data.edits.answers import save_answers
from pipeline.evaluation.held_out import held_out
from pipeline.normalise import query_key
from pipeline.project.demo import make_demo

TRAVEL, FOOD, TENNIS = "Living\\Travel", "Living\\Food & Cooking", "Sports\\Tennis"
PETS, TAXES = "Home\\Pets", "Money\\Taxes"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    project = make_demo(tmp_path_factory.mktemp("trained") / "project", encoder="none")
    project.train()
    return project.folder


@pytest.fixture
def project(trained, tmp_path):
    return Project(shutil.copytree(trained, tmp_path / "project"))


@pytest.fixture
def guessed(project, tmp_path, labels_of):
    """The model's rows of a .tsv that was written for the pool."""
    project.predict_to(tmp_path / "out.tsv")
    rows, answered = (line.split("\t") for line in (tmp_path / "out.tsv").read_text().splitlines()), labels_of(project)
    return [row for row in rows if row[0] not in answered]


def corrected(row):
    return [row[0], TAXES if row[1:] == [PETS] else PETS]


def lines(rows):
    return ["\t".join(row) for row in rows]


def rewrite_csv(source, target, change):
    with source.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    change([row for row in rows if row["answered_by"] == "model"])
    with target.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize("labeler", [None, "cy"])
@pytest.mark.parametrize("suffix", [".tsv", ".txt", ".ft", ".tsv.gz", ".csv", ".xlsx", ".jsonl", ".parquet"])
def test_predictions_add_nothing_and_outvote_no_correction(project, tmp_path, labels_of, suffix, labeler):
    text = "cheap flights to a new place"
    project.import_data(queries=[text])
    project.label(text, [PETS], "ann")
    project.predict_to(tmp_path / f"out{suffix}")
    project.label(text, [TAXES], "ann")
    before = labels_of(project)
    (summary,) = project.import_data(
        labels=shutil.copy(tmp_path / f"out{suffix}", tmp_path / f"x{suffix}"), labeler=labeler
    )
    assert labels_of(project) == before
    assert project.desk.team().shared == 0
    assert "left out the model's guesses" in str(summary)


@pytest.mark.parametrize("edit", ["whole", "sorted", "first rows", "in place"])
def test_only_changed_rows_of_an_unmarked_file_are_taken(project, guessed, file, labels_of, edit):
    rows = guessed[:12] if edit == "first rows" else guessed
    changed = [corrected(row) for row in rows[: 300 if edit == "in place" else 2]]
    rows = [*changed, *rows[len(changed) :]]
    before = labels_of(project)
    name = "out.tsv" if edit == "in place" else "edited.tsv"
    project.import_data(labels=file(name, *lines(sorted(rows, key=lambda row: row[1:]) if edit == "sorted" else rows)))
    assert labels_of(project) == before | {text: names for text, *names in changed}


@pytest.mark.parametrize(("size", "wrong"), [(5, 0), (30, 0), (200, 10), (600, 120)])
def test_a_persons_own_labels_count_where_they_agree_with_the_model(project, guessed, file, size, wrong):
    rows = random.Random(0).sample([row for row in guessed if row[1:]], size)
    rows[:wrong] = map(corrected, rows[:wrong])
    assert project.import_data(labels=file("mine.tsv", *lines(rows)))[0].answers == size


def test_a_labeller_column_makes_checked_guesses_count(project, guessed, file):
    rows = [f'"{text}",{names[0]},ann' for text, *names in guessed if len(names) == 1][:60]
    with pytest.raises(UserError, match="only the model's guesses"):
        project.import_data(labels=file("a.csv", "query,category", *(row.removesuffix(",ann") for row in rows)))
    assert project.import_data(labels=file("b.csv", "query,category,labeler", *rows))[0].answers == 60


def test_a_marked_file_gives_its_changed_and_its_checked_rows(project, tmp_path, labels_of):
    def change(rows):
        rows[0]["answered_by"] = "people"
        rows[1]["category_1"] = corrected([None, rows[1]["category_1"]])[1]
        meant.update({row["query"]: row["category_1"] for row in rows[:2]})

    project.configure(max_labels=1)
    meant, before = {}, labels_of(project)
    project.predict_to(tmp_path / "out.csv")
    rewrite_csv(tmp_path / "out.csv", tmp_path / "edited.csv", change)
    project.import_data(labels=tmp_path / "edited.csv")
    assert labels_of(project) == before | {text: [name] for text, name in meant.items()}


def test_another_models_guesses_are_not_taken_for_changes(project, guessed, tmp_path, labels_of):
    other = Project(shutil.copytree(project.folder, tmp_path / "other"))
    other.categories.set_keywords(PETS, [row[0] for row in guessed[:30]])
    other.predict_to(tmp_path / "out.csv")
    before = labels_of(project)
    project.import_data(labels=tmp_path / "out.csv")
    assert labels_of(project) == before


def test_guesses_are_known_after_a_merge_a_backup_and_a_forget(project, tmp_path, cli, pool_of):
    (tmp_path / "in.txt").write_text("dog food\nTax  Refund\nvet for my cat\n")
    (tmp_path / "piped.tsv").write_text(cli("predict", project.folder, "--input", tmp_path / "in.txt").stdout)
    project.categories.merge(PETS, TAXES)
    project.forget(next(iter(pool_of(project))))
    project.backup(tmp_path / "copy")
    with pytest.raises(UserError, match="only the model's guesses"):
        Project(tmp_path / "copy").import_data(labels=tmp_path / "piped.tsv")


def test_forget_reaches_the_record_of_guesses(project, tmp_path):
    project.predict_to(tmp_path / "out.tsv", ["A  Secret", "dog food"])
    project.forget("a secret")
    (run,) = guesses.recorded_runs(project.folder)
    assert run.checksums.tolist() == guesses.checksums_of(["dog food"]).tolist()


def test_the_record_of_guesses_is_bounded(project, guessed, tmp_path, monkeypatch):
    monkeypatch.setattr(guesses, "MOST_RUNS", 3)
    for text in ["a", "b", "c", "d", "d"]:
        project.predict_to(tmp_path / "one.tsv", [text])
    assert sorted(len(run.checksums) for run in guesses.recorded_runs(project.folder)) == [1, 1, len(guessed)]


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".ft"])
def test_an_earlier_export_leaves_a_settlement_and_gives_its_edits(tiny, tmp_path, labels_of, suffix):
    tiny.label("cheap flights", [FOOD], "me")
    tiny.label("cheap flights", [FOOD, TRAVEL], "bo")
    tiny.label("tennis shoes", [TENNIS], "me")
    tiny.export(path := tmp_path / f"labels{suffix}")
    save_answers(tiny.workspace, [0], [TRAVEL], "me", "settled")
    path.write_text(path.read_text("utf-8").replace(TENNIS, TRAVEL), "utf-8")
    tiny.import_data(labels=path)
    assert labels_of(tiny) == {"cheap flights": [TRAVEL], "tennis shoes": [TRAVEL]}
    assert tiny.desk.team().disagreements == []


def test_a_corrected_file_keeps_its_answers_when_the_first_is_undone(tiny, file, labels_of):
    tiny.import_data(labels=file("a.tsv", f"cheap flights\t{TRAVEL}", f"tennis shoes\t{FOOD}"))
    tiny.import_data(labels=file("b.tsv", f"cheap flights\t{TRAVEL}", f"tennis shoes\t{TENNIS}"))
    tiny.undo_import(2)
    assert labels_of(tiny) == {"cheap flights": [TRAVEL], "tennis shoes": [TENNIS]}


@pytest.mark.parametrize("labeler", ["ann", "bo"])
def test_only_blind_answers_score(project, file, labeler):
    project.undo_import(3)  # the gold file
    sample = sorted(project.workspace.snapshot().reserved)
    save_answers(project.workspace, sample, [PETS], "ann", "audit")
    before = held_out(project.workspace.snapshot()).judges["random sample"].truth
    rows = [f"{text}\t{TAXES}" for text in project.workspace.queries().texts(sample)]
    project.import_data(labels=file("labels.tsv", *rows), labeler=labeler)
    assert (held_out(project.workspace.snapshot()).judges["random sample"].truth == before).all()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text() | st.text("aB \t\n\x1c\0É"), max_size=5))
def test_a_text_has_the_checksum_of_its_key_in_any_batch(texts):
    assert guesses.checksums_of(texts).tolist() == [guesses.checksums_of([query_key(text)])[0] for text in texts]
