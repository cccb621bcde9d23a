"""Finds formulae among glyphs by their fonts, and writes them as TeX: symbols, accents and scripts."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from annotation.formats.pdf_glyphs import Glyph
from annotation.text.documents import Range
from annotation.text.tex_symbols import FUNCTION_NAMES

# In ems. Between words there is more.
_THIN_SPACE = 0.21
_BRACKETS = {"(": 1, "[": 1, "{": 1, "⟨": 1, ")": -1, "]": -1, "}": -1, "⟩": -1}
_COMMANDS = {
    **{sign: "\\" + sign for sign in "{}%#&_$"},
    **{"−": "-", "∗": "*", "′": "'", "‖": r"\|", "·": r"\cdot", "µ": r"\mu"},
    **{"ϵ": r"\epsilon", "ε": r"\varepsilon", "ϕ": r"\phi", "φ": r"\varphi", "√": r"\surd", "◦": r"\circ"},
    **{"\\": r"\backslash", "^": r"\wedge", "~": r"\sim", "∑": r"\sum", "∏": r"\prod", "∫": r"\int"},
    **{"ℓ": r"\ell", "∈": r"\in", "×": r"\times", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "→": r"\to"},
}
_ACCENTS = {
    "\u0302": "hat",
    "\u0303": "tilde",
    "\u0304": "bar",
    "\u0307": "dot",
    "\u0308": "ddot",
    "\u20d7": "vec",
}
_ALPHABETS = {"cmsy": "mathcal", "msbm": "mathbb", "eufm": "mathfrak", "rsfs": "mathscr"}
_STYLED = {"DOUBLE-STRUCK": "mathbb", "SCRIPT CAPITAL": "mathcal", "FRAKTUR": "mathfrak", "BOLD": "mathbf"}


def find_formulae(glyphs: Sequence[Glyph], family: str) -> Iterator[Range]:
    """Stretches of a paragraph that hold a variable. `family` is the font of its text."""
    kinds = list(_kinds(glyphs, family))
    start = 0
    for end in range(1, len(glyphs) + 1):
        if end == len(glyphs) or not (
            kinds[end - 1] and kinds[end] and _binds(glyphs[end - 1], glyphs[end], family)
        ):
            if "variable" in kinds[start:end]:
                left, right = _trimmed(glyphs, start, end, family)
                if "variable" in kinds[left:right]:
                    yield left, right
            start = end


def _kinds(glyphs: Sequence[Glyph], family: str) -> Iterator[str]:
    """For each glyph: `variable`, `sign` if it may be part of a formula, or nothing."""
    words = list(_words(glyphs))
    for index, word in enumerate(words):
        first = word[0]
        # Where the text is in another font, TeX's own is left for formulae.
        foreign = first.font.family == "cm" != family and not first.font.monospaced
        if first.font.monospaced:
            kind = ""
        elif first.script:
            marks_a_note = (
                first.script == "^" and first.font.family == family != "cm" and first.text.isdigit()
            )
            kind = "" if marks_a_note else "sign"
        elif not first.text[0].isalpha():
            is_sign = _is_operator(first) or first.text in _BRACKETS or first.text.isdigit()
            is_decimal = first.text in ".," and index + 1 < len(words) and not words[index + 1][0].gap
            is_symbol = (first.font.math or foreign) and first.text not in "•†‡§¶"
            kind = "sign" if is_sign or is_decimal or is_symbol else ""
        elif first.font.math or (
            len(word) == 1 and (foreign or _is_greek(first) or _is_lone_italic(words, index))
        ):
            kind = "variable"
        else:
            kind = "sign" if foreign or (family == "cm" and _is_function(words, index)) else ""
        yield from [kind] * len(word)


def _words(glyphs: Sequence[Glyph]) -> Iterator[list[Glyph]]:
    """Runs of letters in one font; any other glyph by itself."""
    word: list[Glyph] = []
    for glyph in glyphs:
        if word:
            last = word[-1]
            alike = (last.font, last.script) == (glyph.font, glyph.script)
            if glyph.gap or not (alike and last.text.isalpha() and glyph.text.isalpha()):
                yield word
                word = []
        word.append(glyph)
    if word:
        yield word


def _is_operator(glyph: Glyph) -> bool:
    return glyph.text in "·/‖" or unicodedata.category(glyph.text[0]) == "Sm"


def _is_greek(glyph: Glyph) -> bool:
    return "Α" <= glyph.text <= "ω"


def _is_lone_italic(words: list[list[Glyph]], index: int) -> bool:
    """A word processor's variable: one slanted letter among upright words."""
    around = [word for word in words[max(index - 2, 0) : index + 3] if word is not words[index]]
    touching = [word for word in words[index + 1 : index + 2] if not word[0].gap and not word[0].script]
    if not words[index][0].font.italic or any(word[0].text.isalpha() for word in touching):
        return False
    return not any(
        word[0].font.italic and not word[0].script and (len(word) > 1 or word[0].text in ".’")
        for word in around
    )


