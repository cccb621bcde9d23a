"""Groups a page's lines into blocks, and tells the part that each plays."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from annotation.formats.manuscript import BIBLIOGRAPHY
from annotation.formats.pdf_glyphs import Page, Rule
from annotation.formats.pdf_lines import Line, text_of
from annotation.text.tex_symbols import FUNCTION_NAMES

Role = Literal["text", "heading", "caption", "footnote", "display", "stacked", "scrap", "code", "other"]

CAPTION = re.compile(
    r"(?:Fig(?:ure|\.)?|FIG(?:URE|\.)|Table|TABLE|Algorithm|Listing) ?(?:[A-Z]?\.?\d+(?:\.\d+)?|[IVX]+)"
    r"(?:\s?[:.|—–](?!\d)|$|(?= [A-Z]))"
)
NUMBERING = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[A-Z](?:\.\d{1,2})+\.?|[IVX]+\.|[A-Z]\.) (?=\S)")
BULLET = re.compile(r"[•◦▪■●○‣∙·\uf0b7\uf0a7] ?|(?P<doubtful>[-–∗*]|\d{1,2}[.)]|\((?:[a-z\d]|[ivx]+)\)) ")
EQUATION_NUMBER = re.compile(r"\((?:[A-Z]\.?)?\d+(?:\.\d+)?[a-z]?\)$")
_NAMED_HEADING = re.compile(r"abstract|introduction|acknowledge?ments?|appendi(?:x|ces)(?: [A-Z])?", re.I)
_FREE_WORD = re.compile(r"(?<![\w$])[^\W\d]{2,}+(?![($])")
_WORD = re.compile(r"[^\W\d]{3,}")


@dataclass(frozen=True, slots=True)
class Body:
    """How the running text is set. `leading` is in ems."""

    size: float
    family: str
    leading: float


@dataclass(slots=True)
class Block:
    lines: list[Line]
    role: Role = "text"

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


def body_of(pages: Sequence[list[Line]]) -> Body:
    glyphs = Counter((g.size, g.font.family) for page in pages for line in page for g in line.glyphs)
    size, family = max(glyphs, key=glyphs.__getitem__)
    steps = Counter(
        round((below.baseline - above.baseline) / size, 2)
        for page in pages
        for above, below in pairwise(page)
        if above.size == below.size == size and size <= below.baseline - above.baseline < 2.6 * size
    )
    usual = [step for step, count in steps.items() if 2 * count >= max(steps.values())]
    return Body(size, family, min(usual, default=1.2))


def blocks_of(page: Page, lines: list[Line], body: Body) -> list[Block]:
    tabular = {id(line) for line in _in_tables(page.rules, lines, body)}
    blocks: list[Block] = []
    for line in lines:
        role: Role = "other" if id(line) in tabular else _set_off_role(line, body)
        if role != "other" and blocks and _is_next_line(blocks[-1], line, body):
            role = "text"
        if blocks and _continues(blocks[-1], line, role, body):
            blocks[-1].lines.append(line)
        else:
            blocks.append(Block([line], role))
    blocks = list(_with_whole_displays(blocks, page.rules, body))
    for block in blocks:
        if block.role in ("text", "scrap"):
            block.role = _role(block, body)
    _find_cells(blocks, page.rules)
    _find_footnotes(blocks, page, body)
    return blocks


def share(lines: Sequence[Line], quality: Literal["bold", "italic", "monospaced"]) -> float:
    letters = [glyph for line in lines for glyph in line.glyphs if glyph.text.isalpha()]
    return sum(getattr(glyph.font, quality) for glyph in letters) / max(len(letters), 1)


def _in_tables(rules: list[Rule], lines: list[Line], body: Body) -> Iterator[Line]:
    """The lines between two rules of one width, unless they are running text."""
    by_width: defaultdict[tuple[int, int], list[Rule]] = defaultdict(list)
    for rule in rules:
        if rule.right - rule.left > 5 * body.size:
            by_width[round(rule.left / 4), round(rule.right / 4)].append(rule)
    for upper, lower in (pair for same in by_width.values() for pair in pairwise(same)):
        between = [
            line
            for line in lines
            if upper.y < line.baseline < lower.y
            and upper.left - 3 < line.left
            and line.right < upper.right + 3
        ]
        if not any(CAPTION.match(line.text) or _NAMED_HEADING.match(line.text) for line in between):
            odd = sum(line.has_cells or line.size < body.size - 0.5 for line in between)
            if 3 * odd >= len(between) or (len(between) < 3 and all(line.slack > 2 for line in between)):
                yield from between


def _words(line: Line, body: Body) -> list[str]:
    """Those in the text's own font that stand free, as the name of a function does not."""
    own = "".join(
        " " * bool(glyph.gap) + ("$" if glyph.font.math or glyph.font.family != body.family else glyph.text)
        for glyph in line.glyphs
        if not glyph.script
    )
    return [word for word in _FREE_WORD.findall(own) if word not in FUNCTION_NAMES]


