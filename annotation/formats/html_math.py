"""Finds the formulae of a web page, however they were typeset."""

import re

from annotation.formats import math_writing
from annotation.formats.mathml import authors_tex, tex_of
from annotation.formats.xml_trees import Element, name_of

_PICTURE_CLASSES = {"math", "tex", "latex", "formulaInl", "formulaDsp", "equation"}
_WRAPPERS = {"katex", "katex-display", "mwe-math-element"}
_DISPLAYED = {"katex-display", "mwe-math-element-block", "mwe-math-fallback-image-display", "formulaDsp"}


def classes_of(element: Element) -> set[str]:
    return set(element.get("class", "").split())


def is_rendering(element: Element) -> bool:
    """What MathJax 2 draws beside the script that holds the formula."""
    return name_of(element) in ("span", "div") and element.get("class", "").startswith(
        ("MathJax", "mjx-chtml")
    )


def formula_in(element: Element) -> tuple[str, bool] | None:
    """The TeX, which is empty for a mere picture, and whether it is displayed. None for other elements."""
    name, classes = name_of(element), classes_of(element)
    if name == "math":
        return tex_of(element), element.get("display") == "block"
    if name == "script" and (kind := element.get("type", "")).startswith("math/tex"):
        written = re.sub(r"%\s?<!\[CDATA\[|%\s?]]>", "", element.text or "")
        return authors_tex(written), "mode=display" in kind
    if name == "img" and classes & _PICTURE_CLASSES:
        return authors_tex(element.get("alt", "")), bool(classes & _DISPLAYED)
    if name == "mjx-container" or classes & _WRAPPERS:
        return _typeset(element)
    if name == "div" and "math" in classes and element.find(".//img") is not None:
        return _typeset(element)[0], True
    if is_rendering(element) and _is_for_mathml(element):
        return _typeset(element)
    if name == "table" and classes & {"ltx_equation", "ltx_equationgroup"}:
        rows = [[tex_of(math) for math in row.iter("math")] for row in element.iter("tr")]
        return math_writing.table(rows, "aligned"), True
    return None


def _is_for_mathml(rendering: Element) -> bool:
    script = rendering.getnext()
    return script is not None and script.get("type") == "math/mml"


def _typeset(wrapper: Element) -> tuple[str, bool]:
    display = wrapper.get("display") == "true" or bool(classes_of(wrapper) & _DISPLAYED)
    for part in wrapper.iter():
        if written := part.get("data-latex"):
            return authors_tex(written), display
        if name_of(part) == "math":
            return tex_of(part), display or part.get("display") == "block"
        if name_of(part) == "img":
            return authors_tex(part.get("alt", "")), display or bool(classes_of(part) & _DISPLAYED)
    return "", display
