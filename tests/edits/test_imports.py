"""The data rules for imports."""

import numpy as np
import pytest

from pipeline import Project, UserError
from pipeline.data.edits.answers import known_queries, save_answers
from stores.queries import BLOCK_SIZE

TRAVEL, FOOD, BARGAINS, TENNIS = "Living\\Travel", "Living\\Food & Cooking", "Shopping\\Bargains", "Sports\\Tennis"


def test_importing_again_changes_nothing(tiny, file, monkeypatch):
    files = {
        "queries": file("log.csv", "query,count", "cheap flights,4", "new york,2"),
        "labels": file("labels.tsv", f"cheap flights\t{TRAVEL}"),
        "gold": file("gold.tsv", f"wimbledon\t{TENNIS}"),
        "keywords": file("keywords.tsv", f"{TENNIS}\tracket\tserve"),
    }
    tiny.import_data(**files)
    tiny.label("cheap flights", [BARGAINS])
    before = (tiny.folder / "work.lmdb/data.mdb").read_bytes()
    monkeypatch.chdir(files["gold"].parent)
    summaries = tiny.import_data(**{kind: path.name for kind, path in files.items()})
    assert [each.repeated for each in summaries] == [True] * 4
    assert (tiny.folder / "work.lmdb/data.mdb").read_bytes() == before


def test_counts_add_up_and_the_first_spelling_stays(tiny, file, pool_of):
    tiny.import_data(queries=(file("a.csv", "query,count", "CHEAP  Flights,4", "Café,2"), file("b.txt", "cafe\u0301")))
    tiny.import_data(labels=file("labels.tsv", f"café\t{FOOD}"))
    assert (pool_of(tiny)["cheap flights"], pool_of(tiny)["Café"], len(pool_of(tiny))) == (5, 3, 7)


def test_ids_are_stable_across_blocks(tiny):
    texts = [f"query {number}" for number in range(2 * BLOCK_SIZE + 5)]
    tiny.import_data(queries=(texts[:BLOCK_SIZE], texts[BLOCK_SIZE - 10 :]))
    assert tiny.import_data(queries=texts[:BLOCK_SIZE])[0].repeated
    assert known_queries(tiny.workspace, texts) == list(range(6, 6 + len(texts)))
    assert tiny.workspace.queries().texts(range(6, 6 + len(texts))) == texts


@pytest.mark.parametrize(("suffix", "labeler"), [(".tsv", "me"), (".csv", "ann")])
def test_a_corrected_export_replaces_the_earlier_answers(tiny, tmp_path, labels_of, suffix, labeler):
    tiny.label("tennis shoes", [TRAVEL], labeler)
    tiny.label("pasta recipes", [FOOD], labeler)
    export = tmp_path / f"labels{suffix}"
    tiny.export(export)
    export.write_text(export.read_text("utf-8").replace(TRAVEL, TENNIS), "utf-8")
    tiny.import_data(labels=export)
    assert labels_of(tiny) == {"tennis shoes": [TENNIS], "pasta recipes": [FOOD]}


def test_an_import_says_when_other_peoples_answers_still_count(tiny, file):
    tiny.label("tennis shoes", [TRAVEL], "ann")
    tiny.label("pasta recipes", [FOOD], "bo")
    (summary,) = tiny.import_data(labels=file("labels.tsv", f"tennis shoes\t{TENNIS}", f"pasta recipes\t{FOOD}"))
    assert "answers by ann still count" in str(summary)


def test_rows_are_united_and_the_commonest_win(tiny, file, labels_of):
    tiny.configure(max_labels=2)
    rows = [f"tennis shoes\t{category}" for category in (FOOD, TENNIS, BARGAINS, TENNIS, BARGAINS, TENNIS)]
    (summary,) = tiny.import_data(labels=file("labels.tsv", *rows))
    assert labels_of(tiny) == {"tennis shoes": [TENNIS, BARGAINS]}
    assert "commonest" in str(summary)
    with pytest.raises(UserError, match="at most 2"):
        tiny.label("tennis shoes", [FOOD, TENNIS, BARGAINS])