def _set_off_role(line: Line, body: Body) -> Role:
    """A `scrap` has no words: it may be a numerator, a limit or a bracket of a formula nearby."""
    number = EQUATION_NUMBER.search(line.text)
    numbered = bool(number and line.slack < 1 and line.glyphs[-len(number[0])].gap > 0.7 * line.size)
    has_math = any(glyph.font.math for glyph in line.glyphs) or (numbered and "=" in line.text)
    words, is_equation = len(_words(line, body)), "=" in line.text
    is_item = BULLET.match(line.text) and (line.indent < 3 or line.text[0] in "•–")
    if (is_item and not numbered) or footnote_mark(line):
        return "text"
    if has_math and line.size >= 0.75 * body.size:
        is_centred = line.indent > 1.2 and abs(line.indent - line.slack) < 2
        if numbered or (is_equation and words <= (4 if is_centred or line.indent > 4 else 0)):
            return "display"
        if (is_centred and words <= 2 and not line.has_cells) or (line.indent > 3 and not words):
            return "display"
    is_plain = not any(glyph.font.monospaced or glyph.font.bold for glyph in line.glyphs[:1])
    return "scrap" if not words and is_plain and (line.indent > 2 or has_math) else "text"


def _is_next_line(block: Block, line: Line, body: Body) -> bool:
    """A line of a quotation or an item may be all formula, and centred by chance."""
    is_aligned = abs(line.left - block.lines[-1].left) < 1.3 * line.size
    return is_aligned and _continues(block, line, "text", body)


def _continues(block: Block, line: Line, role: Role, body: Body) -> bool:
    last = block.lines[-1]
    step = (line.baseline - last.baseline) / max(line.size, last.size)
    # A paragraph across both columns may end within the left one.
    if role != block.role or (line.lane != last.lane and (last.lane, line.lane) != ("whole", "left")):
        return False
    if abs(line.size - last.size) > 0.6 or not 0 < step < max(1.17 * body.leading, 1.35):
        return False
    if len(block.lines) <= 3 and last.slack > 2 and _is_heading(block.lines, body):
        return share([line], "bold") > 0.9 and not NUMBERING.match(line.text)
    return True


def _with_whole_displays(blocks: list[Block], rules: list[Rule], body: Body) -> Iterator[Block]:
    """A formula's rows, numerators, limits and number are one block: `stacked` unless they are plain rows."""
    parts = ("display", "scrap")
    runs: list[list[Block]] = []
    for block in blocks:
        before = runs[-1][-1] if runs else None
        near = before and 0 <= block.lines[0].baseline - before.lines[-1].baseline < 2.6 * body.size
        if before and near and before.role in parts and block.role in parts:
            runs[-1].append(block)
        else:
            runs.append([block])
    for run in runs:
        if not any(block.role == "display" for block in run):
            yield from run
            continue
        rows = [line for block in run for line in block.lines if not EQUATION_NUMBER.fullmatch(line.text)]
        top, bottom = rows[0].baseline - body.size, rows[-1].baseline
        left, right = min(row.left for row in rows), max(row.right for row in rows)
        has_bar = any(top < rule.y < bottom and left - 2 < rule.left < right for rule in rules)
        is_tight = any(below.baseline - above.baseline < 1.15 * body.size for above, below in pairwise(rows))
        has_limits = any(row.size < 0.85 * max(other.size for other in rows) for row in rows)
        yield Block(rows, "stacked" if has_bar or is_tight or has_limits else "display")


