"""Markdown without HTML or images, and with `$…$` formulae and `[ring]{.term}` marks for examples."""

import re
from collections.abc import Sequence
from functools import lru_cache

from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from annotation.corpora.markup import formula_html

# The page and the editor's dialog both have two levels of heading above the text.
TOP_HEADING = 3
# As in Pandoc, so that "$5 and $6" is no formula.
FORMULA = re.compile(r"\$(?!\s)((?:\\.|[^$`\\\n]){1,500})(?<!\s)\$(?!\d)")
MARK = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]{0,500}\]){1,1000})\]\{\.(term|definition)\}")


def _formula(state: StateInline, silent: bool) -> bool:
    found = FORMULA.match(state.src, state.pos, state.posMax)
    if found:
        if not silent:
            state.push("html_inline", "", 0).content = formula_html(found[1])
        state.pos = found.end()
    return bool(found)


def _mark(state: StateInline, silent: bool) -> bool:
    found = MARK.match(state.src, state.pos, state.posMax)
    if found:
        if not silent:
            limit = state.posMax
            state.push("mark_open", "mark", 1).attrSet("class", found[2])
            state.pos, state.posMax = found.span(1)
            state.md.inline.tokenize(state)
            state.push("mark_close", "mark", -1)
            state.posMax = limit
        state.pos = found.end()
    return bool(found)


def _fit_the_page(tokens: Sequence[Token]) -> None:
    headings = [token for token in tokens if token.type.startswith("heading")]
    shift = TOP_HEADING - min((int(token.tag[1]) for token in headings), default=0)
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) + shift, 6)}"
    for token in tokens:
        # A column's alignment comes as a style attribute, which the content security policy forbids.
        if token.attrs.pop("style", "") == "text-align:right":
            token.attrSet("class", "number")


@lru_cache(maxsize=32)
def rendered(markdown: str) -> SafeString:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    parser.inline.ruler.before("escape", "formula", _formula)
    parser.inline.ruler.before("link", "mark", _mark)
    tokens = parser.parse(markdown)
    _fit_the_page(tokens)
    return SafeString(parser.renderer.render(tokens, parser.options, {}))
