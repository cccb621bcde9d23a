"""The TeX of a formula in XML or HTML: the author's own where the file has it, else from its MathML."""

import re
from itertools import groupby

from annotation.formats import math_writing as tex
from annotation.formats.xml_trees import Element, name_of, text_of

_TEX_ENCODINGS = ("application/x-tex", "application/x-latex", "tex", "latex")
_WRAPPINGS = (("$$", "$$"), ("$", "$"), (r"\[", r"\]"), (r"\(", r"\)"))
_ENVIRONMENT = re.compile(r"\\(?:begin|end)\{(?:equation\*?|displaymath|math)\}")
_COMMENT_OR_LABEL = re.compile(r"\\(?:label|tag\*?)\{[^{}]*\}|\\no(?:number|tag)\b|%[^\n]*+\n|(\\.|%[^\n]*+)")
# Publishers' own commands for bold and for upright Greek.
_HOUSE_STYLE = re.compile(
    r"\\(?:(varvec|mathbfit)|[uU]p(?!(?:arrow|downarrow|lus|silon|harpoon[a-z]*|uparrows)\b)([A-Za-z]+))\b"
)
_UNSEEN = {"annotation", "annotation-xml", "mphantom", "maligngroup", "malignmark", "none", "mprescripts"}
_UPRIGHT_LETTER = re.compile(r"\\mathrm\{[A-Za-z]\}")
_SIZED = re.compile(r"-?\d*\.?\d+")


def authors_tex(written: str) -> str:
    """Without the preamble, delimiters, labels and comments around the formula itself."""
    body = written.rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0]
    body = _ENVIRONMENT.sub("", _COMMENT_OR_LABEL.sub(lambda found: found[1] or " ", body)).strip()
    for opening, closing in _WRAPPINGS:
        if body.startswith(opening) and body.endswith(closing):
            body = body[len(opening) : -len(closing)].strip()
            break
    if styled := re.fullmatch(r"\{\\(?:display|text)style\b(.*)\}", body, re.DOTALL):
        # Wikipedia wraps every formula like this.
        body = styled[1] if _is_balanced(styled[1]) else body
    body = _HOUSE_STYLE.sub(_in_plain_tex, body)
    return body.strip().removeprefix(r"\displaystyle").strip()


def tex_of(math: Element) -> str:
    """Nothing if the element holds neither TeX nor presentation markup."""
    semantics = math[0] if len(math) == 1 and name_of(math[0]) == "semantics" else math
    for child in semantics:
        if name_of(child) == "annotation" and child.get("encoding", "").lower() in _TEX_ENCODINGS:
            return authors_tex(child.text or "")
    # Publishers also put spoken forms there, such as "x squared".
    described = math.get("alttext", "")
    if "ltx_Math" in math.get("class", "") or re.search(r"\\[A-Za-z]|[_^]\{", described):
        return authors_tex(described)
    return _converted(math, "")


def _in_plain_tex(command: re.Match[str]) -> str:
    if command[1]:
        return r"\boldsymbol"
    return "\\" + (command[2].capitalize() if command[0][1] == "U" else command[2])


def _is_balanced(body: str) -> bool:
    depth = 0
    for sign in re.findall(r"\\.|[{}]", body):
        depth += {"{": 1, "}": -1}.get(sign, 0)
        if depth < 0:
            return False
    return True


