"""Walks a tree of elements and writes its prose as passages. Each format says what its elements are."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from annotation.formats.manuscript import BIBLIOGRAPHY
from annotation.formats.naming import MAX_TITLE_LENGTH, title_and_suffix
from annotation.formats.problems import InputError, Note
from annotation.formats.records import Record
from annotation.formats.sources import Source
from annotation.formats.xml_trees import Element, line_of
from annotation.text.composing import Kind, Passage, compose
from annotation.text.documents import Mark, MarkKind
from annotation.text.splitting import SentenceTooLongError

# What stands in a sentence for a formula that the file holds only as a picture.
UNREADABLE_FORMULA = r"\text{[formula]}"

END_MATTER = re.compile(
    rf"{BIBLIOGRAPHY.pattern}|notes and references|see also|external links?|further reading", re.IGNORECASE
)
EQUATION_NUMBER = r"\(\s*(?:[A-Z]\.?)?\d{1,3}(?:[.-]\d{1,3})*[a-z]?\s*\)"

Style = tuple[MarkKind, str]


class Walker(ABC):
    def __init__(self, source: Source) -> None:
        self.source = source
        self._passages = [Passage()]
        self._waiting: list[Passage] = []
        self._sections: list[str] = []
        self._styles: list[Style] = []
        self._lines: list[tuple[Passage, int | None]] = []
        self._line: int | None = None
        self._reports: dict[str, tuple[int | None, int]] = {}
        self._fid = 0
        self._asides = 0
        self._floats = 0
        self._in_line = False
        self._skipped_level: int | None = None

    @abstractmethod
    def visit(self, element: Element) -> None:
        """Write what the element stands for. Its tail is its parent's business."""

    def children(self, element: Element) -> None:
        self.write_text(element.text or "")
        for child in element:
            self.enter(child)
            self.write_text(child.tail or "")

    def enter(self, element: Element) -> None:
        self._line = self.line_in_file(element)
        self.visit(element)

    def write_text(self, text: str) -> None:
        """The text between elements, in which a format may look for formulae."""
        self.write(text)

    def write(self, text: str) -> None:
        if not text or self._is_silent:
            return
        passage = self._writable()
        start = passage.length
        passage.write(text)
        if passage.length > start:
            for style in dict.fromkeys(self._styles):
                _mark(passage, start, style)

    def formula(self, tex: str, *, display: bool = False) -> None:
        """Without TeX, a placeholder keeps the sentence whole."""
        if not tex.strip():
            self.report("formulae without TeX or MathML, such as pictures, read as [formula]")
            tex = UNREADABLE_FORMULA
        stands_alone = display and not self._is_silent
        if stands_alone:
            self.begin("display", opens_paragraph=False)
        self._writable().write_formula(self._fid, tex, display=display, aside=self._is_silent)
        self._fid += 1
        if stands_alone:
            self.begin(opens_paragraph=False)

    def begin(self, kind: Kind = "prose", *, opens_paragraph: bool = True) -> None:
        """End the passage. The first paragraph of a list item is the item."""
        if self._in_line or self._is_silent:
            self.write(" ")
            return
        last = self._passages[-1]
        if last.parts:
            self._passages.append(Passage(kind, opens_paragraph, self._section))
        else:
            last.kind = kind if kind != "prose" or last.kind == "display" else last.kind
            last.opens_paragraph |= opens_paragraph
            last.section = self._section

    @contextmanager
    def block(self, kind: Kind) -> Iterator[None]:
        self.begin(kind, opens_paragraph=kind == "prose")
        yield
        self.begin(opens_paragraph=kind == "prose")
        if kind == "item":
            self.end_item()

    def end_item(self) -> None:
        """What follows an empty list item is not that item."""
        if not self._passages[-1].parts:
            self._passages[-1].kind = "prose"

    @contextmanager
    def styled(self, *kinds: MarkKind, target: str = "") -> Iterator[None]:
        self._styles += [(kind, target) for kind in kinds]
        yield
        del self._styles[len(self._styles) - len(kinds) :]

    @contextmanager
    def apart(self) -> Iterator[None]:
        """Captions and footnotes wait for the end of their section, so that they break no sentence."""
        outer = self._passages, self._styles, self._in_line
        self._passages, self._styles, self._in_line = [Passage("item", section=self._section)], [], False
        self._floats += 1
        yield
        self._floats -= 1
        inner = self._passages
        self._passages, self._styles, self._in_line = outer
        if self._is_silent:
            self._keep_aside(inner)
        else:
            self._waiting += inner

    def aside(self, element: Element, what: str = "") -> None:
        """Keep only the formulae of an element. `what` names its kind for the report."""
        self._line = self.line_in_file(element)
        if what and not self._is_silent:
            self.report(f"{what} left out")
        self._asides += 1
        self.children(element)
        self._asides -= 1

    def line(self, element: Element | None) -> str:
        """An element's text on one line, as for a title. Its formulae get no token."""
        if element is None:
            return ""
        outer = self._passages, self._in_line, self._skipped_level
        self._passages, self._in_line, self._skipped_level = [Passage()], True, None
        self.children(element)
        inner = self._passages
        self._passages, self._in_line, self._skipped_level = outer
        self._keep_aside(inner)
        return inner[0].text.strip()

    def heading(self, element: Element, level: int) -> None:
        """A heading whose section runs to the next of its level. Back matter gives no sentences."""
        title = self.line(element)
        is_within_skipped = self._skipped_level is not None and level > self._skipped_level
        if not title or self._asides or self._floats or is_within_skipped:
            return
        self._skipped_level = None
        if END_MATTER.fullmatch(title):
            self.begin()
            self._skipped_level = level
            self.source.notify(Note(self.source.name, self.line_in_file(element), f"left out {title!r}"))
        else:
            self.section(title)

    def section(self, title: str) -> None:
        if not (self._is_silent or self._in_line or self._floats):
            self._passages += self._waiting
            self._waiting = []
            self._sections.append(title[:MAX_TITLE_LENGTH])
            self._passages.append(Passage(section=self._section))

    def report(self, what: str) -> None:
        """Count something skipped or adjusted; each kind gets one note, at its first line."""
        line, count = self._reports.get(what, (self._line, 0))
        self._reports[what] = line, count + 1

    def line_in_file(self, element: Element) -> int | None:
        return line_of(element)

    def record(self, title: str, metadata: Mapping[str, Any]) -> Record:
        for what, (line, count) in self._reports.items():
            self.source.notify(Note(self.source.name, line, f"{what}: {count}"))
        passages = [*self._passages, *self._waiting]
        for passage in passages:
            _display_if_alone(passage)
        title = title[:MAX_TITLE_LENGTH] or title_and_suffix(self.source.name)[0]
        try:
            return Record(compose(title, passages, tuple(self._sections), metadata).document)
        except SentenceTooLongError as error:
            line = next((line for passage, line in self._lines if error.beginning in passage.text), None)
            raise InputError(self.source.name, line, str(error)) from error

    @property
    def is_mid_sentence(self) -> bool:
        last = "".join(self._passages[-1].parts[-2:]).rstrip()
        return bool(last) and last[-1] not in ".?!:"

    @property
    def _section(self) -> int | None:
        return len(self._sections) - 1 if self._sections else None

    @property
    def _is_silent(self) -> bool:
        return self._asides > 0 or self._skipped_level is not None

    def _writable(self) -> Passage:
        """The open passage, whose first line is remembered for messages."""
        passage = self._passages[-1]
        if not passage.parts:
            if self._lines and self._lines[-1][0] is passage:
                self._lines.pop()
            self._lines.append((passage, self._line))
        return passage

    def _keep_aside(self, passages: list[Passage]) -> None:
        for passage in passages:
            for placed in passage.formulae:
                self._passages[-1].write_formula(placed.fid, placed.tex, display=placed.display, aside=True)


def _mark(passage: Passage, start: int, style: Style) -> None:
    """Editors cut one word into several runs, so a mark grows where it can."""
    for index in range(max(len(passage.marks) - 6, 0), len(passage.marks)):
        mark = passage.marks[index]
        if mark.end == start and (mark.kind, mark.target) == style:
            passage.marks.append(replace(passage.marks.pop(index), end=passage.length))
            return
    passage.marks.append(Mark(start, passage.length, *style))


def _display_if_alone(passage: Passage) -> None:
    """A formula with a paragraph to itself is displayed, whatever its markup says."""
    tokens = [placed for placed in passage.formulae if placed.end > placed.start]
    if passage.kind == "prose" and len(tokens) == 1 and tokens[0].start == 0:
        rest = re.fullmatch(rf" ?([.,;]?) ?(?:{EQUATION_NUMBER})? ?", passage.text[tokens[0].end :])
        if rest:
            passage.kind, tokens[0].display = "display", True
            passage.parts = [passage.text[: tokens[0].end] + rest[1]]
            passage.length = len(passage.parts[0])
            passage.marks = []
            for placed in passage.formulae:
                placed.start, placed.end = min(placed.start, passage.length), min(placed.end, passage.length)
