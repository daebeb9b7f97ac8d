import csv
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

from pipeline import Project, UserError
from pipeline.clusters.exchange import pool_matrix
from pipeline.files.guard import unguard

ACTIVE = (Path(__file__).parents[1] / "inputs" / "looks-active.txt").read_text(encoding="utf-8").splitlines()


def lines(path):
    return Path(path).read_text(encoding="utf-8").splitlines()


def index(folder):
    with (folder / "index.csv").open(encoding="utf-8-sig", newline="") as file:
        return {unguard(row["category"]): folder / row["file"] for row in csv.DictReader(file)}


def adopt(project, tmp_path, clusters):
    (tmp_path / "solution").write_text("".join(f"{each}\n" for each in clusters))
    project.clusters.read_solution(tmp_path / "solution")


def assignment(project):
    tree = Project(project.folder).clusters.load()
    return [tree.cluster_of(query) for query in project.workspace.snapshot().pool.queries]


def test_scikit_learn_loads_the_same_matrix_and_the_training_labels(tiny, tmp_path, cli):
    tiny.import_data(queries=["?!"])  # a row with no term
    (tmp_path / "gold.tsv").write_text("hotels in rome\tLiving\\Travel\n")
    tiny.import_data(gold=tmp_path / "gold.tsv")
    tiny.label("cheap flights", ["Living\\Travel"])
    tiny.label("hotels in rome", ["Living\\Travel"])
    tiny.label("tennis shoes", ["Sports\\Tennis"])
    tiny.label("coupon codes", [])
    cli("exchange", tiny.folder, "--svmlight", tmp_path / "out")
    matrix, queries, terms = pool_matrix(tiny.workspace, tiny.workspace.snapshot())
    files = index(tmp_path / "out")
    loaded, targets = load_svmlight_file(files["Living\\Travel"], zero_based=False, dtype=np.float32)
    assert np.array_equal(loaded.toarray(), matrix.toarray())
    given = {query: target for query, target in zip(queries, targets, strict=True) if target}
    assert given == {"cheap flights": 1, "tennis shoes": -1, "coupon codes": -1}
    assert len(files) == 5
    assert (lines(tmp_path / "out/queries.txt"), lines(tmp_path / "out/terms.txt")) == (queries, terms)


def test_any_category_name_gets_a_file_of_its_own(tmp_path):
    names = [*ACTIVE, "../up", "日本語", "中文", "a b", "a-b", "x" * 190]
    project = Project.init(tmp_path / "p", names, encoder="none")
    project.import_data(queries=ACTIVE)
    project.clusters.write_svmlight(tmp_path / "out")
    files = index(tmp_path / "out")
    assert list(files) == names and set(files.values()) == set((tmp_path / "out").glob("*.svm"))
    assert len(set(files.values())) == len(names)
    project.clusters.write_svmlight(tmp_path / "one", ["中文"])
    assert list(index(tmp_path / "one")) == ["中文"]
    with pytest.raises(UserError, match="already exists"):
        project.clusters.write_svmlight(tmp_path / "one")


def test_the_cluto_files_hold_each_querys_terms(tiny, tmp_path, cli):
    cli("exchange", tiny.folder, "--cluto", tmp_path / "m.mat")
    header, *rows = lines(tmp_path / "m.mat")
    queries, terms = lines(tmp_path / "m.mat.rlabel"), lines(tmp_path / "m.mat.clabel")
    assert header == f"6 {len(terms)} {sum(len(row.split()) for row in rows) // 2}"
    pairs = rows[queries.index("cheap flights")].split()
    assert {terms[int(column) - 1] for column in pairs[::2]} == {"cheap", "flights", "cheap flights"}
    assert np.linalg.norm(np.array(pairs[1::2], float)) == pytest.approx(1)
    assert (
        "would replace" in cli("exchange", tiny.folder, "--cluto", tiny.folder / "protolabel.toml", fails=True).stderr
    )


def test_a_solution_outlives_labels_settings_and_the_derived_store(tiny, tmp_path):
    tiny.report()
    adopt(tiny, tmp_path, [0, 0, 7, 3, -1, "3 0.1 -0.2"])
    assert {"cluster", "report"} <= set(tiny.status().stale)
    tiny.label("cheap flights", ["Living\\Travel"])
    tiny.configure(stemming=True)
    tiny.backup(tmp_path / "copy")
    assert assignment(tiny) == assignment(Project(tmp_path / "copy")) == [0, 0, 2, 1, None, 1]
    assert "the solution left out: 1 of 6" in tiny.report().read_text(encoding="utf-8")


@pytest.mark.parametrize("end", [lambda p: p.clusters.set_count(0), lambda p: p.import_data(queries=["red wine"])])
def test_a_solution_ends_with_a_new_count_or_a_new_pool(tiny, tmp_path, end):
    adopt(tiny, tmp_path, [0, 1, 2, 3, 4, -1])
    assert tiny.clusters.load().is_imported
    end(tiny)
    assert not tiny.clusters.load().is_imported and None not in assignment(tiny)


def test_a_solution_may_have_clusters_that_the_sample_misses(tmp_path):
    project = Project.init(tmp_path / "p", ["A", "B"], encoder="none", sample_size=100)
    project.import_data(queries=[f"item {n}" for n in range(300)])
    adopt(project, tmp_path, [n // 2 for n in range(300)])
    rows = project.clusters.quality().clusters
    assert [row.size for row in rows] == [2] * 150
    assert {row.tightness for row in rows if not row.sampled} == {"not in the sample"}
    assert project.clusters.describe(150).size == 4 and project.report().exists()


@pytest.mark.parametrize(
    ("clusters", "message"),
    [([0, 1], "2 rows, but the pool has 6"), ([0, 0, "1.5", 0, 0, 0], "line 3"), ([-1] * 6, "no query")],
)
def test_a_wrong_solution_is_refused_and_changes_nothing(tiny, tmp_path, clusters, message):
    before = assignment(tiny)
    with pytest.raises(UserError, match=message):
        adopt(tiny, tmp_path, clusters)
    assert assignment(tiny) == before
