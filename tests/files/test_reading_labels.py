import json

import pandas as pd
import pytest

from pipeline.errors import UserError
from pipeline.files.read.readers import read_categories, read_keywords, read_labels
from pipeline.files.records import LabelRow, Reading, ReadOptions
from pipeline.normalise import category_key

TRAVEL, BARGAINS = "Living\\Travel", "Shopping\\Bargains"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"text,labels\na,{TRAVEL}; {BARGAINS}\n"),
        ("a.csv", f"text,labels\na,{TRAVEL},{BARGAINS}\n"),
        ("a.csv", f'text,labels\na,"{[TRAVEL, BARGAINS]}"\n'),
        ("a.csv", "text,Primary category,Secondary category,notes\na,Living > Travel,Shopping/Bargains,hm\n"),
        ("a.csv", f"body,verdict\na,{TRAVEL}|{BARGAINS}\n"),
        ("a.csv", f"text,label,predicted\na,{TRAVEL}#{BARGAINS},{TRAVEL}\n"),
        ("a.csv", f"a,{TRAVEL},{BARGAINS}\n"),
        ("a.tsv", f"a;{TRAVEL};{BARGAINS}\n"),
        ("a.tsv", f'"a"\t"{TRAVEL}"\t"{BARGAINS}"\n'),
        ("a.tsv", f"Query\tCategories\na\t{TRAVEL}\t{BARGAINS}\n"),
        ("a.txt", f"__label__{TRAVEL} __label__{BARGAINS} a\n"),
        ("a.json", json.dumps({"a": [TRAVEL, BARGAINS]})),
        ("a.json", json.dumps([{"text": "a", "topic": {"choices": [TRAVEL, BARGAINS]}}])),
    ],
)
def test_ways_to_write_two_categories(name, content, file, read):
    assert read.labels(file(name, content)) == [("a", (TRAVEL, BARGAINS))]


def test_a_frame_of_lists(read):
    frame = pd.DataFrame({"text": ["a", "b"], "labels": [[TRAVEL, BARGAINS], None]})
    assert read.labels(frame) == [("a", (TRAVEL, BARGAINS)), ("b", None)]


def test_names_may_hold_separators(file, read):
    names = ["Arts, Crafts", "A|B", "x;y", "card_arrival"]
    path = file("a.tsv", "a\tArts, Crafts\nb\tArts, Crafts, A|B;x;y\nc\tcard arrival\n")
    assert read.labels(path, names) == [("a", (names[0],)), ("b", tuple(names[:3])), ("c", (names[3],))]


def test_a_cell_that_splits_two_ways_is_refused(file, read):
    with pytest.raises(UserError, match="line 1.*could be"):
        read.labels(file("a.tsv", "q\tred wine glass\n"), ["red", "red wine", "wine glass", "glass"])


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t")])
def test_a_misspelt_first_row_is_no_header(name, separator, file, read):
    with pytest.raises(UserError, match="line 1.*card_arival.*card_arrival"):
        read.labels(file(name, f"a{separator}card_arival\nb{separator}card_arrival\n"), ["card_arrival"])


def test_a_category_named_like_a_heading(file, read):
    path = file("a.tsv", "a\tquestion\nb\tquestion\nc\tquestion\n")
    assert read.labels(path, ["question"]) == [(text, ("question",)) for text in "abc"]
    assert read.queries(path) == ["a", "b", "c"]


def test_none_applies_needs_a_marker(file, read):
    assert read.labels(file("a.tsv", f"a\t{TRAVEL}\nb\nc\t(none)\n")) == [("a", (TRAVEL,)), ("b", None), ("c", ())]


def test_a_list_of_queries_is_no_label_file(file, read):
    with pytest.raises(UserError, match="as queries"):
        read.labels(file("a.txt", "a\nb, c\n"))


