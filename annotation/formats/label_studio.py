"""Label Studio's JSON and JSON-MIN. Offsets count code points."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from annotation.formats.foreign import Answer, ForeignLink, ForeignSpan, Tally
from annotation.formats.foreign_offsets import quotes
from annotation.formats.json_documents import HOME_KEY, Row, Rows, home_of
from annotation.formats.json_fields import Fields
from annotation.formats.json_rows import identity, json_rows, offset, tool_of, where
from annotation.formats.offsets import CODE_POINTS
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.formats.stretches import LINK_NAME, Stretch, linked_stretches

LABELLING_CONFIG = f"""<View>
  <Labels name="label" toName="text">
    <Label value="term" background="#1f6fb2" hotkey="t"/>
    <Label value="definition" background="#b8730a" hotkey="d"/>
  </Labels>
  <Relations>
    <Relation value="{LINK_NAME}"/>
  </Relations>
  <Text name="text" value="$text"/>
</View>
"""

_MINIMAL_KEYS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_ADDRESS = re.compile(r"(?:[a-z0-9-]+://|/data/)\S+")
_NOT_PLAIN = "spans in HTML or in dialogues are not read; only those on a <Text> count characters"


def read(source: Source) -> Iterator[Record]:
    rows = Rows(source, CODE_POINTS)
    minimal: dict[tuple[str, str], Row] = {}
    for task in json_rows(source):
        if isinstance(task.data.get("data"), dict):
            answers = list(_answers(task, rows.tally))
            data = replace(task.child("data"), path=task.path)
            rows.add(data, _text_key(data, answers, ()), ()).text.answers = answers
            continue
        # JSON-MIN has a row for each annotation, with the task's id.
        controls = [key for key, value in task.data.items() if _lists_spans(value)]
        spans = [span for key in controls for value in task.children(key) for span in _spans(value, None)]
        answers = [Answer(spans, None, "answer", _author(task, "annotator"))]
        key = _text_key(task, answers, _MINIMAL_KEYS)
        task_id = identity(task, "id") or f"row {len(minimal)}", task.verbatim(key)
        if task_id not in minimal:
            minimal[task_id] = rows.add(task, key, [*_MINIMAL_KEYS, *controls])
        if spans or task.data.get("annotation_id"):
            minimal[task_id].text.answers += answers
    return rows.records()


def _lists_spans(value: object) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and "start" in first and any(key.endswith("labels") for key in first)


def _objects(task: Fields, key: str) -> list[Fields]:
    """Some exports have bare ids in place of predictions and drafts."""
    return [] if all(type(item) is int for item in task.items(key)) else task.children(key)


def _answers(task: Fields, tally: Tally) -> Iterator[Answer]:
    for annotation in [*_objects(task, "annotations"), *_objects(task, "completions")]:
        if annotation.flag("was_cancelled") or annotation.flag("skipped"):
            tally.add("left out an annotation that its annotator skipped", task.line)
            continue
        answer = _answer(annotation, tally)
        answer.author = _author(annotation, "completed_by")
        answer.origin = "curated" if annotation.flag("ground_truth") else "answer"
        yield answer
    for prediction in _objects(task, "predictions"):
        answer = _answer(prediction, tally)
        answer.origin, answer.author = "model", prediction.name("model_version", 1_000)[:200]
        answer.confidence = prediction.number("score") if "score" in prediction else None
        yield answer
    if task.items("predictions") and not _objects(task, "predictions"):
        tally.add("skipped predictions of which the export has only the ids; a snapshot has them", task.line)
    if task.items("drafts"):
        tally.add("skipped a draft that was never submitted", task.line)


def _author(fields: Fields, key: str) -> str:
    if isinstance(fields.data.get(key), dict):
        fields = fields.child(key)
        key = "email" if fields.data.get("email") else "id"
    name = identity(fields, key)
    return f"Label Studio user {name}" if name.isdecimal() else name


def _answer(annotation: Fields, tally: Tally) -> Answer:
    spans, links = [], []
    for result in annotation.children("result"):
        kind = result.text("type").lower()
        if kind == "labels":
            spans += _spans(replace(result.child("value"), path=result.path), identity(result, "id") or None)
        elif kind == "relation":
            links.append(ForeignLink(identity(result, "from_id"), identity(result, "to_id"), where(result)))
        elif kind in ("hypertextlabels", "paragraphlabels"):
            raise result.error(_NOT_PLAIN)
        else:
            tally.add(f"skipped a result of the type {kind[:40]!r}", result.line)
    return Answer(spans, links)


def _spans(value: Fields, key: str | None) -> list[ForeignSpan]:
    if "startOffset" in value and isinstance(value.data.get("start"), str):
        raise value.error(_NOT_PLAIN)
    ranges = ((offset(value, value.data.get("start")), offset(value, value.data.get("end"))),)
    quote = value.verbatim("text") if "text" in value else None
    if not value.texts("labels"):
        value.note("skipped a span that has no label")
    return [ForeignSpan(ranges, label, where(value), key, quote) for label in value.texts("labels")]


def _text_key(data: Fields, answers: list[Answer], skipped: tuple[str, ...]) -> str:
    """Only the project's configuration says which value was labelled, so go by what the spans quote."""
    texts = {key: value for key, value in data.data.items() if isinstance(value, str) and key not in skipped}
    if not texts:
        raise data.error("the task has no text")
    spans = [span for answer in answers for span in answer.spans][:20]

    def merit(key: str) -> tuple[int, bool, int]:
        text = texts[key]
        quoted = sum(bool(span.quote and quotes(span.quote, text[slice(*span.ranges[0])])) for span in spans)
        return quoted, key == "text", len(text)

    key = max(texts, key=merit)
    if spans and not merit(key)[0] and _ADDRESS.fullmatch(texts[key]):
        raise data.error("the task holds its text's address, not the text; put the text in its place")
    return key


def write(records: Iterable[Record]) -> Iterator[dict[str, Any]]:
    """Tasks for a project with `LABELLING_CONFIG`. A model's labels are predictions."""
    for number, record in enumerate(records):
        for stretch in linked_stretches(record):
            home = home_of(stretch, record.document, number)
            task: dict[str, Any] = {"data": {"text": stretch.text, HOME_KEY: home}}
            if (labelling := stretch.labelling) and labelling.origin == "model":
                score = {} if labelling.confidence is None else {"score": labelling.confidence}
                task["predictions"] = [
                    {"model_version": labelling.author, "result": _results(stretch)} | score
                ]
            elif labelling:
                task["annotations"] = [{"result": _results(stretch)}]
            yield task


def _results(stretch: Stretch) -> list[dict[str, Any]]:
    results: list[dict[str, Any]] = []
    for number, span in enumerate(stretch.spans):
        value = {
            "start": span.start,
            "end": span.end,
            "text": span.text_in(stretch.text),
            "labels": [span.label],
        }
        results.append(
            {"id": f"s{number}", "type": "labels", "from_name": "label", "to_name": "text", "value": value}
        )
    return results + [
        {
            "type": "relation",
            "from_id": f"s{t}",
            "to_id": f"s{d}",
            "direction": "right",
            "labels": [LINK_NAME],
        }
        for t, d in stretch.links
    ]


FORMAT = Format("label-studio", "Label Studio", read, recognises=lambda head: tool_of(head) == "label-studio")