def _is_function(words: list[list[Glyph]], index: int) -> bool:
    following = [word[0] for word in words[index + 1 : index + 3]]
    is_applied = (
        len(following) == 2 and following[0].text == "(" and not following[0].gap and following[1].font.math
    )
    return is_applied or "".join(glyph.text for glyph in words[index]) in FUNCTION_NAMES


def _binds(before: Glyph, after: Glyph, family: str) -> bool:
    if after.gap < _THIN_SPACE * after.size or after.script or _is_operator(before) or _is_operator(after):
        return True
    if all(glyph.font.math or glyph.font.family == "cm" != family for glyph in (before, after)):
        return True
    if before.font.math and before.text in ",;":
        return True
    is_name = before.text.isalpha() and not before.font.math and not before.font.italic
    return (before.font.math or bool(before.script) or is_name) and after.font.math


def _trimmed(glyphs: Sequence[Glyph], start: int, end: int, family: str) -> Range:
    """Without the sentence's own punctuation and brackets."""
    depth = sum(_BRACKETS.get(glyph.text, 0) for glyph in glyphs[start:end])
    while start < end:
        first, last = glyphs[start], glyphs[end - 1]
        if last.text in ".,;:" or (depth < 0 and _BRACKETS.get(last.text) == -1):
            depth, end = depth - _BRACKETS.get(last.text, 0), end - 1
        elif first.text in ".,;:" or first.script or (depth > 0 and _BRACKETS.get(first.text) == 1):
            depth, start = depth - _BRACKETS.get(first.text, 0), start + 1
        elif first.text + last.text == "()" and first.font.family == family and end - start == 3:
            start, end = start + 1, end - 1
        else:
            break
    return start, end


def tex_of(glyphs: Sequence[Glyph]) -> str:
    parts = [""]
    runs = [list(group) for _, group in groupby(glyphs, lambda glyph: bool(glyph.script))]
    label: list[Glyph] = []
    for run, following in zip(runs, [*runs[1:], []], strict=True):
        if not run[0].script:
            row = re.sub(r"-+(?=\\to)", "", _row(run))
            if label and (arrow := re.match(r"(?:\\not ?)?(?:\\[a-zA-Z]+(?![a-zA-Z{])|[^\\{}])", row)):
                row = rf" \overset{{{_row(label)}}}{{{arrow[0]}}}" + row[arrow.end() :]
            parts.append(" " * bool(run[0].gap) + row)
            continue
        # What is written over an arrow is no script of the letter before it.
        cut = next(
            (i for i, glyph in enumerate(run) if following and glyph.left > following[0].left), len(run)
        )
        run, label = run[:cut], run[cut:]
        if not run:
            continue
        above, below = (_row([glyph for glyph in run if glyph.script == side]) for side in "^_")
        if above and below and (run[0].gap or not parts[-1]) and abs(run[0].left - run[-1].right) > 1:
            parts.append(rf" \frac{{{above}}}{{{below}}}")
        else:
            raised = above if not above.strip("'") else f"^{{{above}}}"
            parts.append((f"_{{{below}}}" if below else "") + raised)
    return re.sub(r"\. ?\. ?\.", r"\\ldots ", "".join(parts)).replace(r"\cdot \cdot \cdot", r"\cdots").strip()


def _row(glyphs: Sequence[Glyph]) -> str:
    tex = ""
    for word in _words(glyphs):
        font, text = word[0].font, "".join(glyph.text for glyph in word)
        if len(word) > 1 and text.isascii() and not font.math:
            is_operator = text in ("max", "min", "log", "exp", "sin", "cos", "tan", "lim", "sup", "inf", "ln")
            pieces = ["\\" + text if is_operator else rf"\{'mathit' if font.italic else 'mathrm'}{{{text}}}"]
        else:
            pieces = [_symbol(glyph.text, font.name[:4], font.bold) for glyph in word]
        tex += " " * bool(word[0].gap and tex)
        for piece in pieces:
            tex += " " * bool(piece[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", tex[-20:])) + piece
    return tex


@lru_cache(maxsize=4096)
def _symbol(text: str, font: str, bold: bool) -> str:
    if text in _COMMANDS:
        return _COMMANDS[text]
    base, *accents = list(unicodedata.normalize("NFD", text))
    if accents == ["\u0338"]:
        return rf"\not {_symbol(base, font, bold)}"
    if accents and accents[-1] in _ACCENTS:
        return rf"\{_ACCENTS[accents[-1]]}{{{_symbol(base, font, bold)}}}"
    if not text.isalpha():
        return text
    letter, name = unicodedata.normalize("NFKC", text), unicodedata.name(base, "")
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(letter[0], "")):
        spelled = greek[2].replace("LAMDA", "LAMBDA")
        letter = "\\" + (spelled.lower() if greek[1] == "SMALL" else spelled.capitalize())
        return rf"\boldsymbol{{{letter}}}" if bold or "BOLD" in name else letter
    styled = next((style for word, style in _STYLED.items() if word in name), "mathbf" if bold else "")
    alphabet = _ALPHABETS.get(font, styled)
    return rf"\{alphabet}{{{letter}}}" if alphabet else letter
