"""The pieces of TeX that MathML and Word's equations are written with."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from annotation.text.tex_symbols import letter_name


def _commands(table: str) -> dict[str, str]:
    return {entry[0]: "\\" + entry[1:] for entry in table.split()}


_DELIMITERS = (
    _commands(
        "{{ }} ⟨langle ⟩rangle \u2329langle \u232arangle \u3008langle \u3009rangle ⌊lfloor ⌋rfloor "
        "⌈lceil ⌉rceil ‖| ∥|"
    )
    | {sign: sign for sign in "()[]|/"}
    | {"": ".", "∣": "|"}
)
_SYMBOLS = (
    {sign: tex for sign, tex in _DELIMITERS.items() if sign}
    | _commands(
        "## $$ %% && __ \\backslash ~sim ±pm ∓mp ×times ÷div ·cdot ⋅cdot ∙cdot ∘circ •bullet ⋆star †dagger "
        "⊕oplus ⊗otimes ⊙odot ∩cap ∪cup ∧wedge ∨vee ∖setminus ≤leq ≥geq ⩽leqslant ⩾geqslant ≠neq ≪ll ≫gg "
        "≈approx ∼sim ≃simeq ≅cong ≡equiv ∝propto ≔coloneqq ≜triangleq ≺prec ≻succ ∈in ∊in ∉notin ∋ni "
        "⊂subset ⊃supset ⊆subseteq ⊇supseteq ⊥perp ⊤top →to ←leftarrow ↔leftrightarrow "
        "⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ⟶longrightarrow ⟹Longrightarrow ↦mapsto ↑uparrow ↓downarrow "
        "∀forall ∃exists ¬neg ∅emptyset ∞infty ∂partial ∇nabla ∆Delta √surd …ldots ⋯cdots ⋮vdots ⋱ddots "
        "∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ⋃bigcup ⋂bigcap ⋀bigwedge ⋁bigvee ⨁bigoplus ⨂bigotimes"
    )
    | {"−": "-", "–": "-", "‐": "-", "∗": "*", "∕": "/", "∶": ":", "′": "'", "’": "'", "″": "''", "‴": "'''"}
    | {"^": r"\wedge", "°": r"{}^{\circ}"}
    | dict.fromkeys("\u2061\u2062\u2063\u2064\u200b", "")
)
_ACCENTS_ABOVE = _commands(
    "^hat ˆhat \u0302hat ~tilde ˜tilde ∼tilde \u0303tilde ¯bar ‾bar ˉbar \u0304bar \u0305bar _bar →vec "
    "\u20d7vec ⇀vec ˙dot .dot \u0307dot ¨ddot \u0308ddot ˇcheck \u030ccheck ˘breve \u0306breve ´acute "
    "\u0301acute `grave \u0300grave ˚mathring \u030amathring ⏞overbrace ︷overbrace ←overleftarrow "
    "ˊacute ˋgrave"
)
_ACCENTS_BELOW = _commands(
    "_underline ¯underline ‾underline \u0332underline ⏟underbrace ︸underbrace →underrightarrow"
)
_WIDE = {r"\hat": r"\widehat", r"\tilde": r"\widetilde", r"\bar": r"\overline", r"\vec": r"\overrightarrow"}
_FONTS = {
    "normal": r"\mathrm",
    "bold": r"\mathbf",
    "bold-italic": r"\boldsymbol",
    "double-struck": r"\mathbb",
    "script": r"\mathcal",
    "bold-script": r"\mathcal",
    "fraktur": r"\mathfrak",
    "bold-fraktur": r"\mathfrak",
    "sans-serif": r"\mathsf",
    "monospace": r"\mathtt",
}
_WITH_LIMITS = "det|gcd|inf|lim|liminf|limsup|max|min|Pr|sup"
_FUNCTION = re.compile(
    rf"{_WITH_LIMITS}|arc(?:cos|sin|tan)|(?:cos|cot|sin|tan)h?|arg|csc|deg|dim|exp|hom|ker|lg|ln|log|sec"
)
_TAKES_LIMITS = re.compile(rf"\\(?:{_WITH_LIMITS}|sum|(?:co)?prod|big[a-z]+|(?:under|over)brace\{{.*)")
_SIMPLE = re.compile(r"(?:\\[A-Za-z]+\{)*+(?:\\[A-Za-z]+|\\.|[^\\{}])\}*")
_TEXT_SIGNS = {sign: "\\" + sign for sign in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
}
_PHRASE = re.compile(r"[a-z]{3} [a-z]{3}")
_SPACES = re.compile(r"(?:\\[ ,]|\\quad| )*+")


def joined(pieces: Iterable[str]) -> str:
    written: list[str] = []
    for piece in filter(None, pieces):
        if written and piece[0].isalpha() and re.search(r"\\[A-Za-z]+$", written[-1][-30:]):
            written.append(" ")
        elif written and piece[0] == "'" and "^" in written[-1]:
            # A prime is a superscript, and TeX takes only one.
            written.append("{}")
        written.append(piece)
    return "".join(written)


def is_blank(tex: str) -> bool:
    return bool(_SPACES.fullmatch(tex))


def symbols(characters: str, variant: str = "") -> str:
    """Each character as a symbol of its own. `variant` is a font, by its name in MathML."""
    return joined(_symbol(character, variant) for character in unicodedata.normalize("NFC", characters))


def name(characters: str, variant: str = "") -> str:
    """One symbol, however many letters spell it."""
    if _FUNCTION.fullmatch(characters):
        return "\\" + characters
    if len(characters) > 1 and characters.isascii() and characters.isalpha():
        font = r"\mathit" if variant == "italic" else _FONTS.get(variant, r"\mathrm")
        return f"{font}{{{characters}}}"
    return symbols(characters, variant)


def text(characters: str, variant: str = "") -> str:
    """Words in a formula. Typesetters also use text for a single upright or bold symbol."""
    stripped = characters.strip()
    if not stripped:
        return "\\ " if characters else ""
    is_symbol = len(stripped) == 1 and stripped == characters
    if is_symbol or _FUNCTION.fullmatch(stripped) or (variant.startswith("bold") and " " not in characters):
        return name(stripped, variant or "normal")
    return r"\text{" + "".join(_TEXT_SIGNS.get(sign, sign) for sign in characters) + "}"


def scripted(base: str, below: str = "", above: str = "") -> str:
    below, above = ("" if is_blank(script) else script for script in (below, above))
    if not below and not above:
        return base
    primes = above if not above.strip("'") else ""
    if not base or "_" in base or "^" in base or (above and base.endswith("'")):
        base = base if _TAKES_LIMITS.fullmatch(base) else f"{{{base}}}"
    return base + primes + (f"_{{{below}}}" if below else "") + (f"^{{{above}}}" if above != primes else "")


def stacked(base: str, below: str = "", above: str = "") -> str:
    """With limits or labels under and over it."""
    if _TAKES_LIMITS.fullmatch(base) or re.fullmatch(r"\\[io]*int", base):
        return scripted(base, below, above)
    for command, label in ((r"\underset", below), (r"\overset", above)):
        if not is_blank(label):
            base = f"{command}{{{label}}}{{{base}}}"
    return base


def accented(base: str, sign: str, *, below: bool = False) -> str | None:
    """None if the sign is no accent."""
    command = (_ACCENTS_BELOW if below else _ACCENTS_ABOVE).get(sign)
    if command is None:
        return None
    return f"{command if _SIMPLE.fullmatch(base) else _WIDE.get(command, command)}{{{base}}}"


def fraction(above: str, below: str, *, bar: bool = True) -> str:
    return rf"\frac{{{above}}}{{{below}}}" if bar else rf"{{{above} \atop {below}}}"


def root(radicand: str, degree: str = "") -> str:
    return r"\sqrt" + (f"[{{{degree}}}]" if degree else "") + f"{{{radicand}}}"


def is_delimiter(sign: str) -> bool:
    return sign in _DELIMITERS


def fenced(opening: str, inside: str, closing: str) -> str:
    if (opening, closing) == ("{", "") and (rows := _only_table(inside)):
        return rf"\begin{{cases}}{rows}\end{{cases}}"
    is_tall = re.search(r"\\(?:frac|begin|atop|sum|prod|int)", inside)
    if is_tall and opening in _DELIMITERS and closing in _DELIMITERS:
        return joined([rf"\left{_DELIMITERS[opening]}", inside, rf"\right{_DELIMITERS[closing]}"])
    return joined([symbols(opening), inside, symbols(closing)])


def table(rows: Sequence[Sequence[str]], environment: str = "matrix") -> str:
    rows = [row for row in rows if any(row)]
    if len(rows) <= 1 and (environment != "matrix" or sum(map(len, rows)) <= 1):
        return joined(cell for row in rows for cell in row)
    # A bracket after the end of a row would be read as its spacing.
    lines = r" \\ ".join(re.sub(r"^(?=[\[*])", "{}", " & ".join(row)) for row in rows)
    return rf"\begin{{{environment}}}{lines}\end{{{environment}}}"


def _only_table(tex: str) -> str:
    found = re.fullmatch(r"\\begin\{\w+\}(.*)\\end\{\w+\}", tex)
    return found[1] if found and r"\begin" not in found[1] else ""


def _symbol(character: str, variant: str) -> str:
    if character.isspace():
        return ""
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    letter = letter_name(character)
    font = _FONTS.get(variant, "")
    if not letter:
        return _other(character, font)
    if letter.startswith("\\") and "{" not in letter:
        # TeX's fonts hold no Greek.
        font = r"\boldsymbol" if variant.startswith("bold") else ""
    return f"{font}{{{letter}}}" if font and "{" not in letter else letter


def _other(character: str, font: str) -> str:
    if unicodedata.category(character) in ("Mn", "Cc", "Cf", "Co"):
        return ""
    return f"{font}{{{character}}}" if character.isdigit() and font == r"\mathbf" else character


def words_and_symbols(characters: str, variant: str) -> str:
    """A run of characters in which upright letters spell names, as in `sin2x`."""
    if _PHRASE.search(characters):
        return text(characters)
    # Single spaces around signs are typed out of habit; longer gaps part two statements.
    runs = re.findall(r"\s{2,}|[A-Za-z]+|\S", characters)
    spell = name if variant == "normal" else symbols
    return joined("\\ " if run.isspace() else spell(run, variant) for run in runs)
