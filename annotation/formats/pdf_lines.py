"""Puts a page's glyphs into lines, and the lines into the order in which they are read."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice, pairwise
from statistics import mode
from typing import Literal

from annotation.formats.pdf_glyphs import Glyph, Page

Lane = Literal["left", "right", "whole"]

_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛\u0338\u20d7",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328\u0338\u20d7",
        strict=True,
    )
)
_PLAIN = {"\xad": "-", "\u2206": "Δ", "\u2126": "Ω"} | {
    chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)
}
_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:page )?(?:\d{1,5}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?[-–— ]*", re.IGNORECASE
)
_WORD = re.compile(r"[^\W\d]{3}")
# A stretch of this many glyphs is running text, and so tells where the columns are.
_LONG = 20


@dataclass
class Line:
    """Glyphs from left to right. `margins` are those of its column."""

    glyphs: list[Glyph]
    page: int
    lane: Lane = "whole"
    margins: tuple[float, float] = (0, 0)

    @cached_property
    def text(self) -> str:
        return text_of(self.glyphs)

    @cached_property
    def _main_glyphs(self) -> list[Glyph]:
        """Not scripts, small capitals or tall brackets."""
        usual = [glyph for glyph in self.glyphs if glyph.text.isalnum()] or self.glyphs
        largest = max(glyph.size for glyph in usual)
        return [glyph for glyph in usual if glyph.size > 0.85 * largest]

    @cached_property
    def size(self) -> float:
        return mode(glyph.size for glyph in self._main_glyphs)

    @cached_property
    def baseline(self) -> float:
        return mode(round(glyph.baseline, 1) for glyph in self._main_glyphs)

    @cached_property
    def left(self) -> float:
        return self.glyphs[0].left

    @cached_property
    def right(self) -> float:
        return max(glyph.right for glyph in self.glyphs)

    @property
    def indent(self) -> float:
        """In ems, as is `slack`."""
        return (self.left - self.margins[0]) / self.size

    @property
    def slack(self) -> float:
        return (self.margins[1] - self.right) / self.size

    @cached_property
    def has_cells(self) -> bool:
        """Justification widens all of a line's spaces alike; a table does not."""
        gaps = [glyph.gap for glyph in self.glyphs[4:] if glyph.gap]
        if not gaps or max(gaps) < 1.15 * self.size:
            return False
        return self.slack > 0.5 or max(gaps) > 2.5 * min(gaps) + self.size or len(gaps) < 2


def text_of(glyphs: Sequence[Glyph]) -> str:
    return "".join(" " * bool(glyph.gap) + glyph.text for glyph in glyphs).strip()