def test_gold_is_never_pooled_offered_or_trained_on(tiny, file, pool_of):
    tiny.label("cheap flights", [TRAVEL])
    tiny.label("pasta recipes", [FOOD])
    tiny.import_data(
        gold=file("gold.tsv", f"wimbledon\t{TENNIS}", f"Cheap Flights\t{TRAVEL}", f"tennis shoes\t{TENNIS}")
    )
    assert "wimbledon" not in pool_of(tiny)
    assert sorted(tiny.select(10)) == ["coupon codes", "hotels in rome", "used laptops"]
    assert tiny.train().labels == 1


def test_each_gold_file_is_a_judge(tiny, file):
    line = f"wimbledon\t{TENNIS}"
    summaries = tiny.import_data(
        gold=(file("a.tsv", line), file("b.tsv", line), file("other/a.tsv", f"{line}\t{TRAVEL}"))
    )
    assert tiny.status().judges == 3
    assert "same name" in str(summaries[2])


def test_one_refused_file_undoes_the_whole_command(tiny, file):
    before = tiny.status()
    with pytest.raises(UserError):
        tiny.import_data(queries=["new york"], gold=file("gold.csv", "query,category", "wimbledon,"))
    assert tiny.status() == before


def test_undo_takes_back_one_import_and_keeps_other_work(tiny, file, pool_of, labels_of):
    before = pool_of(tiny)
    tiny.label("tennis shoes", [TENNIS])
    log, labels = file("log.txt", "cheap flights", "rome"), file("labels.tsv", f"tennis shoes\t{FOOD}", f"x\t{FOOD}")
    tiny.import_data(queries=log, labels=labels, gold=file("gold.tsv", f"wimbledon\t{TENNIS}"))
    tiny.label("rome", [TRAVEL])
    assert [tiny.undo_import(2), tiny.undo_import(), tiny.undo_import()] == ["log.txt", "gold.tsv", "labels.tsv"]
    assert (pool_of(tiny), tiny.status().gold) == (before, 0)
    assert labels_of(tiny) == {"tennis shoes": [TENNIS], "rome": [TRAVEL]}
    assert (tiny.undo_import(2), list(tiny.status().imports)) == ("log.txt", [1])
    with pytest.raises(UserError, match="no such import"):
        tiny.undo_import(5)
    assert not tiny.import_data(queries=log)[0].repeated
    assert pool_of(tiny)["cheap flights"] == 2


def test_undo_keeps_keywords_that_came_another_way(tiny, file):
    def keywords():
        return {word for category in tiny.categories.all() for word in category.keywords}

    tiny.categories.set_keywords(TENNIS, ["ace"])
    tiny.import_data(keywords=(file("a.tsv", f"{TENNIS}\tAce\tnet\tserve"), file("b.tsv", f"{TENNIS}\tNet\tlob")))
    tiny.categories.merge(TENNIS, TRAVEL)
    tiny.undo_import(2)
    assert keywords() == {"ace", "net", "lob"}
    tiny.undo_import(3)
    assert keywords() == {"ace"}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl"])
def test_an_export_with_columns_keeps_labellers_skips_and_none_applies(tiny, tmp_path, suffix):
    tiny.label("cheap flights", [TRAVEL, BARGAINS], "ann")
    tiny.label("cheap flights", [TRAVEL], "bo")
    tiny.label("coupon codes", [], "ann")
    save_answers(tiny.workspace, known_queries(tiny.workspace, ["used laptops"]), None, "bo", "screen")
    tiny.export(tmp_path / f"labels{suffix}")
    fresh = Project.init(tmp_path / "fresh", [each.name for each in tiny.categories.all()], encoder="none")
    fresh.import_data(labels=tmp_path / f"labels{suffix}")
    labels = fresh.workspace.snapshot().labels
    assert [labels.standing(query) for query in range(3)] == [{"ann": (0, 2), "bo": (0,)}, {"bo": None}, {"ann": ()}]


