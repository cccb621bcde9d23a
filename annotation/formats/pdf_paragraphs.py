"""Writes a PDF's blocks into a manuscript, joining what columns, pages and floats have parted."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from annotation.formats.manuscript import BIBLIOGRAPHY, Manuscript, Style
from annotation.formats.pdf_blocks import (
    BULLET,
    CAPTION,
    EQUATION_NUMBER,
    NUMBERING,
    Block,
    Body,
    footnote_mark,
)
from annotation.formats.pdf_front import ABSTRACT, KEYWORDS
from annotation.formats.pdf_glyphs import Glyph
from annotation.formats.pdf_hyphens import Hyphens
from annotation.formats.pdf_lines import Line, text_of
from annotation.formats.pdf_math import find_formulae, tex_of
from annotation.text.composing import Kind

FORMULA = "[formula]"

_ENDED = re.compile(r"(?<!\bal)(?<!e\.g)(?<!i\.e)[.?!:][\"'’”)]*$")
_STATEMENT = re.compile(
    r"(?:(?:Definition|Theorem|Lemma|Proposition|Corollary|Remark|Example|Assumption) [A-Z]?[\d.]*\d"
    r"(?: \([^()]*\))?|Proof)[.:]"
)
_OPEN_ADDRESS = re.compile(r"(?:https?:|www\.)\S*$")
_CLOSING = re.compile(r"[,;:)]|\.(?! ?[.\w])")
_BEFORE_POWER = re.compile(r"(?:\d|[\d /][a-z]{1,2}|\d ?[a-z]{3})$")
_NOTE_MARK = re.compile(r"[\d,–∗*†‡§¶-]+")


class ParagraphWriter:
    """`keywords` gathers the lines that list them."""

    def __init__(self, manuscript: Manuscript, body: Body, hyphens: Hyphens) -> None:
        self.keywords: list[str] = []
        self._page = manuscript
        self._body = body
        self._hyphens = hyphens
        self._lines: list[Line] = []
        self._notes: list[list[Line]] = []
        self._open_footnote: list[Line] = []
        self._after_display = self._in_bibliography = False

    def write(self, blocks: Sequence[Block]) -> None:
        for block in blocks:
            if block.role == "heading":
                self._flush()
                self._section(text_of(self._joined(block.lines)))
            elif block.role == "caption":
                self._notes.append(block.lines)
            elif self._in_bibliography:
                continue
            elif block.role == "footnote":
                self._footnotes(block.lines)
            elif block.role == "other":
                self._page.left_out["lines of tables and figures"] += len(block.lines)
            elif block.role == "text" and self._interrupts(block):
                self._notes.append(block.lines)
            elif block.role == "text":
                for line in block.lines:
                    if self._lines and self._opens_paragraph(line, block):
                        self._flush()
                    self._lines.append(line)
            else:
                self._flush()
                self._set_off(block)
        self._flush()

    def _interrupts(self, block: Block) -> bool:
        """Small print in the middle of a sentence, such as the notes of a table."""
        if not self._lines or _has_ended(last := self._lines[-1]):
            return False
        return last.slack < 1 and block.lines[0].size < last.size - 0.6 and block.text[0].isupper()

    def _section(self, heading: str) -> None:
        number = NUMBERING.match(heading) or re.match(r"[A-Z] (?=[A-Z])", heading)
        title = heading[number.end() if number else 0 :].rstrip(".:")
        self._in_bibliography = bool(BIBLIOGRAPHY.fullmatch(title))
        if self._in_bibliography:
            self._page.left_out["reference lists"] += 1
        else:
            self._page.start_section(title)

    def _footnotes(self, lines: list[Line]) -> None:
        for line in lines:
            if footnote_mark(line) or not self._open_footnote or not self._runs_over(line):
                self._open_footnote = []
                self._notes.append(self._open_footnote)
            self._open_footnote.append(line)

    def _runs_over(self, line: Line) -> bool:
        last = self._open_footnote[-1]
        is_waiting = any(note is self._open_footnote for note in self._notes[-10:])
        return is_waiting and ((last.page, last.lane) == (line.page, line.lane) or not _has_ended(last))

    def _set_off(self, block: Block) -> None:
        self._after_display = True
        if block.role == "code":
            self._page.skip_code()
            return
        rows = [_without_number(line) for line in block.lines]
        if block.role == "display":
            self._page.write_formula(" ".join(map(tex_of, rows)), display=True)
        else:
            self._page.left_out[f"displayed formulae on several levels, which stand as {FORMULA}"] += 1
            ending = max(rows, key=lambda row: row[-1].right)[-1].text
            self._page.start("display", opens_paragraph=False)
            self._page.write(FORMULA + (ending if ending in ".," else ""))
            self._page.start(opens_paragraph=False)

    def _opens_paragraph(self, line: Line, block: Block) -> bool:
        last = self._lines[-1]
        opens_block = line is block.lines[0]
        is_below = (line.page, line.lane) == (last.page, last.lane)
        bullet = BULLET.match(line.text)
        is_due = _has_ended(last) or last.text.endswith(";") or last.slack > 3 or (opens_block and is_below)
        if bullet and (is_due or not bullet["doubtful"]):
            return True
        first_word = len(line.text.partition(" ")[0])
        edge = last.margins[1] if opens_block else max(other.right for other in block.lines)
        stops_short = (edge - last.right) / last.size > 0.55 * first_word + 1
        if not _has_ended(last):
            is_apart = opens_block and (stops_short or abs(line.size - last.size) > 0.6)
            return is_apart and line.text.lstrip('“"')[:1].isupper() and not last.text.endswith((",", "-"))
        is_indented = line.indent > max(last.indent, 0) + 0.6 and not BULLET.match(last.text)
        is_titled = line.glyphs[0].font.bold and not last.glyphs[-1].font.bold
        if (
            line.text[0].islower()
            and not is_titled
            and not (opens_block and is_below and last.text[-1] != ":")
        ):
            return False
        return stops_short or is_indented or (opens_block and (is_below or is_titled))

    def _flush(self) -> None:
        if self._lines:
            self._paragraph(self._joined(self._lines))
        # A footnote that breaks off may go on in the next column.
        last = self._open_footnote[-1] if self._open_footnote else None
        unfinished = last and self._lines and not _has_ended(last) and self._lines[-1].page <= last.page
        waiting = [note for note in self._notes if unfinished and note is self._open_footnote]
        for lines in self._notes:
            if not (waiting and lines is waiting[0]):
                with self._page.note():
                    glyphs = self._joined(lines)
                    label = CAPTION.match(lines[0].text)
                    self._write(_after(glyphs, label[0]) if label else glyphs[footnote_mark(lines[0]) :])
        self._lines, self._notes = [], waiting

    def _paragraph(self, glyphs: list[Glyph]) -> None:
        text = text_of(glyphs)
        kind: Kind = "prose"
        if label := KEYWORDS.match(text):
            self.keywords.append(text[label.end() :])
            return
        if label := ABSTRACT.match(text):
            self._section("Abstract")
        elif (label := BULLET.match(text)) and not (glyphs[0].text.isdigit() and glyphs[0].font.bold):
            kind = "item"
        elif not (label := _STATEMENT.match(text)) and (heading := _run_in_heading(glyphs)):
            self._section(heading)
            glyphs = _after(glyphs, heading)
        carries_on = self._after_display and self._lines[0].indent < 0.5
        self._after_display = False
        if not self._in_bibliography:
            self._page.start(kind, opens_paragraph=kind == "prose" and not carries_on)
            glyphs = _after(glyphs, label[0]) if label else glyphs
            if kind == "item" and (heading := _run_in_heading(glyphs)):
                rest = _after(glyphs, heading)
                self._write(glyphs[: len(glyphs) - len(rest)])
                self._page.end_label()
                glyphs = rest
            self._write(glyphs)

    def _joined(self, lines: Sequence[Line]) -> list[Glyph]:
        glyphs = list(lines[0].glyphs)
        for line in lines[1:]:
            tail, first = text_of(glyphs[-120:]), line.glyphs[0]
            in_address = _OPEN_ADDRESS.search(tail) and (
                tail[-1] in "/:-_"
                or (glyphs[-1].font.monospaced and first.font.monospaced)
                or (tail[-1] == "." and first.text.islower())
            )
            is_broken = tail[-1] in "-–—/" and not glyphs[-1].gap and not re.match(r"(?:and|or) ", line.text)
            if (
                is_broken
                and tail[-1] == "-"
                and not in_address
                and not self._hyphens.is_kept(tail, line.text)
            ):
                glyphs.pop()
            first.gap = 0 if is_broken or in_address else 0.3 * first.size
            glyphs += line.glyphs
        return glyphs

    def _write(self, glyphs: list[Glyph]) -> None:
        position = 0
        for start, end in find_formulae(glyphs, self._body.family):
            self._write_text(glyphs, position, start)
            self._page.write(" " * bool(glyphs[start].gap))
            self._page.write_formula(tex_of(glyphs[start:end]))
            position = end
        self._write_text(glyphs, position, len(glyphs))

    def _write_text(self, glyphs: list[Glyph], start: int, end: int) -> None:
        for styles, group in groupby(glyphs[start:end], lambda glyph: frozenset(_styles(glyph, self._body))):
            run = list(group)
            text, before = text_of(run), text_of(glyphs[max(start - 5, 0) : start])
            start += len(run)
            # After a number or a short unit it is a power.
            is_mark = "superscript" in styles and not _BEFORE_POWER.search(before)
            if not (is_mark and _NOTE_MARK.fullmatch(text.replace(" ", ""))):
                self._page.write(" " * bool(run[0].gap and not _CLOSING.match(text)))
                self._page.styles = styles
                self._page.write(text.replace(". . .", "…"))
                self._page.styles = frozenset()


def _styles(glyph: Glyph, body: Body) -> Iterator[Style]:
    if glyph.script:
        yield "superscript" if glyph.script == "^" else "subscript"
    elif glyph.font.math:
        yield "math"
    else:
        if glyph.font.monospaced or glyph.font.family not in (body.family, "cm"):
            yield "code"
        if glyph.font.bold:
            yield "bold"
        if glyph.font.italic:
            yield "italic"


def _has_ended(line: Line) -> bool:
    return bool(_ENDED.search(text_of([glyph for glyph in line.glyphs[-15:] if glyph.script != "^"])))


def _after(glyphs: list[Glyph], label: str) -> list[Glyph]:
    remaining, index = len(label.replace(" ", "")), 0
    while remaining > 0 and index < len(glyphs):
        remaining -= len(glyphs[index].text)
        index += 1
    return glyphs[index:]


def _without_number(line: Line) -> list[Glyph]:
    number = EQUATION_NUMBER.search(line.text)
    is_apart = number and line.glyphs[-len(number[0])].gap and line.slack < 1
    return line.glyphs[: -len(number[0])] if number and is_apart else line.glyphs


def _run_in_heading(glyphs: list[Glyph]) -> str:
    """Bold words before a paragraph's first sentence."""
    bold = list(takewhile(lambda glyph: glyph.font.bold and not glyph.font.math, glyphs))
    heading, rest = text_of(bold), glyphs[len(bold) :]
    if not rest or not 2 < len(heading) < 100 or heading[-1] in ":,":
        return ""
    if rest[0].text == ".":
        return heading + "."
    is_set_apart = heading[-1] == "." or rest[0].gap > 0.8 * rest[0].size
    return heading if is_set_apart or (rest[0].gap and rest[0].text.isupper()) else ""
