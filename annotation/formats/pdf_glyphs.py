"""What PDFium finds on each page: glyphs and horizontal rules, in points from the top left corner."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from annotation.formats.problems import InputError

MAX_PAGES = 500
MAX_CHARACTERS = 1_500_000
MAX_CHARACTERS_OF_A_PAGE = 50_000
# More than this is a plot, whose lines are no table's rules.
_MOST_DRAWN_OBJECTS = 10_000
_MOST_RULES = 1_000
_LEAST_LEGIBLE_SIZE = 2

# PDFium must never run in two threads at once.
_PDFIUM = threading.Lock()
_MATH = re.compile(
    r"cm(?:mi|b?sy|ex)|ms[ab]m|eu[fsr][mb]|rsfs|math|symbol|syml|[tp]x(?:b?mi|b?sy|ex)|mt(?:mi|sy|ex)|bbm|dsrom"
)
_BOLD = re.compile(r"bold|black|demi|heavy|-medi(?!um)|cm(?:ss)?bx|cmb\d|cmmib|sfbx|[a-z]t[b]i?$")
_ITALIC = re.compile(r"ital|obli|slant|cm(?:bx)?ti|cmsl|sfti|sfbi|-(?:bold)?it$|[a-z]tb?i$")
_MONOSPACED = re.compile(r"mono|courier|nimbusmon|cmtt|sftt|xtt|consol|menlo|typewriter")
# TeX's fonts of symbols often name no Unicode character, and leave their own codes.
_TEX_CODES = {
    "cmex": dict(
        zip(
            "\0\1\2\3\10\11\20\21\22\23\24\25\32\33 !hinoPXQYRZpqrs",
            "()[]{}()()[]{}()[]{}∑∑∏∏∫∫√√√√",
            strict=True,
        )
    ),
    "cmsy": dict(zip("kjfghi6027", "‖|{}⟨⟩\u0338′∈↦", strict=True)),
    "cmmi": {"`": "ℓ", "\x0f": "ϵ", "@": "∂"},
}


class Font(NamedTuple):
    name: str
    family: str
    bold: bool
    italic: bool
    monospaced: bool
    math: bool


@dataclass(slots=True)
class Glyph:
    """`gap` is the white before it, in points: 0 within a word. `script` is ^ or _ off the baseline."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: Font
    gap: float = 0
    script: str = ""


class Rule(NamedTuple):
    left: float
    right: float
    y: float


@dataclass(slots=True)
class Page:
    """`sideways` is the text that does not run from left to right, such as arXiv's stamp."""

    number: int
    width: float
    height: float
    glyphs: list[Glyph] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    sideways: str = ""


def read_pages(data: bytes, name: str) -> list[Page]:
    import pypdfium2

    with _PDFIUM:
        try:
            with pypdfium2.PdfDocument(data) as document:
                if len(document) > MAX_PAGES:
                    cause = (
                        f"the PDF has {len(document):,} pages, more than the limit of {MAX_PAGES}; split it"
                    )
                    raise InputError(name, None, cause)
                return list(_pages(document, name))
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
                cause = "the PDF is encrypted; open it with its password and save a copy without one"
            else:
                cause = "the file is damaged, or is not a PDF; download or export it again"
            raise InputError(name, None, cause) from error


def _pages(document: Any, name: str) -> Iterator[Page]:
    from pypdfium2 import PdfMatrix

    characters = 0
    for number, drawn in enumerate(document, 1):
        text = drawn.get_textpage()
        characters += text.count_chars()
        if text.count_chars() > MAX_CHARACTERS_OF_A_PAGE:
            cause = f"page {number} has more than the limit of {MAX_CHARACTERS_OF_A_PAGE:,} characters"
            raise InputError(name, None, cause)
        if characters > MAX_CHARACTERS:
            raise InputError(name, None, f"the PDF has more than the limit of {MAX_CHARACTERS:,} characters")
        turn = PdfMatrix().rotate(drawn.get_rotation()).scale(1, -1)
        left, top, right, bottom = turn.on_rect(*drawn.get_bbox())
        to_page = turn.translate(-left, -top)
        page = Page(number, right - left, bottom - top)
        _add_glyphs(page, text.raw, to_page)
        page.rules = sorted(islice(_rules(drawn.raw, to_page, 0), _MOST_RULES), key=lambda rule: rule.y)
        drawn.close()
        yield page