def _converted(element: Element, variant: str) -> str:
    kind = name_of(element)
    variant = element.get("mathvariant", variant)
    match kind:
        case _ if kind in _UNSEEN or kind == "apply":
            return ""
        case "mi" | "mo" | "mn" | "ci" | "cn" if not len(element):
            return tex.name(text_of(element), variant)
        case "mtext" | "ms":
            return tex.text(re.sub(r"\s+", " ", "".join(map(str, element.itertext()))), variant)
        case "mspace":
            return _space(element.get("width", ""))
        case "semantics" | "maction":
            return _converted(element[0], variant) if len(element) else ""
        case "mtable":
            return _table(element, variant)
    parts = [_converted(child, variant) for child in element]
    first, second, third = [*parts, "", "", ""][:3]
    match kind:
        case "msub" | "msubsup":
            return tex.scripted(first, second, third)
        case "msup":
            return tex.scripted(first, "", second)
        case "munder" | "mover":
            sign = text_of(element[1]) if len(element) > 1 else ""
            limits = (second, "") if kind == "munder" else ("", second)
            return tex.accented(first, sign, below=kind == "munder") or tex.stacked(first, *limits)
        case "munderover":
            return tex.stacked(first, second, third)
        case "mfrac":
            return tex.fraction(first, second, bar=_length(element.get("linethickness", "1")) != 0)
        case "msqrt":
            return tex.root(tex.joined(parts))
        case "mroot":
            return tex.root(first, second)
        case "mmultiscripts":
            return _multiscripts(element, parts)
        case "mfenced":
            return _fenced(element, parts)
        case "menclose" if element.get("notation") == "top":
            return rf"\overline{{{tex.joined(parts)}}}"
    return _row(element, parts)


def _row(element: Element, parts: list[str]) -> str:
    """Brackets at its ends grow with what they hold."""
    if len(parts) > 1 and (opening := _bracket(element[0])) and opening in "([{|‖⟨":
        if closing := _bracket(element[-1]):
            return tex.fenced(opening, _spelled(parts[1:-1]), closing)
        if opening == "{" and name_of(element[1]) == "mtable" and not any(parts[2:]):
            return tex.fenced(opening, parts[1], "")
    return _spelled(parts)


def _spelled(parts: list[str]) -> str:
    """Some programs write an upright word letter by letter."""
    return tex.joined(
        tex.name("".join(letter[-2] for letter in run), "normal") if is_word else tex.joined(run)
        for is_word, run in groupby(filter(None, parts), lambda part: bool(_UPRIGHT_LETTER.fullmatch(part)))
    )


def _bracket(element: Element) -> str:
    sign = text_of(element) if name_of(element) == "mo" else ""
    return sign if tex.is_delimiter(sign) and element.get("stretchy") != "false" else ""


def _fenced(element: Element, parts: list[str]) -> str:
    separators = "".join(element.get("separators", ",").split())
    inside = parts[:1]
    for index, part in enumerate(parts[1:]):
        inside += [tex.symbols(separators[index : index + 1] or separators[-1:]), part]
    return tex.fenced(element.get("open", "(").strip(), tex.joined(inside), element.get("close", ")").strip())


def _multiscripts(element: Element, parts: list[str]) -> str:
    split = next((n for n, child in enumerate(element) if name_of(child) == "mprescripts"), len(parts))
    after, before = parts[1:split], parts[split + 1 :]
    return tex.joined(
        [
            tex.scripted("", tex.joined(before[::2]), tex.joined(before[1::2])),
            tex.scripted("".join(parts[:1]), tex.joined(after[::2]), tex.joined(after[1::2])),
        ]
    )


def _table(element: Element, variant: str) -> str:
    rows = []
    for row in element:
        # The first cell of a labelled row is its number.
        cells = list(row)[name_of(row) == "mlabeledtr" :]
        rows.append([_converted(cell, variant) for cell in cells])
    parent = element.getparent()
    is_layout = element.get("displaystyle") == "true" or (parent is not None and name_of(parent) == "math")
    return tex.table(rows, "aligned" if is_layout else "matrix")


def _space(width: str) -> str:
    size = _length(width) or 0
    if size <= 0:
        return ""
    ems = size if width.endswith("em") else size / 10
    return r"\quad" if ems >= 1 else "\\ " if ems > 0.25 else r"\,"


def _length(written: str) -> float | None:
    number = _SIZED.match(written[:20].strip())
    return float(number[0]) if number else None
