import json
from collections import Counter

import pytest

from pipeline import Project, UserError
from pipeline.files.read.readers import read_categories
from pipeline.files.records import Reading, ReadOptions

TREE = ["A", "A\\x", "B", "B\\x"]
NESTED = [{"id": id, "name": name, "children": [{"id": id + 1, "name": "x"}]} for id, name in ((1, "A"), (3, "B"))]
FULL_NAMES = [{"id": id, "name": "x", "full_name": name.replace("\\", " > ")} for id, name in enumerate(TREE, 1)]


def listed(path):
    return read_categories(path, ReadOptions(), Reading())


@pytest.mark.parametrize(
    ("name", "content", "codes"),
    [
        ("a.txt", "# Version: 1, of 2026\nA\nA > x\n# more\nB\nB > x\n", ""),
        ("a.txt", "1 - A\n2 - A > x\n3 - B\n4 - B > x\n", "1 2 3 4"),
        (
            "a.txt",
            "# Format: {GID} : {Name}\n\ng://c/a   : A\ng://c/a-1 : A > x\ng://c/b : B\ng://c/b-1 : B > x\n",
            None,
        ),
        ("a.txt", "/A\n/A/x\n/B\n/B/x\n", ""),
        ("a.txt", "1\tA\n2\tA > x\n3\tB\n4\tB > x\n", "1 2 3 4"),
        ("a.csv", "1,A,\n2,A,x\n3,B,\n4,B,x\n", "1 2 3 4"),
        ("a.csv", "IAB1,A\nIAB1-1,A>x\nIAB2,B\nIAB2-1,B>x\n", "IAB1 IAB1-1 IAB2 IAB2-1"),
        ("a.csv", "id,parent_id,name\n1,0,A\n2,1,x\n3,,B\n4,3,x\n", "1 2 3 4"),
        ("a.csv", "Category,Parent category\nA,\nx,A\nB,\nx,B\n", ""),
        ("a.csv", "CategoryID;CategoryName;ParentCategoryID\n1;A;\n2;x;1\n3;B;\n4;x;3\n", "1 2 3 4"),
        ("a.csv", "id,name,full_name\n1,A,A\n2,x,A > x\n3,B,B\n4,x,B > x\n", "1 2 3 4"),
        ("a.csv", "id,parent,name\n1,,A\n2,1.0,x\n3,,B\n4,3.0,x\n", "1 2 3 4"),
        ("a.csv", "Tier 2,Tier 1\n,A\nx,A\n,B\nx,B\n", ""),
        ("a.txt", "```\n1 – A\n2 – A › x\n3 – B\n4 – B › x\n```", "1 2 3 4"),
        ("a.txt", "#Version: 2\nA\n  x\nB\n  x\n", ""),
        ("a.txt", "A\n\tx\nB\n\tx\n", ""),
        ("a.csv", "Criterion ID,Category\n1,/A\n2,/A/x\n3,/B\n4,/B/x\n", "1 2 3 4"),
        ("a.json", json.dumps({"verticals": [{"name": "all", "categories": FULL_NAMES}]}), "1 2 3 4"),
        ("a.csv", "L1,L2\nA,\nA,x\nB,\nB,x\n", ""),
        ("a.csv", "Ebene 1;Ebene 2\nA;\n;x\nB;\n;x\n", ""),
        ("a.csv", "Category 1,Category 2\nA,\nA,x\nB,\nB,x\n", ""),
        ("a.csv", "Department,Aisle\nA,\nA,x\nB,\nB,x\n", ""),
        ("a.json", json.dumps(NESTED), "1 2 3 4"),
        ("a.json", json.dumps({"version": 1, "categories": NESTED}), "1 2 3 4"),
    ],
)
def test_ways_to_write_a_tree(name, content, codes, file):
    found = listed(file(name, content))
    assert [each.name for each in found] == TREE
    expected = "g://c/a g://c/a-1 g://c/b g://c/b-1" if codes is None else codes
    assert [each.code for each in found if each.code] == expected.split()


@pytest.mark.parametrize(
    "names",
    [
        ["Price > 100", "Travel", "Food"],
        ["18 - 24", "25 - 34"],
        ["#1 hits", "C# - basics"],
        ["Cats", "TV/Film", "A - Z"],
    ],
)
def test_flat_names_stay_whole(names, file):
    assert [each.name for each in listed(file("a.txt", "\n".join(names)))] == names


@pytest.mark.parametrize("rows", ["1,9,A\n", "1,2,A\n2,1,B\n"])
def test_a_missing_or_circular_parent_is_refused(rows, file):
    with pytest.raises(UserError, match="line 2.*parent"):
        listed(file("a.csv", "id,parent,name\n" + rows))


def test_ids_and_descriptions_are_kept_and_labels_may_use_ids(file, tmp_path, cli, labels_of):
    listing = file("c.csv", "id,name,description\n1,A,apples\n2,A > x,\n3,B,boats\n")
    assert "ids" in cli("init", tmp_path / "p", "--categories", listing, "--encoder", "none").stderr
    project = Project(tmp_path / "p")
    stored = project.workspace.snapshot().taxonomy.categories
    assert [(each.code, each.description) for each in stored] == [("1", "apples"), ("2", ""), ("3", "boats")]
    project.import_data(labels=file("a.csv", "id,text,category_id\n1,a,3\n2,b,2\n"))
    project.import_data(labels=file("b.csv", "id,text,verdict\n1,c,A > x\n2,d,B\n"))
    project.import_data(labels=file("c.tsv", "e\t1\nf\t3\n"))
    assert labels_of(project) == {"a": ["B"], "b": ["A\\x"], "c": ["A\\x"], "d": ["B"], "e": ["A"], "f": ["B"]}


@pytest.mark.parametrize(
    ("name", "depths"),
    [("google-with-ids.txt", [21, 192, 1349, 2203, 1385, 397, 48]), ("iab-content-3.1.tsv", [37, 323, 275, 69])],
)
def test_public_taxonomies(name, depths, shared_data, tmp_path):
    project = Project.init(tmp_path / "p", shared_data / "taxonomies" / name, encoder="none")
    stored = project.workspace.snapshot().taxonomy.categories
    assert Counter(each.name.count("\\") for each in stored) == dict(enumerate(depths))
    assert len({each.code for each in stored}) == sum(depths)
