"""Reads plain text: blank lines part paragraphs, and formulae stand between TeX's delimiters."""

import re
from collections.abc import Iterator
from itertools import count

from annotation.formats.naming import title_and_suffix
from annotation.formats.problems import InputError
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.text.composing import Passage, compose
from annotation.text.splitting import SentenceTooLongError
from annotation.text.tokenising import find_formulae

_BLANK_LINES = re.compile(r"\n\s*\n")
_DELIMITED = re.compile(
    r"(?P<touching>(?<!\$)\$[^$\s]++(?:\$\$[^$\s]++)+\$(?!\$))"
    r"|\$\$(?:[^$]|\$(?!\$))++\$\$"
    r"|(?<!\\)\\\[(?:[^\\]|\\[^][])++\\\]"
    r"|(?<!\\)\\\((?P<inline>(?:[^\\]|\\[^()])++)\\\)"
)
_BULLET = re.compile(r"[ \t]*(?:[-*•]|\d{1,2}[.)])[ \t]+")


def read(source: Source) -> Iterator[Record]:
    text = source.text()
    passages: list[Passage] = []
    fids = count()
    for paragraph in _BLANK_LINES.split(text):
        passages.append(Passage())
        for piece, kind in prose_and_formulae(paragraph):
            if kind == "text":
                _write_lines(passages, piece)
            elif kind == "inline":
                passages[-1].write_formula(next(fids), piece)
            else:
                passages.append(Passage("display", opens_paragraph=False))
                passages[-1].write_formula(next(fids), piece, display=True)
                passages.append(Passage(opens_paragraph=False))
    try:
        yield Record(compose(title_and_suffix(source.name)[0], passages).document)
    except SentenceTooLongError as error:
        raise InputError(source.name, _line_of(error.beginning, text), str(error)) from error


def prose_and_formulae(paragraph: str) -> Iterator[tuple[str, str]]:
    """The paragraph's stretches, each with its kind: text, inline or display."""
    paragraph = "\n" + paragraph
    position = 0
    for match in _DELIMITED.finditer(paragraph):
        if match["touching"]:
            # In $a$$b$$c$ no formula is displayed.
            continue
        yield from _dollar_pieces(paragraph[position : match.start()])
        yield match[0][2:-2], "inline" if match["inline"] else "display"
        position = match.end()
    yield from _dollar_pieces(paragraph[position:])


def _dollar_pieces(text: str) -> Iterator[tuple[str, str]]:
    position = 0
    for start, end in find_formulae(text):
        yield text[position:start], "text"
        yield text[start + 1 : end - 1], "inline"
        position = end
    yield text[position:], "text"


def _write_lines(passages: list[Passage], text: str) -> None:
    """Line ends are spaces, except before a list item."""
    first, *lines = text.split("\n")
    passages[-1].write(first)
    for line in lines:
        passage = passages[-1]
        bullet = _BULLET.match(line)
        # A wrapped line may begin with a dash or a number by chance, so a list needs an opening.
        tail = "".join(passage.parts[-2:]).rstrip()
        if bullet and (passage.kind == "item" or not tail or tail.endswith((":", ".", "where"))):
            passages.append(Passage("item", opens_paragraph=False))
            passages[-1].write(line[bullet.end() :])
        else:
            passage.write(" " + line)


def _line_of(beginning: str, text: str) -> int | None:
    found = re.search(r"\s+".join(map(re.escape, beginning.strip("$").split()[:3])), text)
    return text.count("\n", 0, found.start()) + 1 if found else None


FORMAT = Format("text", "Plain text with $…$ formulae", read)
