"""Labels as other tools write them."""

import json

import pytest

from pipeline.errors import UserError
from pipeline.files.records import LabelRow

NAMES = ["Food", "Food and Drink", "Sport"]
BOTH = [("a", ("Food",)), ("b", ("Food", "Sport"))]


def lines(*records):
    return "\n".join(map(json.dumps, records))


def task(text, *controls, **data):
    result = [{"from_name": name, "value": {"choices": choices}} for name, choices in controls]
    return {"data": {"text": text, **data}, "annotations": [{"result": result}] if result else []}


def options(**texts):
    return {"options": [{"id": id, "text": text} for id, text in texts.items()], "answer": "accept"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text,Food,Sport,is_test\n1,a,1,0,1\n2,b,1,1,0\n"),
        ("a.csv", "text;Food;Sport\na;1E+00;0\nb;1,0;1\n"),
        ("a.tsv", "# Exported: today\na\tFood\nb\tFood\tSport\n"),
        ("a.csv", "body;food;sport\na;x;\nb;X;x\n"),
        ("a.csv", "text,label_Food,label_Sport\na,True,False\nb,True,True\n"),
        ("a.tsv", "text\tFood\tSport\na\t1.0\t0.0\nb\t1.0\t1.0\n"),
        ("a.jsonl", lines({"text": "a", "Food": True, "Sport": False}, {"text": "b", "Food": True, "Sport": True})),
        ("a.csv", 'text,labels\na,"[1, 0, 0]"\nb,"[1.0, 0.0, 1.0]"\n'),
        ("a.json", json.dumps([["a", {"cats": {"Food": 1, "Sport": 0}}], ["b", {"cats": {"Food": 1, "Sport": 1}}]])),
        ("a.txt", "a __label__Food\nb __label__Food __label__Sport\n"),
        ("a.txt", "__label__Food\ta\n__label__Food , __label__Sport , b __comment__hm\n"),
        ("a.csv", "text,label.suggestion,label.responses\na,Sport,['Food']\nb,Sport,\"['Food', 'Sport']\"\n"),
        (
            "a.jsonl",
            lines(
                {"text": "a", "accept": ["F"], **options(F="Food")},
                {"text": "b", "accept": ["Food", "Sport"], **options(Food="🍕", Sport="⚽")},
            ),
        ),
        (
            "a.json",
            json.dumps([task("a", ("q", ["Food"]), ("r", ["Yes"]), label="Sport"), task("b", ("q", NAMES[::2]))]),
        ),
    ],
)
def test_ways_to_write_the_same_labels(name, content, file, read):
    assert read.labels(file(name, content), NAMES) == BOTH


def test_all_zeros_is_none_applies_and_all_empty_is_no_answer(file, read):
    path = file("a.csv", "text,Food,Sport\na,0,0\nb,,\nc,1,0\n")
    assert read.labels(path, NAMES) == [("a", ()), ("b", None), ("c", ("Food",))]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,Food,Sprot,Food and Drink\na,0,1,0\nb,1,0,0\n", "line 2.*Sprot"),
        ("a.csv", "text,Food,Food and Drink,Sprot\na,0,0,1\nb,1,0,0\n", "line 2.*Sprot"),
        ("a.csv", "text,Food,Sport\na,0,1\nb,maybe,0\n", "line 3.*maybe.*ones and zeros"),
        ("a.csv", "text,Food,Sport\na,0.9,1\nb,0.2,0\nc,1,0\n", "line 2.*0.9"),
        ("a.jsonl", lines({"text": "a", "label": [0, 0, 0, 1]}), "ones and zeros"),
        ("a.jsonl", lines({"text": "a", "cats": {"Food": 0.93, "Sport": 0.07}}), "model's scores"),
        ("a.jsonl", lines({"text": "a", "cats": {"Fod": 1.0, "Sport": 0.0}}), "Fod"),
        ("a.jsonl", lines({"text": "a", "accept": [7], **options(F="Food")}), '"7"'),
        ("a.json", json.dumps([task("a", ("q", ["Sprot"]), label="Sport")]), "Sprot"),
        ("a.json", json.dumps([task("a", ("q", ["Food"]), ("r", ["Sport"]))]), "q.*r.*--label-column"),
        ("a.txt", "__label__Food and Drink lemon tea\n", '"Food" or "Food and Drink"'),
    ],
)
def test_doubtful_labels_are_refused(name, content, message, file, read):
    with pytest.raises(UserError, match=message):
        read.labels(file(name, content), NAMES)


def test_a_control_is_chosen_by_its_name(file, read):
    path = file("a.json", json.dumps([task("a", ("q", ["Food"]), ("r", ["Sport"]), r="Food")]))
    assert read.labels(path, NAMES, label_columns=("r",)) == [("a", ("Sport",))]


def test_tasks_that_nobody_annotated_give_no_answers(file, read):
    assert read.labels(file("a.json", json.dumps([task("a", label="Food")])), NAMES) == [("a", None)]


@pytest.mark.parametrize("version", [1, 2])
def test_argilla_gives_each_persons_submitted_response(version, file, read):
    given = [("x", "submitted", ["Food"]), ("y", "discarded", None), ("z", "draft", ["Sport"])]
    first = [{"user_id": who, "status": status, "values": {"q": {"value": value}}} for who, status, value in given]
    second = {"q": [{"user_id": who, "status": status, "value": value} for who, status, value in given]}
    path = file("a.json", json.dumps([{"fields": {"text": "a"}, "responses": first if version == 1 else second}]))
    expected = [LabelRow("a", ("Food",), labeler="x"), LabelRow("a", None, True, "y"), LabelRow("a", None, False, "z")]
    assert read.rows(path, NAMES) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "query,label\na,whatever\n"),
        ("a.tsv", "a\tLiving\\Travel\n"),
        ("a.txt", "__label__x a\n"),
        ("a.json", json.dumps([task("a", ("q", ["Food"]))])),
    ],
)
def test_labels_in_a_file_of_queries_are_pointed_out(name, content, file, tiny):
    assert "import the file with --labels" in str(tiny.import_data(queries=file(name, content))[0])
