"""DefReview's own format, one sentence a line; docs/formats.md lists the keys."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from annotation.formats.decoding import NUL_NOTE
from annotation.formats.json_fields import Fields
from annotation.formats.json_rows import streamed_rows
from annotation.formats.jsonl_labels import read_labellings
from annotation.formats.jsonl_lines import Line, Lines
from annotation.formats.jsonl_meanings import read_formulae, with_identifiers
from annotation.formats.jsonl_writing import write_record
from annotation.formats.label_mapping import resolve_labels
from annotation.formats.naming import MAX_TITLE_LENGTH, title_and_suffix
from annotation.formats.problems import Note
from annotation.formats.records import Labelling, Record
from annotation.formats.sources import Format, Source
from annotation.text.documents import Document

__all__ = ["FORMAT", "read", "write_record"]

# A document is held in memory whole, so a dump of unrelated lines becomes several.
COLLECTION_LINES = 25_000

_KEYS_WITH_OFFSETS = ("tokens", "spans", "marks")
_KEYS_THAT_TIE = ("document", "document_start", "far_links", "identifiers")
_KEYS = frozenset(
    {"id", "document", "document_start", "text", "paragraph", "section", "excluded", "metadata", "formulae"}
    | {"origin", "author", "confidence", "links", "far_links", "identifiers", *_KEYS_WITH_OFFSETS}
)


@dataclass(slots=True)
class _Rows:
    """Where one document's rows lie in the spool: runs of neighbours, each as its offset and its count."""

    runs: list[list[int]] = field(default_factory=list)
    # A collection whose lines stand alone can be cut anywhere.
    can_be_cut: bool = True

    def read(self, spool: IO[bytes], source: Source) -> Iterator[Fields]:
        for offset, count in self.runs:
            spool.seek(offset)
            for _ in range(count):
                number, path, row = spool.readline().decode().split(" ", 2)
                fields = Fields.parse(row, source.name, int(number), source.notify)
                yield replace(fields, path=path) if path else fields


def recognises(head: str) -> bool:
    return bool(re.match(r'\s*\{\s*"', head))


def read(source: Source) -> Iterator[Record]:
    """A document's lines may lie anywhere in the file, so they wait on disk for their turn."""
    with TemporaryFile() as spool:
        documents, label_lines = _survey(source, spool)
        labels = resolve_labels(label_lines, source)
        for document in documents:
            for title, rows in _parts(document, spool, source):
                lines = Lines()
                for fields in rows:
                    lines.add(fields, labels)
                record = _record(lines, title)
                if record.document.sentences:
                    yield record


def _parts(document: _Rows, spool: IO[bytes], source: Source) -> Iterator[tuple[str, Iterator[Fields]]]:
    """The rows, with the title that they get if they name none."""
    title, rows = title_and_suffix(source.name)[0], document.read(spool, source)
    parts = math.ceil(sum(count for _, count in document.runs) / COLLECTION_LINES)
    if parts == 1 or not document.can_be_cut:
        yield title, rows
        return
    message = (
        f"the lines name no document, so they form {parts} collections of up to {COLLECTION_LINES:,} each"
    )
    source.notify(Note(source.name, None, message))
    for part in range(1, parts + 1):
        yield f"{title} ({part} of {parts})", islice(rows, COLLECTION_LINES)


def _survey(source: Source, spool: IO[bytes]) -> tuple[list[_Rows], dict[str, int | None]]:
    """Each document's rows, and the first line of each label."""
    last_nul = None

    def watch(note: Note) -> None:
        nonlocal last_nul
        if note.message == NUL_NOTE:
            last_nul = note.line
        source.notify(note)

    documents: list[_Rows] = []
    latest: dict[str | None, _Rows] = {}
    previous = None
    label_lines: dict[str, int | None] = {}
    seen_keys = set(_KEYS)
    for fields, row in streamed_rows(replace(source, notify=watch)):
        number = fields.line
        if "text" not in fields:
            raise fields.error(f'"text" is missing or null; the keys are {list(fields.data)[:10]}')
        if number == last_nul and any(fields.items(key) for key in _KEYS_WITH_OFFSETS):
            raise fields.error("a raw NUL leaves the offsets in doubt; remove it, or write it as \\u0000")
        for key in fields.data:
            if key not in seen_keys:
                seen_keys.add(key)
                fields.note(f"the key {key!r} is not part of the format, and is kept as metadata")
        for span in fields.children("spans"):
            label = span.verbatim("label")
            label_lines.setdefault(label, number)
            source.findings.labels[label] = source.findings.labels.get(label, 0) + 1
        title = str(fields.data["document"]).strip() if "document" in fields else None
        if title not in latest or "document_start" in fields:
            latest[title] = _Rows()
            documents.append(latest[title])
        if (rows := latest[title]) is not previous:
            rows.runs.append([spool.tell(), 0])
        rows.runs[-1][1] += 1
        rows.can_be_cut = rows.can_be_cut and not any(key in fields for key in _KEYS_THAT_TIE)
        previous = rows
        spool.write(f"{number} {fields.path} {row}\n".encode())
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


FORMAT = Format("jsonl", "JSON Lines", read, recognises=recognises)
