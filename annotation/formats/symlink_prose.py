"""Makes a Symlink paragraph readable, and keeps track of its offsets.

The corpus is LaTeX that went through a tokeniser (`\\ cite { key }`) and was cut at arbitrary places,
so a LaTeX parser cannot read it.
"""

import contextlib
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from annotation.text.composing import Passage

_MAX_FORMULA = 5_000
_BODY = rf".{{1,{_MAX_FORMULA}}}?"
_OPTION = r"(?:\s*\[[^][]{0,80}\])"
_GROUP = r"(?:\s*\{[^{}]{0,300}\})"
_MARKUP = re.compile(
    rf"""
      \$\$(?P<dollars>{_BODY})\$\$ | \\\[(?P<brackets>{_BODY})\\\s?\]
    | \$(?P<inline>(?:[^$\\]|\\.){{1,{_MAX_FORMULA}}}+)\$ | \\\((?P<parentheses>{_BODY})\\\s?\)
    | \\begin\{{(?P<name>equation|displaymath|align|eqnarray|multline|gather|flalign)\*?\}}
        (?P<environment>{_BODY}) \\\s?end\s*\{{\s*(?P=name)[\s*]*\}}
    | \\begin\{{(?P<drawing>tikzpicture|tabular|verbatim|algorithmic)\}} .*? (?:\\end\{{(?P=drawing)\}}|\Z)
    | (?P<citation>\\\s?cite[a-z]*\*?{_OPTION}{{0,2}}{_GROUP})
    | (?P<reference>\\\s?(?:eq|auto|[cC])?ref{_GROUP})
    | \\\s?(?:begin|end|label|includegraphics|[vh]space|color|textcolor|href|input|bibliography\w*)\*?
        {_OPTION}?{_GROUP}{_OPTION}?
    | \\\s?(?P<sign>[%&#_$])
    | (?P<space>\\\\|\\[,;]|~)
    | \\\s(?:item|centering|noindent|caption|emph|text[a-z]{{2}}|footnote)\b
    | \\[a-zA-Z]+\*? | \\["'`^@!]? | [{{}}]
    | (?P<opening>``\s*) | (?P<closing>\s*+'\ ?')
    | (?P<dash>(?<=\w)\ -{{1,2}}\ (?=\w) | (?<=\$)\ -\ (?=[a-z]) | -{{2,3}})
    | (?P<mojibake>\s?[Â-ß][\x80-\xbf] | \s?[à-ï][\x80-\xbf]{{2}})
    | (?<!\s)\s++(?=[,.;:?)\]]|'s\b) | (?<=[(\[])\s+
    """,
    re.VERBOSE | re.DOTALL,
)
_REPLACEMENTS = {"citation": "[citation]", "reference": "[ref]", "space": " ", "opening": "“", "closing": "”"}
_FORMULA_GROUPS = ("dollars", "brackets", "environment", "inline", "parentheses")


@dataclass(slots=True)
class Prose:
    """By offset in the source: the passage's offset, the formula there, and whether it is inside one."""

    passage: Passage = field(default_factory=Passage)
    offsets: dict[int, int] = field(default_factory=dict)
    fids: dict[int, int] = field(default_factory=dict)
    in_formula: set[int] = field(default_factory=set)


def render(source: str, offsets: Iterable[int], fids: Iterator[int]) -> Prose:
    prose = Prose()
    passage = prose.passage
    wanted = sorted(set(offsets))

    def between(start: int, end: int) -> list[int]:
        return wanted[bisect_left(wanted, start) : bisect_left(wanted, end)]

    def copy(start: int, end: int) -> None:
        for offset in between(start, end + 1):
            passage.write(source[start:offset])
            prose.offsets[offset], start = passage.length, offset
        passage.write(source[start:end])

    position = 0
    for markup in _MARKUP.finditer(source):
        copy(position, markup.start())
        position = markup.end()
        if markup.lastgroup in _FORMULA_GROUPS:
            fid = next(fids)
            display = markup.lastgroup not in ("inline", "parentheses")
            passage.write_formula(fid, repair_tex(markup[markup.lastgroup], markup["name"]), display=display)
            prose.fids |= dict.fromkeys(between(markup.start(), position), fid)
        else:
            passage.write(_replacement(markup))
        inside = between(markup.start() + 1, position)
        prose.offsets |= dict.fromkeys(inside, passage.length)
        if markup.lastgroup in _FORMULA_GROUPS:
            prose.in_formula.update(inside)
    copy(position, len(source))
    return prose


def repair_tex(tex: str, environment: str | None = None) -> str:
    tex = re.sub(r"(?<!\\)\\\s(?=[a-zA-Z]{3})", r"\\", tex)
    tex = re.sub(rf"\\label{_GROUP}|\\(?:nonumber|notag)\b", "", tex).strip()
    if environment in ("align", "eqnarray", "flalign", "multline", "gather"):
        return rf"\begin{{aligned}} {tex} \end{{aligned}}"
    return tex


def _replacement(markup: re.Match[str]) -> str:
    if markup["sign"]:
        return markup["sign"]
    if markup["dash"]:
        return {1: "-", 2: "–", 3: "—"}[markup["dash"].count("-")]
    if markup["mojibake"]:
        with contextlib.suppress(UnicodeError):
            repaired = markup[0].encode("latin-1").decode()
            return repaired.lstrip() if repaired.endswith("’") else repaired
        return markup[0]
    return _REPLACEMENTS.get(markup.lastgroup or "", "")
