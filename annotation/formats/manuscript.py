"""Collects a paper's running text, with its notes and captions kept out of the sentences they interrupt."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any, Literal

from annotation.formats.naming import MAX_TITLE_LENGTH, title_and_suffix
from annotation.formats.problems import InputError, Note
from annotation.formats.records import Record
from annotation.formats.sources import Source
from annotation.text.composing import Kind, Passage, compose
from annotation.text.documents import MarkKind
from annotation.text.splitting import SentenceTooLongError
from annotation.text.tokenising import ABBREVIATIONS

Style = MarkKind | Literal["code"]

CITATION = "[citation]"
REFERENCE = "[ref]"
CODE = "[code]"
BIBLIOGRAPHY = re.compile(
    r"(?:[\dIVX]+\.?\s+)?(?:references?(?: cited| and notes)?|bibliography|(?:literature|works) cited):?",
    re.IGNORECASE,
)

_CARRIES_ON = re.compile(r"[a-z,.;:)]|Where\b")
_LAST_WORD = re.compile(r"(\w{2,}|[])$])[.?!] $")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+ ?")
_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d(?!\d)")


class Manuscript:
    """`styles` hold for what is written next; `place` is the file and line that a reader has reached.

    `left_out` counts what is no prose, by the words for it in the report.
    """

    def __init__(self, source: Source) -> None:
        self.source = source
        self.left_out: Counter[str] = Counter()
        self.styles: frozenset[Style] = frozenset()
        self.place: tuple[str, int | None] = (source.name, None)
        self._sections: list[str] = []
        self._section: int | None = None
        self._passages = [Passage()]
        self._notes: dict[int, list[Passage]] = {}
        self._note_depth = 0
        self._anchor = 0
        self._places: list[tuple[Passage, tuple[str, int | None]]] = []
        self._open_marks: dict[Style, tuple[Passage, int]] = {}
        self._fids = count()
        self._interrupted: Passage | None = None
        self._labelled: Passage | None = None

    @property
    def lines(self) -> list[str]:
        return [text for passage in self._passages if (text := passage.text.strip())]

    @property
    def in_note(self) -> bool:
        return self._note_depth > 0

    @property
    def after_label(self) -> bool:
        return self._labelled is self._passages[-1]

    def start(self, kind: Kind = "prose", *, opens_paragraph: bool = True) -> None:
        last = self._passages[-1]
        if last.kind == "item" and not last.parts and kind == "prose" and last.section == self._section:
            return
        if kind != "prose" or last.parts or last.section != self._section:
            self._interrupted = None
        self._passages.append(Passage(kind, opens_paragraph, self._section))

    def start_section(self, title: str) -> None:
        self._section = len(self._sections)
        self._sections.append(" ".join(title.split())[:MAX_TITLE_LENGTH])
        self.start()

    def end_section(self) -> None:
        self._section = None
        self.start()

    def write(self, text: str) -> None:
        if text.strip():
            self._prepare(text.lstrip())
        passage = self._passages[-1]
        start = passage.length
        passage.write(text)
        self._mark(passage, start)

    def write_formula(self, tex: str, *, display: bool = False, aside: bool = False) -> None:
        if not tex.strip():
            return
        if aside:
            self._passages[-1].write_formula(next(self._fids), tex, display=display, aside=True)
            return
        if display:
            self.start("display", opens_paragraph=False)
        self._prepare("$")
        passage = self._passages[-1]
        start = passage.length
        passage.write_formula(next(self._fids), tex, display=display)
        if display:
            self.start(opens_paragraph=False)
        else:
            self._mark(passage, start)

    def skip_code(self) -> None:
        """A listing ends the passage, unless the sentence runs on after it."""
        self.left_out["code listings"] += 1
        before = self._interrupted or next((p for p in self._passages[:-4:-1] if p.parts), None)
        self.start(opens_paragraph=False)
        self._interrupted = before

    def end_label(self) -> None:
        """After an item's label, which a colon will part from a sentence of its own."""
        self._labelled = self._passages[-1]

    @contextmanager
    def note(self) -> Iterator[None]:
        """What is written meanwhile goes after the present paragraph."""
        if not self._note_depth:
            self._anchor = len(self._passages) - 1
        notes = self._notes.setdefault(self._anchor, [])
        outer = self._passages, self.styles, self._interrupted
        self._passages, self.styles = [Passage()], frozenset()
        self._note_depth += 1
        self.start()
        try:
            yield
        finally:
            notes += [note for note in self._passages if not _ADDRESS.fullmatch(note.text)]
            self._note_depth -= 1
            self._passages, self.styles, self._interrupted = outer

    def record(self, title: str, metadata: Mapping[str, Any]) -> Record:
        title = " ".join(title.split())[:MAX_TITLE_LENGTH] or title_and_suffix(self.source.name)[0]
        if self.left_out:
            counts = ", ".join(f"{kind} ({number})" for kind, number in sorted(self.left_out.items()))
            self.source.notify(Note(self.source.name, None, f"not read as sentences: {counts}"))
        known = {key: value for key, value in metadata.items() if value}
        try:
            return Record(compose(title, list(self._in_order()), tuple(self._sections), known).document)
        except SentenceTooLongError as error:
            found = (place for passage, place in self._places if error.beginning in passage.text)
            raise InputError(*next(found, (self.source.name, None)), str(error)) from error

    def _prepare(self, text: str) -> None:
        passage = self._passages[-1]
        if self._interrupted and not passage.parts and "code" not in self.styles and _CARRIES_ON.match(text):
            if not self._interrupted.text.rstrip().endswith("."):
                self._passages.append(Passage("display", False, passage.section))
                self._passages[-1].write(CODE)
                self._passages.append(passage := Passage("prose", False, passage.section))
        elif self._labelled is passage and passage.parts:
            label = passage.text.rstrip()
            if text[0].isupper() and (label[-1].isalnum() or label[-1] in "$)"):
                passage.parts[:], passage.length = [label, ":"], len(label) + 1
            passage.write("" if text[0] in ",.;:" else " ")
        elif "code" in self.styles and text[0].islower():
            # The splitter takes a small letter for the middle of a sentence, but a program's name keeps it.
            last = _LAST_WORD.search("".join(passage.parts[-3:])[-30:])
            if last and last[1].lower() not in ABBREVIATIONS:
                self._passages.append(passage := Passage("item", False, passage.section))
        self._interrupted = self._labelled = None
        if not passage.parts:
            self._places.append((passage, self.place))

    def _mark(self, passage: Passage, start: int) -> None:
        for style in self.styles:
            if style == "code" or passage.length == start:
                continue
            marked, index = self._open_marks.get(style, (None, 0))
            if marked is passage and passage.marks[index].end == start:
                passage.marks[index] = replace(passage.marks[index], end=passage.length)
            else:
                self._open_marks[style] = passage, len(passage.marks)
                passage.mark(start, style)

    def _in_order(self) -> Iterator[Passage]:
        waiting: list[Passage] = []
        opens, section = False, None
        for index, passage in enumerate(self._passages):
            opens |= passage.opens_paragraph
            if passage.parts:
                is_new = opens and passage.kind == "prose" and not _CARRIES_ON.match(passage.parts[0])
                if is_new or passage.section != section:
                    yield from waiting
                    passage.opens_paragraph |= bool(waiting)
                    waiting = []
                opens, section = False, passage.section
            yield passage
            waiting += self._notes.get(index, ())
        yield from waiting


def year_in(text: str) -> int | None:
    found = _YEAR.search(text)
    return int(found[0]) if found else None


def listed(texts: Iterable[str], separator: str) -> list[str]:
    """The distinct entries of lists that were written as text, such as authors or keywords."""
    entries = (entry.strip(" .,;") for text in texts for entry in re.split(separator, text))
    return list(dict.fromkeys(entry for entry in entries if any(letter.isalnum() for letter in entry)))
