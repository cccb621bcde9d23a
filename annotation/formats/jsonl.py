"""DefReview's own format, one sentence a line; docs/formats.md lists the keys."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from annotation.formats.decoding import NUL_NOTE, decode
from annotation.formats.json_fields import Fields
from annotation.formats.jsonl_labels import read_labellings
from annotation.formats.jsonl_lines import Line, Lines
from annotation.formats.jsonl_meanings import read_formulae, with_identifiers
from annotation.formats.jsonl_writing import write_record
from annotation.formats.label_mapping import resolve_labels
from annotation.formats.naming import MAX_TITLE_LENGTH, title_and_suffix
from annotation.formats.problems import Note, Notify
from annotation.formats.records import Labelling, Record
from annotation.text.documents import Document

__all__ = ["read", "write_record"]

_KEYS_WITH_OFFSETS = ("tokens", "spans", "marks")
_KEYS = frozenset(
    {"id", "document", "document_start", "text", "paragraph", "section", "excluded", "metadata", "formulae"}
    | {"origin", "author", "confidence", "links", "far_links", "identifiers", *_KEYS_WITH_OFFSETS}
)


def read(
    data: bytes, source: str, notify: Notify, label_map: Mapping[str, str] | None = None
) -> Iterator[Record]:
    documents, label_lines = _survey(data, source, notify)
    labels = resolve_labels(label_lines, label_map or {}, source)
    for rows in documents:
        lines = Lines()
        for number, row in rows:
            lines.add(Fields.parse(row, source, number, notify), labels)
        record = _record(lines, title_and_suffix(source)[0])
        if record.document.sentences:
            yield record


def _survey(data: bytes, source: str, notify: Notify) -> tuple[list[list[tuple[int, str]]], dict[str, int]]:
    """Each document's numbered rows, and the first line of each label. Rows stay unparsed, to save memory."""
    had_nul = set()

    def watch(note: Note) -> None:
        if note.message == NUL_NOTE:
            had_nul.add(note.line)
        notify(note)

    documents: list[list[tuple[int, str]]] = []
    latest: dict[str | None, list[tuple[int, str]]] = {}
    label_lines: dict[str, int] = {}
    seen_keys = set(_KEYS)
    for number, row in enumerate(decode(data, source, watch).split("\n"), 1):
        # Files that were joined keep their byte order marks.
        if not (row := row.lstrip("\ufeff").strip()):
            continue
        fields = Fields.parse(row, source, number, notify)
        if "text" not in fields:
            raise fields.error(f'"text" is missing or null; the keys are {list(fields.data)[:10]}')
        if number in had_nul and any(fields.items(key) for key in _KEYS_WITH_OFFSETS):
            raise fields.error("a raw NUL leaves the offsets in doubt; remove it, or write it as \\u0000")
        for key in fields.data:
            if key not in seen_keys:
                seen_keys.add(key)
                fields.note(f"the key {key!r} is not part of the format, and is kept as metadata")
        for span in fields.children("spans"):
            label_lines.setdefault(span.verbatim("label"), number)
        title = str(fields.data["document"]).strip() if "document" in fields else None
        if title not in latest or "document_start" in fields:
            latest[title] = []
            documents.append(latest[title])
        latest[title].append((number, row))
    return documents, label_lines


def _record(lines: Lines, file_title: str) -> Record:
    first = lines.all[0].fields
    header = first.child("document_start")
    sections = list(header.texts("sections"))
    section_numbers = {title: number for number, title in enumerate(sections)}
    labellings: dict[int, Labelling] = {}
    paragraph = -1
    for line in lines.all:
        fields = line.fields
        if not line.sentences:
            fields.note("skipped, because the text is empty")
            continue
        paragraph = fields.count("paragraph", paragraph + 1)
        section = _section(line, sections, section_numbers)
        others = fields.cleaned({key: value for key, value in fields.data.items() if key not in _KEYS})
        metadata = others | fields.mapping("metadata")
        line.sentences = [
            replace(
                s, paragraph=paragraph, section=section, excluded=fields.flag("excluded"), metadata=metadata
            )
            for s in line.sentences
        ]
        labellings |= read_labellings(line, lines)
    document = Document(
        first.name("document", MAX_TITLE_LENGTH).strip() or file_title,
        tuple(sentence for line in lines.all for sentence in line.sentences),
        read_formulae(lines),
        tuple(sections),
        header.flag("collection", default="document" not in first),
        header.mapping("metadata"),
    )
    return with_identifiers(Record(document, labellings), lines)


def _section(line: Line, sections: list[str], numbers: dict[str, int]) -> int | None:
    """The index of a line's section. A new title is added to `sections`."""
    fields = line.fields
    if "section" not in fields:
        return None
    if isinstance(fields.data["section"], str):
        title = fields.text("section")
        if title not in numbers:
            numbers[title] = len(sections)
            sections.append(title)
        return numbers[title]
    if fields.count("section") >= len(sections):
        raise fields.error('"section" must be a title, or an index into the "sections" of "document_start"')
    return fields.count("section")
