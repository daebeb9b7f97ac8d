"""Records of Label Studio, Prodigy and Argilla, flattened to columns. doccano's and spaCy's are flat already.

Each question of a form gets a column of its own, marked as an annotation so that it never mixes with the task's data.
"""

from typing import Any

from pipeline.files.columns.category_names import CategoryNames, as_list, chosen
from pipeline.files.names import ANNOTATION, CATEGORIES, LABELER, NONE_MARKER, SKIPPED, STATUS

Record = dict[str, Any]

_UNANSWERED = {ANNOTATION + CATEGORIES: None, STATUS: "", LABELER: None}


def flatten(record: Record, known: CategoryNames | None) -> list[Record]:
    """One record for each person's answer, and at least one."""
    if isinstance(record.get("data"), dict) and not isinstance(record.get("text"), str):
        if "annotations" not in record and "completions" not in record:
            return [record["data"]]
        data, annotations = record["data"], _objects(record.get("annotations") or record.get("completions"))
        answers = [_label_studio(annotation) for annotation in annotations]
    elif isinstance(record.get("fields"), dict) and "responses" in record:
        data, answers = record["fields"], _argilla(record["responses"])
    elif record.get("answer") in ("accept", "reject", "ignore"):
        data, answers = record, [_prodigy(record, known)]
    else:
        return [record]
    return [data | _UNANSWERED | answer for answer in answers or [{}]]


def _label_studio(annotation: Record) -> Record:
    person = annotation.get("completed_by")
    answer: Record = {LABELER: person.get("email") or person.get("id") if isinstance(person, dict) else person}
    if annotation.get("was_cancelled"):
        return answer | {STATUS: SKIPPED}
    for result in _objects(annotation.get("result")):
        if names := [name for value in _objects(result.get("value")) for name in chosen(value)]:
            answer.setdefault(f"{ANNOTATION}{result.get('from_name') or CATEGORIES}", []).extend(names)
    return answer


def _argilla(responses: Any) -> list[Record]:
    """Version 2 lists the responses under each question, and version 1 the questions under each response."""
    if isinstance(responses, dict):
        given = [(question, each, each) for question, some in responses.items() for each in _objects(some)]
    else:
        given = [
            (question, each, value)
            for each in _objects(responses)
            for values in _objects(each.get("values") or {CATEGORIES: {}})
            for question, value in values.items()
            if isinstance(value, dict)
        ]
    answers: dict[str, Record] = {}
    for question, response, value in given:
        answer = answers.setdefault(str(response.get("user_id")), {LABELER: response.get("user_id")})
        if response.get("status") == "discarded":
            answer[STATUS] = SKIPPED
        elif response.get("status") != "draft":
            answer[ANNOTATION + question] = value.get("value")
    return list(answers.values())


def _prodigy(record: Record, known: CategoryNames | None) -> Record:
    def name(option: Any) -> Any:
        """`accept` holds ids. An option's text names the category, unless only its id is known."""
        text = next((each.get("text") for each in _objects(record.get("options")) if each.get("id") == option), None)
        only_id = isinstance(option, str) and known and known.is_known(option) and not known.is_known(str(text))
        return option if text is None or only_id else text

    answer = {LABELER: record.get("_annotator_id") or record.get("_session_id")}
    if record["answer"] != "accept":
        return answer | {STATUS: SKIPPED if record["answer"] == "ignore" else ""}
    accepted = [name(option) for option in as_list(record.get("accept", record.get("label")))]
    return answer | {ANNOTATION + CATEGORIES: accepted or [NONE_MARKER] * ("accept" in record)}


def _objects(value: Any) -> list[Record]:
    return [item for item in as_list(value) if isinstance(item, dict)]