def _add_glyphs(page: Page, text: Any, to_page: Any) -> None:
    from pypdfium2 import PdfMatrix, raw

    x, y, box, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF(), raw.FS_MATRIX()
    font_name, flags = ctypes.create_string_buffer(256), ctypes.c_int()
    settings: dict[int, tuple[Font, float, bool]] = {}
    spaced, high_half = False, 0
    for index in range(raw.FPDFText_CountChars(text)):
        code = raw.FPDFText_GetUnicode(text, index)
        if 0xD800 <= code < 0xDC00:
            high_half = code
            continue
        if 0xDC00 <= code < 0xE000:
            code = 0x10000 + (high_half % 0x400 << 10) + code % 0x400
        drawn = raw.FPDFText_GetTextObject(text, index)
        if not drawn or code > 0x10FFFF or raw.FPDFText_IsGenerated(text, index):
            spaced |= code == 32
            continue
        if (key := ctypes.addressof(drawn.contents)) not in settings:
            raw.FPDFText_GetFontInfo(text, index, font_name, len(font_name), flags)
            raw.FPDFText_GetMatrix(text, index, matrix)
            a, b, c, d, _, _ = PdfMatrix.from_raw(matrix).multiply(to_page).get()
            size = round(raw.FPDFText_GetFontSize(text, index) * math.hypot(c, d), 1)
            settings[key] = _font(font_name.value.decode("latin-1")), size, a > 10 * abs(b)
        font, size, upright = settings[key]
        letter = _TEX_CODES.get(font.name[:4], {}).get(chr(code), chr(code))
        if letter == chr(code) and raw.FPDFText_IsHyphen(text, index):
            letter = "-"
        if not upright:
            page.sideways += letter
        elif letter.isspace():
            spaced = True
        elif size >= _LEAST_LEGIBLE_SIZE:
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            raw.FPDFText_GetLooseCharBox(text, index, box)
            left, baseline = to_page.on_point(x.value, y.value)
            right = max(to_page.on_point(box.right, box.top)[0], to_page.on_point(box.left, box.bottom)[0])
            if 0 <= left <= page.width and 0 <= baseline <= page.height:
                page.glyphs.append(Glyph(letter, left, right, baseline, size, font, float(spaced)))
            spaced = False


def _rules(holder: Any, to_page: Any, depth: int) -> Iterator[Rule]:
    from pypdfium2 import PdfMatrix, raw

    count = (raw.FPDFFormObj_CountObjects if depth else raw.FPDFPage_CountObjects)(holder)
    edges, matrix = [ctypes.c_float() for _ in range(4)], raw.FS_MATRIX()
    for index in range(min(count, _MOST_DRAWN_OBJECTS)):
        drawn = (raw.FPDFFormObj_GetObject if depth else raw.FPDFPage_GetObject)(holder, index)
        kind = raw.FPDFPageObj_GetType(drawn)
        if kind == raw.FPDF_PAGEOBJ_FORM and not depth and raw.FPDFPageObj_GetMatrix(drawn, matrix):
            # Proceedings wrap each page in a form, to stamp it.
            yield from _rules(drawn, PdfMatrix.from_raw(matrix).multiply(to_page), 1)
        elif kind == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPageObj_GetBounds(drawn, *edges):
            left, top, right, bottom = to_page.on_rect(*(edge.value for edge in edges))
            if bottom - top < 3 < right - left:
                yield Rule(left, right, (top + bottom) / 2)


@lru_cache(maxsize=1024)
def _font(full_name: str) -> Font:
    name = full_name.rpartition("+")[2].lower()
    family = (
        "cm" if re.match(r"cm(?!ss)[a-z]+\d|sf[a-z]{2}\d|lmroman", name) else re.split(r"[-,\d]", name)[0][:8]
    )
    bold, italic, monospaced, is_math = (
        bool(kind.search(name)) for kind in (_BOLD, _ITALIC, _MONOSPACED, _MATH)
    )
    return Font(name, family, bold, italic, monospaced, is_math)
