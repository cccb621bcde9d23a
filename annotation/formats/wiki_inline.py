"""Writes one line of expanded wikitext into a passage: quotes and tags as marks, entities decoded."""

import html
import re
from collections.abc import Sequence

from annotation.formats.wiki_expansion import MARKER
from annotation.text.composing import Passage
from annotation.text.documents import MarkKind

_MARK_TAGS: dict[str, MarkKind] = {
    "i": "italic",
    "em": "italic",
    "var": "italic",
    "b": "bold",
    "strong": "bold",
    "sub": "subscript",
    "sup": "superscript",
    "mathtext": "math",
}
# Anything else in angle brackets is text, as in "a <k and k> b".
_PLAIN_TAGS = (
    "abbr|bdi|big|br|cite|code|del|dfn|font|ins|kbd|mark|noinclude|onlyinclude|q|s|samp|section|small|span"
    "|strike|tt|u|wbr|td|th|tr|math|nowiki"
)
ATTRIBUTES = r"(?:\s++[\w-]++\s*=[^<>\n\x02]*|\s*+/?\s*)>"
_MARKUP = re.compile(
    rf"{MARKER}|(?P<quotes>'{{2,}})|(?P<entity>&#?\w{{1,32}};)|__[A-Z]+__"
    rf"|<(?P<closing>/?)(?P<tag>(?i:{'|'.join(_MARK_TAGS)}|{_PLAIN_TAGS})){ATTRIBUTES}"
)
# What dropped templates, such as pronunciations, leave behind.
_EMPTY_BRACKETS = re.compile(r" \([\s,;]*\)|(?<=\()(?: ?[,;])+ ?|, ?(?=,|\.(?!\S))")


def write_line(passage: Passage, line: str, formulae: Sequence[tuple[str, bool]]) -> None:
    """Markup that is still open ends with the line, as it does in MediaWiki."""
    line = _balanced(_EMPTY_BRACKETS.sub("", line))
    opened: dict[str, tuple[int, MarkKind, str]] = {}

    def close(name: str) -> None:
        if name in opened:
            passage.mark(*opened.pop(name))

    def toggle(name: str, kind: MarkKind) -> None:
        if name in opened:
            close(name)
        else:
            opened[name] = (passage.length, kind, "")

    position = 0
    for markup in _MARKUP.finditer(line):
        passage.write(line[position : markup.start()])
        position = markup.end()
        tag = (markup["tag"] or "").lower()
        if markup["entity"]:
            passage.write(html.unescape(markup[0]))
        elif quotes := markup["quotes"]:
            passage.write("'" * (1 if len(quotes) == 4 else len(quotes) - 5))
            if len(quotes) != 2:
                toggle("'''", "bold")
            if len(quotes) not in (3, 4):
                toggle("''", "italic")
        elif markup["marker"] in ("formula", "aside"):
            fid = int(markup["value"])
            tex, display = formulae[fid]
            passage.write_formula(fid, tex, display=display, aside=markup["marker"] == "aside")
        elif markup["marker"]:
            close("link")
            if markup["value"]:
                opened["link"] = (passage.length, "link", markup["value"])
        elif tag in _MARK_TAGS and markup["closing"]:
            close(tag)
        elif tag in _MARK_TAGS:
            opened.setdefault(tag, (passage.length, _MARK_TAGS[tag], ""))
        elif tag == "br":
            passage.write(" ")
    passage.write(line[position:])
    for name in list(opened):
        close(name)


def _balanced(line: str) -> str:
    """With italics and bold both left open, one `'''` is an apostrophe and italics, as in `''f'''(x)`."""
    runs = list(re.finditer(r"'{2,}", line))
    italics = sum(len(run[0]) not in (3, 4) for run in runs)
    bolds = sum(len(run[0]) != 2 for run in runs)
    triples = [run.start() for run in runs if len(run[0]) == 3]
    if not (italics % 2 and bolds % 2 and triples):
        return line
    after_letter = (start for start in triples if re.search(r"\W\w$", line[max(0, start - 2) : start]))
    start = next(after_letter, triples[0])
    return f"{line[:start]}&#39;{line[start + 1 :]}"
