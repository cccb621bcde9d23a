"""doccano's JSON Lines, of any version. Its offsets count UTF-16 units."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from annotation.formats.foreign import Answer, ForeignLink, ForeignSpan
from annotation.formats.json_documents import HOME_KEY, Rows, home_of
from annotation.formats.json_fields import Fields
from annotation.formats.json_rows import identity, json_rows, offset, tool_of, where
from annotation.formats.naming import title_and_suffix
from annotation.formats.offsets import UTF16, Ruler
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.formats.stretches import LINK_NAME, linked_stretches

_SPAN_KEYS = ("entities", "label", "labels", "annotations")
_OWN_KEYS = (*_SPAN_KEYS, "relations", "Comments", "annotation_approver")


def read(source: Source) -> Iterator[Record]:
    rows = Rows(source, UTF16)
    for fields in json_rows(source):
        row = rows.add(fields, "data" if "data" in fields and "text" not in fields else "text", _OWN_KEYS)
        answers = _answers(fields, _member(source, fields))
        # An empty list may mean that nobody opened the text, unless it comes from our own export.
        row.text.answers = answers or [Answer(links=[], origin="answer")] * row.labelled
        if not answers and HOME_KEY not in fields and any(key in fields for key in _SPAN_KEYS):
            rows.tally.add(
                "a text without spans may never have been opened, so it is not labelled", fields.line
            )
        if fields.data.get("Comments"):
            rows.tally.add("skipped a text's comments", fields.line)
    return rows.records()


def _member(source: Source, fields: Fields) -> str:
    """doccano's download names each file after the member who labelled it."""
    name = title_and_suffix(source.name)[0]
    return name[:200] if "Comments" in fields and name not in ("all", "unknown") else ""


def _answers(fields: Fields, member: str) -> list[Answer]:
    key = next((key for key in _SPAN_KEYS if fields.data.get(key)), "label")
    links = None
    if "relations" in fields:
        links = [
            ForeignLink(identity(relation, "from_id"), identity(relation, "to_id"), where(relation))
            for relation in fields.children("relations")
        ]
    answers: dict[str, Answer] = {}
    for number, item in enumerate(fields.items(key) if key in fields and fields.data[key] != "" else ()):
        if isinstance(item, list) and len(item) == 3:
            item = dict(zip(("start_offset", "end_offset", "label"), item, strict=True))
        if not isinstance(item, dict):
            raise fields.error(f'"{key}" must list spans, such as [2, 6, "term"]; text classes are not read')
        span = Fields(
            item, fields.source, fields.line, fields.notify, f"{fields.path}.{key}[{number}]".lstrip(".")
        )
        author = f"doccano user {user}" if (user := identity(span, "user")) else member
        # Scripts often write doccano's rows with spaCy's keys.
        start, end = (offset(span, item.get(f"{edge}_offset", item.get(edge))) for edge in ("start", "end"))
        label = identity(span, "label") or span.text("label")
        answer = answers.setdefault(author, Answer([], links, "answer", author))
        answer.spans.append(ForeignSpan(((start, end),), label, where(span), identity(span, "id") or None))
    return list(answers.values())


def write(records: Iterable[Record]) -> Iterator[dict[str, Any]]:
    """For a project with relations."""
    span_ids, link_ids = count(1), count(1)
    for number, record in enumerate(records):
        for stretch in linked_stretches(record):
            ruler = Ruler(stretch.text, UTF16)
            entities = [
                {
                    "id": next(span_ids),
                    "label": span.label,
                    "start_offset": ruler.from_code_points(span.start),
                    "end_offset": ruler.from_code_points(span.end),
                }
                for span in stretch.spans
            ]
            relations = [
                {
                    "id": next(link_ids),
                    "from_id": entities[t]["id"],
                    "to_id": entities[d]["id"],
                    "type": LINK_NAME,
                }
                for t, d in stretch.links
            ]
            home = home_of(stretch, record.document, number)
            yield {"text": stretch.text, "entities": entities, "relations": relations, HOME_KEY: home}


FORMAT = Format("doccano", "doccano", read, recognises=lambda head: tool_of(head) == "doccano")