def lay_out(pages: Sequence[Page]) -> tuple[list[list[Line]], list[Line]]:
    """Each page's lines in reading order; and the running heads, footers and page numbers."""
    pieces = [_without_line_numbers(list(_pieces(page))) for page in pages]
    furniture = _take_furniture(pages, pieces)
    gutters = [_gutter(page, found, 3) for page, found in zip(pages, pieces, strict=True)]
    known = [gutter for gutter in gutters if gutter]
    if 2 * len(known) > len(pages):
        # A page with one column of text, or a float across both, has the others' columns.
        gutters = [gutter or sorted(known)[len(known) // 2] for gutter in gutters]
    else:
        gutters = [_gutter(page, found, 12) for page, found in zip(pages, pieces, strict=True)]
    lines = [list(_in_order(found, gutter)) for found, gutter in zip(pieces, gutters, strict=True)]
    _set_margins([line for page in lines for line in page])
    return lines, furniture


def _pieces(page: Page) -> Iterator[Line]:
    """Stretches that were drawn in one go, without a wide gap."""
    glyphs: list[Glyph] = []
    main, right = None, 0.0
    for glyph in _with_accents(page.glyphs):
        if main:
            em = max(main.size, glyph.size)
            tall = "cmex" in (glyph.font.name[:4], main.font.name[:4]) or "√" in (glyph.text, main.text)
            level = abs(glyph.baseline - main.baseline) < (2 if tall else 0.62) * em
            if not (level and -(4 if glyph.size < em else 1) * em < glyph.left - right < 0.8 * em):
                yield Line(glyphs, page.number)
                glyphs, main = [], None
        if main:
            white = glyph.left - right
            glyph.gap = max(white, 0.1) if white > 0.16 * em or (glyph.gap and white > -0.3 * em) else 0
        else:
            glyph.gap, right = 0, glyph.right
        if not main or (glyph.font.name[:4] != "cmex" and (glyph.size >= main.size or tall)):
            main = glyph
        glyphs.append(glyph)
        right = max(right, glyph.right)
    if glyphs:
        yield Line(glyphs, page.number)


def _with_accents(glyphs: list[Glyph]) -> Iterator[Glyph]:
    """TeX draws an accent as a glyph of its own, over the letter."""
    used = set()
    for index, accent in enumerate(glyphs):
        if accent.text not in _ACCENTS:
            continue
        middle = (accent.left + accent.right) / 2
        following = (glyph for glyph in glyphs[index + 1 : index + 9] if glyph.size > 0.85 * accent.size)
        for base in (*islice(following, 1), *glyphs[max(index - 1, 0) : index]):
            over = base.left - 0.5 < middle < base.right and abs(base.baseline - accent.baseline) < base.size
            if base.text not in _ACCENTS and (over or accent.text == "\u0338"):
                base.text = unicodedata.normalize("NFC", base.text.replace("ı", "i") + _ACCENTS[accent.text])
                base.gap = base.gap or accent.gap * (base is not glyphs[index - 1])
                used.add(index)
                break
    for index, glyph in enumerate(glyphs):
        is_bracket_piece = glyph.font.math and "\uf8e0" <= glyph.text <= "\uf8ff"
        if index not in used and glyph.text >= " " and not is_bracket_piece:
            glyph.text = _PLAIN.get(glyph.text, glyph.text)
            yield glyph


def _without_line_numbers(pieces: list[Line]) -> list[Line]:
    """A copy for review has them in its margins."""
    text = [piece for piece in pieces if not piece.text.isdigit()]
    left, right = min((p.left for p in text), default=0), max((p.right for p in text), default=0)
    inside = [p for p in pieces if not p.text.isdigit() or (p.right > left and p.left < right)]
    return inside if len(pieces) - len(inside) >= 8 else pieces


def _take_furniture(pages: Sequence[Page], pieces: list[list[Line]]) -> list[Line]:
    """Remove what stands apart at the top or the foot, and is a page number or comes again."""
    edges = [list(_outer_rows(page, found)) for page, found in zip(pages, pieces, strict=True)]

    def key(piece: Line) -> tuple[str, int]:
        # Page numbers keep step with the pages, as the numbers of headings do not.
        is_number = piece.text.isdecimal() and len(piece.text) < 6
        text = str(int(piece.text) - piece.page) if is_number else re.sub(r"\d+", "#", piece.text)
        return text, round(piece.baseline / 4)

    seen = Counter(found for rows in edges for found in {key(piece) for row in rows for piece in row})
    furniture = []
    for page, found, rows in zip(pages, pieces, edges, strict=True):
        top, foot = 0.0, page.height
        levels = [piece.baseline for piece in found]
        for row in rows:
            is_outermost = row[0].baseline in (min(levels), max(levels))
            numbered = is_outermost and len(row) == 1 and _PAGE_NUMBER.fullmatch(row[0].text)
            telling = [p for p in row if _PAGE_NUMBER.fullmatch(p.text) or _WORD.search(p.text)]
            if numbered or any(seen[key(p)] > (1 if len(p.text) > 8 else 2) for p in telling):
                if row[0].baseline < page.height / 2:
                    top = max(top, row[0].baseline + 1)
                else:
                    foot = min(foot, row[0].baseline - 1)
        # Even where a float has grown over it.
        kept = [p for p in found if top < p.baseline < foot and not (p.text.isdigit() and seen[key(p)] > 2)]
        furniture += [piece for piece in found if not top < piece.baseline < foot]
        found[:] = kept
    return furniture


def _outer_rows(page: Page, pieces: list[Line]) -> Iterator[list[Line]]:
    """Rows near the top or the foot, with white between them and the rest. One may be two lines of a head."""
    rows = list(_rows(pieces))
    for ordered in (rows, rows[::-1]):
        for index, (row, inner) in enumerate(pairwise(ordered[:5])):
            if min(row[0].baseline, page.height - row[0].baseline) > 0.18 * page.height:
                break
            is_apart = abs(inner[0].baseline - row[0].baseline) > 1.55 * row[0].size
            if is_apart or (not index and not any(piece.text.isdigit() for piece in row)):
                yield row


def _rows(pieces: list[Line]) -> Iterator[list[Line]]:
    row: list[Line] = []
    for piece in sorted(pieces, key=lambda piece: piece.baseline):
        if row and piece.baseline - row[0].baseline > 0.45 * max(piece.size, row[0].size):
            yield sorted(row, key=lambda piece: piece.left)
            row = []
        row.append(piece)
    if row:
        yield sorted(row, key=lambda piece: piece.left)


def _gutter(page: Page, pieces: list[Line], least_lines: int) -> float | None:
    """Where the white between two columns ends, less a little."""
    long = [piece for piece in pieces if len(piece.glyphs) >= _LONG]
    starts = Counter(round(p.left) for p in long if 0.4 * page.width < p.left < 0.62 * page.width)
    lefts, rights = sorted(piece.left for piece in long), sorted(piece.right for piece in long)
    choices = []
    for edge in (start - 4 for start, count in starts.items() if count > 1):
        before, after = bisect_left(rights, edge), len(long) - bisect_left(lefts, edge)
        if min(before, after) >= least_lines:
            choices.append((len(long) - before - after, -starts[edge + 4], edge))
    return min(choices)[2] if choices else None


def _in_order(pieces: list[Line], gutter: float | None) -> Iterator[Line]:
    """What crosses the gutter parts the page into bands, and each band is read column by column."""
    if gutter is None:
        yield from (_joined(row, "whole") for row in _rows(pieces))
        return
    crossing = [piece for piece in pieces if _spans(piece, gutter)]
    levels = sorted(piece.baseline for piece in crossing)
    lanes: defaultdict[tuple[int, int], list[Line]] = defaultdict(list)
    for piece in pieces:
        band = bisect_left(levels, piece.baseline - 0.45 * piece.size)
        if band < len(levels) and levels[band] < piece.baseline + 0.45 * piece.size:
            lanes[band, 2].append(piece)
        else:
            lanes[band, piece.left > gutter].append(piece)
    names: tuple[Lane, ...] = ("left", "right", "whole")
    for (_, lane), found in sorted(lanes.items()):
        yield from (_joined(row, names[lane]) for row in _rows(found))


def _spans(piece: Line, gutter: float) -> bool:
    """A formula that is too wide for its column still belongs to it."""
    before, after = gutter - piece.left, piece.right - gutter
    is_formula = 4 * sum(glyph.font.math for glyph in piece.glyphs) > len(piece.glyphs)
    return before > 0 and after > (max(8, before / 2) if is_formula else 8)


def _joined(row: list[Line], lane: Lane) -> Line:
    for before, after in pairwise(row):
        white = after.left - before.right
        after.glyphs[0].gap = white if white > 0.16 * after.size else 0
    line = Line([glyph for piece in row for glyph in piece.glyphs], row[0].page, lane)
    for glyph in line.glyphs:
        rise = (line.baseline - glyph.baseline) / line.size
        if glyph.size < 0.87 * line.size and not -0.07 < rise < 0.15:
            glyph.script = "^" if rise > 0 else "_"
    return line


def _set_margins(lines: list[Line]) -> None:
    """By lane, and for odd and even pages apart where they differ, as in a book."""

    def column(line: Line) -> tuple[Lane, int]:
        return line.lane, line.page % 2

    for _, group in groupby(sorted(lines, key=column), column):
        members = list(group)
        long = [line for line in members if len(line.glyphs) >= _LONG] or members
        lefts = Counter(round(line.left) for line in long)
        left = min(edge for edge, count in lefts.items() if 3 * count >= max(lefts.values()))
        right = sorted(line.right for line in long)[len(long) * 9 // 10]
        for line in members:
            line.margins = left, right