def _is_heading(lines: Sequence[Line], body: Body) -> bool:
    text, first = " ".join(line.text for line in lines), lines[0]
    numbered = NUMBERING.match(text)
    if len(lines) > 3 or len(text) > 150 or first.size < 0.8 * body.size or not _WORD.search(text):
        return False
    if (BULLET.match(text) and not numbered) or CAPTION.match(text) or text[0].islower() or ". . ." in text:
        return False
    title = text[numbered.end() :] if numbered else text
    if _NAMED_HEADING.fullmatch(title) or BIBLIOGRAPHY.fullmatch(title):
        return True
    is_placed = first.indent < 2 or abs(first.indent - first.slack) < 2
    if not is_placed or first.size < body.size - 1.1 or (text[-1] in ".,;:" and not numbered):
        return False
    if share(lines, "bold") > 0.9 or first.size > body.size + 0.9:
        return not first.has_cells or bool(numbered)
    return bool(numbered) and text[-1] != "." and (title.isupper() or share(lines, "italic") > 0.9)


def _role(block: Block, body: Body) -> Role:
    lines, first = block.lines, block.lines[0]
    label = CAPTION.match(first.text)
    # "…as shown in / Table 2. The…" may happen at the top of a column.
    looks_like_text = first.size == body.size and not first.glyphs[0].font.bold and first.indent < 0.5
    if label and not (looks_like_text and label[0][-1] != ":" and len(lines) > 4):
        return "caption"
    if _is_heading(lines, body):
        return "heading"
    if share(lines, "monospaced") > 0.9:
        return "code" if first.size > 0.7 * body.size else "other"
    glyphs = [glyph for line in lines for glyph in line.glyphs]
    own = sum(g.font.family in (body.family, "cm") or g.font.math or g.font.monospaced for g in glyphs)
    is_full = any(line.slack < 4 and line.indent < 4 for line in lines)
    if 2 * sum(line.has_cells for line in lines) > len(lines) or ". . . . ." in block.text:
        return "other"
    if 2 * own < len(glyphs) and not (is_full and len(lines) > 2):
        return "other"
    if abs(first.size - body.size) <= 0.6:
        return "text" if first.indent < 4.5 or len(_WORD.findall(block.text)) > 3 else "other"
    is_paragraph = is_full and len(lines) > 1 and not re.match(r"\[\d+\]", first.text)
    return "text" if is_paragraph and 0.8 * body.size < first.size < 1.25 * body.size else "other"


def _find_cells(blocks: list[Block], rules: list[Rule]) -> None:
    """Text that touches a rule and fills no column, such as a table's head or an open last row."""
    for block in blocks:
        first, last = block.lines[0], block.lines[-1]
        is_flush = any(
            abs(line.indent) < 0.4 or (line.slack < 1.5 and not line.has_cells) for line in block.lines
        )
        if block.role == "text" and not is_flush:
            over = (rule.y for rule in rules if rule.left - 3 < first.left and first.right < rule.right + 3)
            if any(first.baseline - 1.4 * first.size < y < last.baseline + 0.7 * last.size for y in over):
                block.role = "other"


def _find_footnotes(blocks: list[Block], page: Page, body: Body) -> None:
    """Small print that ends a column, from a short rule or a raised mark on."""
    for lane in ("left", "right", "whole"):
        column = [block for block in blocks if block.lines[0].lane == lane]
        start = len(column)
        while (
            start
            and column[start - 1].lines[0].size < body.size - 0.6
            and column[start - 1].role != "caption"
        ):
            start -= 1
        found = False
        for block in column[start:]:
            first = block.lines[0]
            found = found or (first.baseline > page.height / 2 and _opens_footnotes(first, page.rules))
            if found and first.size > 0.6 * body.size:
                block.role = "footnote"


def _opens_footnotes(line: Line, rules: list[Rule]) -> bool:
    left, right = line.margins
    return bool(footnote_mark(line)) or (
        line.indent < 3
        and any(
            0 < line.baseline - rule.y < 2 * line.size
            and abs(rule.left - left) < 3
            and rule.right < (left + right) / 2
            for rule in rules
        )
    )


def footnote_mark(line: Line) -> int:
    """How many glyphs at the line's start mark a footnote."""
    length = 0
    while length < len(line.glyphs) and (
        line.glyphs[length].script == "^" or line.glyphs[length].text in "∗*†‡"
    ):
        length += 1
    return length if line.indent < 3 and text_of(line.glyphs[length:]) else 0
