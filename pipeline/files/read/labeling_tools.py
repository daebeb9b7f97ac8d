"""Label Studio's and Prodigy's records, flattened to our own columns. doccano's are flat already."""

from typing import Any

from pipeline.files.names import CATEGORIES, LABELER, NONE_APPLIES, SKIPPED, STATUS
from pipeline.files.table import as_text
from pipeline.normalise import LEVEL_SEPARATOR

Record = dict[str, Any]


def flatten(record: Record, with_answers: bool) -> list[Record]:
    """One record for each answer. Without `with_answers`, one for each text."""
    if isinstance(record.get("data"), dict) and not isinstance(record.get("text"), str):
        answers = _objects(record.get("annotations") or record.get("completions")) if with_answers else []
        return [record["data"] | _label_studio(answer) for answer in answers] or [record["data"]]
    if with_answers and record.get("answer") in ("accept", "reject", "ignore"):
        return [_prodigy(record)]
    return [record]


def chosen(value: Record) -> list[Any]:
    """The categories in one of Label Studio's `value` objects."""
    paths = [LEVEL_SEPARATOR.join(map(as_text, _items(path))) for path in _items(value.get("taxonomy"))]
    return _items(value.get("choices")) + paths


def _label_studio(annotation: Record) -> Record:
    person = annotation.get("completed_by")
    labeler = person.get("email") or person.get("id") if isinstance(person, dict) else person
    if annotation.get("was_cancelled"):
        return {CATEGORIES: [], STATUS: SKIPPED, LABELER: labeler}
    values = _objects([result.get("value") for result in _objects(annotation.get("result"))])
    return {CATEGORIES: [name for value in values for name in chosen(value)], STATUS: "", LABELER: labeler}


def _prodigy(record: Record) -> Record:
    accepted = record["answer"] == "accept"
    categories = _items(record.get("accept", record.get("label"))) if accepted else []
    status = SKIPPED if record["answer"] == "ignore" else NONE_APPLIES if accepted and "accept" in record else ""
    labeler = record.get("_annotator_id") or record.get("_session_id")
    own = {key: value for key, value in record.items() if key not in ("accept", "answer", "label", "options")}
    return own | {CATEGORIES: categories, STATUS: status, LABELER: labeler}


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _objects(value: Any) -> list[Record]:
    return [item for item in _items(value) if isinstance(item, dict)]
