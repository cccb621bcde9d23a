"""Turns the rows of a table into documents, with the terms and definitions that its columns name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any
from unicodedata import normalize

from annotation.formats.bibliographic import listed, metadata
from annotation.formats.manuscript import year_in
from annotation.formats.naming import MAX_TITLE_LENGTH
from annotation.formats.problems import InputError, Note
from annotation.formats.records import Labelling, Record
from annotation.formats.sources import Source
from annotation.formats.table_columns import Table
from annotation.formats.tex_in_text import pieces
from annotation.text.composing import Composition, Passage, compose
from annotation.text.documents import Range
from annotation.text.labels import Label, Labels, Link, Span
from annotation.text.rows import nearest
from annotation.text.splitting import SentenceTooLongError

ROWS_PER_COLLECTION = 1_000

_LABELS: tuple[Label, ...] = ("term", "definition")
_BIBLIOGRAPHIC = ("year", "venue", "categories", "authors")


@dataclass(frozen=True, slots=True)
class _Entry:
    """A row's filled cells: by their part, and the others by their column's name."""

    line: int
    parts: dict[str, str]
    others: dict[str, str]


class TableReader:
    """`place` is put before each message, to say which sheet it is about."""

    def __init__(self, source: Source, title: str, place: str = "") -> None:
        self._source = source
        self._title = title
        self._place = place

    def note(self, line: int | None, message: str) -> None:
        self._source.notify(Note(self._source.name, line, self._place + message))

    def error(self, line: int | None, cause: str) -> InputError:
        return InputError(self._source.name, line, self._place + cause)

    def records(self, table: Table, chosen: Mapping[str, str]) -> Iterator[Record]:
        documents: defaultdict[str, list[_Entry]] = defaultdict(list)
        for entry in self._entries(table, chosen):
            name = entry.parts.get("document") or entry.parts.get("title", "")
            documents[normalize("NFC", " ".join(name.split()))].append(entry)
        loose = documents.pop("", [])
        if loose and documents:
            self.note(loose[0].line, f"rows that name no document, read as a collection: {len(loose)}")
        for name, entries in documents.items():
            title = next((entry.parts["title"] for entry in entries if "title" in entry.parts), name)
            yield self._record(title, entries, collection=False)
        for number, start in enumerate(range(0, len(loose), ROWS_PER_COLLECTION), 1):
            title = self._title if len(loose) <= ROWS_PER_COLLECTION else f"{self._title}, part {number}"
            yield self._record(title, loose[start : start + ROWS_PER_COLLECTION], collection=True)

    def _entries(self, table: Table, chosen: Mapping[str, str]) -> Iterator[_Entry]:
        for line, cells in table.rows:
            filled = {name: cell for name, cell in zip(table.columns, cells, strict=False) if cell}
            parts = {part: filled[name] for part, name in chosen.items() if name in filled}
            if table.header and cells == table.header[1]:
                self.note(line, "skipped a row that repeats the header")
            elif not any(map(str.isalnum, _passage(parts.get("text", ""), count()).text)):
                self.note(line, f"skipped a row with no words under {chosen['text']!r}")
            else:
                if "year" in parts and not year_in(parts["year"]):
                    self.note(line, f"found no year of four digits in {parts.pop('year')[:40]!r}")
                others = {name: cell for name, cell in filled.items() if name not in chosen.values()}
                yield _Entry(line, parts, others)

    def _record(self, title: str, entries: list[_Entry], *, collection: bool) -> Record:
        sections: dict[str, int] = {}
        passages: list[Passage] = []
        written: list[_Entry] = []
        fids = count()
        for entry in entries:
            # A sentence with two pairs takes two rows.
            if not (written and _is_labelled(entry) and _same_text(entry, written[-1])):
                passages.append(_passage(entry.parts["text"], fids))
                written.append(entry)
                if "section" in entry.parts:
                    passages[-1].section = sections.setdefault(entry.parts["section"], len(sections))
            self._anchor(entry, passages[-1])
        shared = {} if collection else self._shared_metadata(entries)
        try:
            composition = compose(
                " ".join(title.split())[:MAX_TITLE_LENGTH], passages, tuple(sections), shared
            )
        except SentenceTooLongError as error:
            lines = (e.line for e, p in zip(written, passages, strict=True) if error.beginning in p.text)
            raise self.error(next(lines, None), str(error)) from error
        own = [entry.others | (_metadata(entry.parts) if collection else {}) for entry in written]
        sentences = tuple(replace(s, metadata=own[s.paragraph]) for s in composition.document.sentences)
        document = replace(composition.document, sentences=sentences, collection=collection)
        return Record(document, self._labellings(composition, entries))

    def _shared_metadata(self, entries: Sequence[_Entry]) -> dict[str, Any]:
        shared: dict[str, str] = {}
        for part in _BIBLIOGRAPHIC:
            for entry in entries:
                if part in entry.parts and shared.setdefault(part, entry.parts[part]) != entry.parts[part]:
                    self.note(entry.line, f"the rows of a document differ in {part}; kept {shared[part]!r}")
                    break
        return _metadata(shared)

    def _anchor(self, entry: _Entry, passage: Passage) -> None:
        """Find the definition, and then the term that stands nearest to it."""
        found: list[Range] = []
        for label in reversed(_LABELS):
            if label not in entry.parts:
                continue
            places = _occurrences(entry.parts[label], passage)
            if found:
                places = [p for p in places if p[1] <= found[0][0] or p[0] >= found[0][1]] or places
            quoted = f"the {label} {entry.parts[label][:60]!r}"
            if not places:
                self.note(entry.line, f"{quoted} is not in the row's text, so it is not labelled")
                continue
            if len(places) > 1:
                which = "one nearest to the definition" if found else "first"
                self.note(
                    entry.line, f"{quoted} stands {len(places)} times in the text; labelled the {which}"
                )
            found.append(nearest(found[0], places) if found else places[0])
            passage.anchors[entry.line, label] = found[-1]
        if len(found) == 2:
            passage.anchors[entry.line] = min(found)[0], max(end for _, end in found)

    def _labellings(self, composition: Composition, entries: Sequence[_Entry]) -> dict[int, Labelling]:
        spans: defaultdict[int, list[Span]] = defaultdict(list)
        links: defaultdict[int, list[Link]] = defaultdict(list)
        counts = self._source.findings.labels
        for entry in entries:
            for label in _LABELS:
                if place := composition.places.get((entry.line, label)):
                    spans[place.sentence].append(Span(place.start, place.end, label))
                    counts[label] = counts.get(label, 0) + 1
            if pair := composition.places.get(entry.line):
                links[pair.sentence].append(
                    Link(len(spans[pair.sentence]) - 2, len(spans[pair.sentence]) - 1)
                )
        return {n: Labelling(Labels(tuple(spans[n]), tuple(links[n])).normalised()) for n in sorted(spans)}


def _passage(text: str, fids: Iterator[int]) -> Passage:
    # An item never runs on from the row before.
    passage = Passage("item")
    for piece, kind in pieces(text):
        if kind == "text":
            passage.write(piece)
        else:
            passage.write_formula(next(fids), piece, display=kind == "display")
    return passage


def _occurrences(phrase: str, passage: Passage) -> list[Range]:
    """As whole words and whole formulae; in another letter case only where it is not found as it is."""
    phrase, text = _passage(phrase, count()).text.strip(), passage.text
    if not any(map(str.isalnum, phrase)):
        return []
    inside = {offset for formula in passage.formulae for offset in range(formula.start + 1, formula.end)}
    spellings = "|".join(map(re.escape, (phrase, normalize("NFC", phrase), normalize("NFD", phrase))))
    for flags in (re.NOFLAG, re.IGNORECASE):
        found = re.finditer(rf"(?<!\w)(?:{spellings})(?!\w)", text, flags)
        if places := [match.span() for match in found if inside.isdisjoint(match.span())]:
            return places
    return []


def _is_labelled(entry: _Entry) -> bool:
    return any(label in entry.parts for label in _LABELS)


def _same_text(entry: _Entry, other: _Entry) -> bool:
    return _is_labelled(other) and all(entry.parts.get(p) == other.parts.get(p) for p in ("text", "section"))


def _metadata(parts: Mapping[str, str]) -> dict[str, Any]:
    return metadata(
        date=parts.get("year", ""),
        venue=parts.get("venue", ""),
        categories=listed(parts.get("categories", "")),
        authors=re.split(r";| and ", parts.get("authors", "")),
    )