@pytest.mark.parametrize("change", ["merge", "two merges", "rename", "fewer labels", "more labels"])
def test_an_old_file_stays_old(tiny, file, labels_of, pool_of, change):
    tiny.configure(max_labels=2)
    files = {
        "labels": file("labels.tsv", f"tennis shoes\t{BARGAINS}\t{TENNIS}\t{FOOD}", f"a secret\t{BARGAINS}"),
        "gold": file("gold.tsv", f"sale\t{BARGAINS}"),
        "keywords": file("keywords.tsv", f"{BARGAINS}\tcheap"),
    }
    tiny.import_data(**files)
    tiny.label("tennis shoes", [TENNIS])
    tiny.forget("a secret")
    if "merge" in change:
        tiny.categories.merge(BARGAINS, TRAVEL)
    if change == "two merges":
        tiny.categories.merge(TRAVEL, FOOD)
    if change == "rename":
        tiny.categories.rename(BARGAINS, "Deals")
    tiny.configure(max_labels={"fewer labels": 1, "more labels": 3}.get(change, 2))
    assert [each.repeated for each in tiny.import_data(**files)] == [True] * 3
    assert (labels_of(tiny), len(pool_of(tiny))) == ({"tennis shoes": [TENNIS]}, 6)


@pytest.mark.parametrize("max_labels", [1, 5])
def test_an_import_wins_no_tie(tiny, file, labels_of, max_labels):
    tiny.configure(max_labels=max_labels)
    tiny.label("tennis shoes", [TENNIS], "ann")
    tiny.import_data(labels=file("labels.tsv", f"tennis shoes\t{FOOD}"), labeler="bo")
    assert labels_of(tiny) == {"tennis shoes": [TENNIS]}
    assert [each.text for each in tiny.desk.team().disagreements] == ["tennis shoes"]


def test_a_name_in_another_case_is_the_same_person(tiny, file):
    tiny.label("tennis shoes", [FOOD], "Ann")
    tiny.import_data(labels=file("labels.csv", "query,category,labeler", f"tennis shoes,{TENNIS},ANN"))
    tiny.label("cheap flights", [TRAVEL], "ann ")
    assert tiny.desk.team().labels == {"Ann": 2}


def test_a_count_of_zero_stays_in_the_pool(tmp_path, file, pool_of):
    project = Project.init(tmp_path / "project", [TRAVEL, FOOD], encoder="none")
    project.import_data(queries=file("log.csv", "query,count", *(f"query {number},0" for number in range(400))))
    project.import_data(labels=file("labels.tsv", f"query 1\t{TRAVEL}", f"query 2\t{FOOD}"))
    assert list(pool_of(project).values()) == [0] * 400
    assert np.isfinite(project.workspace.snapshot().random_sample.priorities).all()
    assert len(project.select(3)) == 3
    assert "nan%" not in project.report().read_text()


def test_counts_that_would_overflow_are_refused(tiny, file):
    def log(name):
        return file(f"{name}.csv", "query,count", *(f"{name} {number},{10**15}" for number in range(5000)))

    tiny.import_data(queries=log("first"))
    with pytest.raises(UserError, match="add up"):
        tiny.import_data(queries=log("second"))
    assert tiny.status().occurrences == 5 * 10**18 + 6


@pytest.mark.parametrize("change", ["none", "renamed", "edited", "saved anew", "moved and edited"])
@pytest.mark.parametrize("name", ["labels.tsv", "copy.tsv", "categories.txt"])
def test_no_output_replaces_a_file_that_the_project_was_given(tmp_path, file, name, change):
    project = Project.init(tmp_path / "project", file("in/categories.txt", TENNIS, FOOD), encoder="none")
    project.import_data(labels=tuple(file(f"in/{each}.tsv", f"tennis shoes\t{TENNIS}") for each in ("labels", "copy")))
    path = tmp_path / "in" / name
    if change == "renamed":
        path = path.rename(tmp_path / "other.tsv")
    if change == "saved anew":
        file("new.tsv", "new work").replace(path)
    if change == "moved and edited":
        path = path.parent.rename(tmp_path / "moved") / name
    if "edited" in change:
        path.write_text("new work")
    for write in (project.export, project.predict_to):
        with pytest.raises(UserError, match="was imported"):
            write(path)
    for _ in range(2):
        project.export(tmp_path / name)