def test_former_names_give_todays(file):
    known = {"trips": "Travel", "travel": "Travel"}
    assert read_labels(file("a.tsv", "a\tTrips\n"), known, ReadOptions(), Reading()) == [LabelRow("a", ("Travel",))]


@pytest.mark.parametrize("rows", ["a,A,A\\x\nb,B,B\n", "a,A,A\\x\nb,B,\n", "a,A,x\nb,B,\n"])
def test_parent_and_child_columns(rows, file, read):
    path = file("a.csv", "query,category,subcategory\n" + rows)
    assert read.labels(path, ["A", "B", "A\\x"]) == [("a", ("A\\x",)), ("b", ("B",))]
    assert read.labels(path, ["A", "B"]) == [("a", ("A",)), ("b", ("B",))]
    assert read.labels(path, ["A", "B", "A\\x"], label_columns=("category",))[0] == ("a", ("A",))


def test_two_peoples_columns_are_not_united_unasked(file, read):
    with pytest.raises(UserError, match="first judge.*second judge.*--label-column"):
        read.labels(file("a.csv", f"query,first judge,second judge\na,{TRAVEL},{BARGAINS}\n"))


def test_prodigy(file, read):
    records = [
        {"text": "a", "accept": [TRAVEL], "answer": "accept", "_annotator_id": "x"},
        {"text": "b", "accept": [], "answer": "accept"},
        {"text": "c", "accept": [TRAVEL], "answer": "ignore"},
        {"text": "d", "label": TRAVEL, "answer": "reject"},
    ]
    assert read.rows(file("a.jsonl", "\n".join(map(json.dumps, records)))) == [
        LabelRow("a", (TRAVEL,), labeler="x"),
        LabelRow("b", ()),
        LabelRow("c", None, skipped=True),
        LabelRow("d", None),
    ]


def test_label_studio_gives_each_annotation_and_no_prediction(file, read):
    result = [{"value": {"choices": [TRAVEL]}}]
    tasks = [
        {"data": {"text": "a"}, "annotations": [{"completed_by": who, "result": result} for who in (1, 2)]},
        {"data": {"text": "b"}, "annotations": [], "predictions": [{"result": result}]},
    ]
    path = file("a.json", json.dumps(tasks))
    assert read.rows(path) == [*(LabelRow("a", (TRAVEL,), labeler=who) for who in "12"), LabelRow("b", None)]
    assert read.queries(path) == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "question\nArts, Crafts\n\nA \\ x\na\\X\n", ["question", "Arts, Crafts", "A\\x"]),
        ("a.csv", "id,name,description\n1,A,first\n2,B,second\n", ["A", "B"]),
        ("a.csv", "Category,Subcategory\nA,x\n,y\nB,\n", ["A\\x", "A\\y", "B"]),
        ("a.csv", "query,label\nq,A\nr,B\ns,A\n", ["A", "B"]),
        ("a.json", '{"A": ["x", "y"], "B": []}', ["A\\x", "A\\y", "B"]),
        ("a.json", '["A", "B"]', ["A", "B"]),
    ],
)
def test_category_files(name, content, expected, file):
    assert [each.name for each in read_categories(file(name, content), ReadOptions(), Reading())] == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", f"{TRAVEL}\tflights; city breaks; Flights\n"),
        ("a.tsv", f"{TRAVEL}\tflights\tcity breaks\n"),
        ("a.txt", f"{TRAVEL}: flights, city breaks\n"),
        ("a.csv", f"{TRAVEL},flights; city breaks\n"),
        ("a.csv", f"keyword,category,note\nflights,{TRAVEL},x\ncity breaks,{TRAVEL},y\n"),
        ("a.json", json.dumps({TRAVEL: ["flights", "city breaks"]})),
    ],
)
def test_keyword_files(name, content, file):
    found = read_keywords(file(name, content), {category_key(TRAVEL): TRAVEL}, ReadOptions(), Reading())
    assert found == {TRAVEL: ["flights", "city breaks"]}
