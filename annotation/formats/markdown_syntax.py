"""CommonMark with what scientific writers add to it: formulae, roles, citations, tables and footnotes."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from annotation.formats.latex_vocabulary import EQUATIONS
from annotation.text.tokenising import is_mathematics

MAX_NESTING = 50
MAX_FORMULA_LINES = 100

_ENVIRONMENT = rf"\\begin\{{((?:{'|'.join(EQUATIONS)})\*?)\}}"
_BLOCK_OPENING = re.compile(rf"\$\$|\\\[|{_ENVIRONMENT}")
_LABEL = re.compile(r"\s*(?:\([\w:.-]+\)|\{#[^{}]*\})?\s*")
# Each alternative stops at the next opening of its own kind, so a line of openings is read in linear time.
_FORMULA = re.compile(
    r"""\$\$ (?P<dollars> (?:[^$\\]|\\.|\$(?!\$))++ ) \$\$ (?:\ ?\{\#[\w:.-]+\})?
       | \$` (?P<ticks> [^`]++ ) `\$
       | \$ (?P<dollar> (?:\\text\w*+\{[^{}]{0,200}+\}|[^$\\`]|\\.)++ ) \$
       | \\\\?\( (?P<parentheses> (?:[^\\]|\\(?!\\?[()]))++ ) \\\\?\)
       | \\\\?\[ (?P<brackets> (?:[^\\]|\\\\\[\d|\\(?!\\?[][]))++ ) \\\\?\]""",
    re.VERBOSE | re.DOTALL,
)
_TEX_SIGN = re.compile(r"[\\^_=<>+]")
_ROLE = re.compile(r"(?::(?P<colons>[a-z_]{2,12}):|\{(?P<braces>[a-z:]{2,12})\})`(?P<content>[^`]{1,500})`")
_CITATION = re.compile(r"\[(?:[^][@]{0,40}[ ;])?-?@\w[^][]{0,300}\](?![(\[])")
_KEY = re.compile(
    r"(?<![\w/])@(?:(?P<label>(?:fig|eq|sec|tbl|thm|def|lem)[-:])|[A-Za-z_:]+\d{4})(?:[\w:-]*\w)?"
)


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable(["table", "strikethrough"])
    markdown.use(footnote_plugin, move_to_end=False, always_match_refs=True)
    markdown.use(deflist_plugin).use(admon_plugin)
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    markdown.block.ruler.before("fence", "formula", _block_formula, {"alt": interrupts})
    markdown.inline.ruler.before("escape", "formula", _inline_formula)
    markdown.inline.ruler.before("link", "pointer", _pointer)
    return markdown


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _block_formula(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """Claim a formula's lines before one that begins with `-` or `=` is taken for a list or a heading."""
    opening = _BLOCK_OPENING.match(_line(state, first))
    if not opening or state.is_code_block(first):
        return False
    closing = rf"\end{{{opening[1]}}}" if opening[1] else {"$$": "$$", r"\[": r"\]"}[opening[0]]
    lines = []
    for number in range(first, min(limit, first + MAX_FORMULA_LINES)):
        line = _line(state, number)[opening.end() if number == first else 0 :]
        inside, closed, after = line.partition(closing)
        lines.append(inside)
        if closed:
            tex = "\n".join(lines)
            escaped_brackets = closing == r"\]" and number == first and not _TEX_SIGN.search(tex)
            if escaped_brackets or not _LABEL.fullmatch(after):
                return False
            if not silent:
                token = state.push("formula", "", 0)
                token.content = opening[0] + tex + closing if opening[1] else tex
                token.info, token.map, state.line = "display", [first, number + 1], number + 1
            return True
        if (
            not line
            and number > first
            and state.src[state.bMarks[first] : state.eMarks[first]].strip() != "$$"
        ):
            break
    return False


def _inline_formula(state: StateInline, silent: bool) -> bool:
    match = _FORMULA.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    kind = str(match.lastgroup)
    if kind == "dollar" and not is_mathematics(state.src, *match.span()):
        return False
    # Converters escape the brackets of "[1]" in the same way.
    if kind == "brackets" and not _TEX_SIGN.search(match[kind]):
        return False
    if kind == "parentheses" and not is_mathematics(f"$ {match[kind]} $", 0, len(match[kind]) + 4):
        return False
    if not silent:
        token = state.push("formula", "", 0)
        token.content, token.info = match[kind], "display" if kind in ("dollars", "brackets") else ""
    state.pos = match.end()
    return True


def _pointer(state: StateInline, silent: bool) -> bool:
    """A role of Sphinx or MyST, or Pandoc's citation or cross-reference."""
    place = state.src, state.pos, state.posMax
    if match := _ROLE.match(*place):
        role, content = match["colons"] or match["braces"], match["content"]
    elif match := _CITATION.match(*place) or _KEY.match(*place):
        key = _KEY.search(match[0])
        role, content = "ref" if key and key["label"] else "cite", ""
    else:
        return False
    if not silent:
        token = state.push("role", "", 0)
        token.info, token.content = role, content
    state.pos = match.end()
    return True
