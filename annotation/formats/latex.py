"""Reads a LaTeX document with the files that it includes, or a fragment of one."""

import re
from collections.abc import Iterator

from annotation.formats.latex_expansion import Expander
from annotation.formats.latex_prose import ProseWalker
from annotation.formats.latex_vocabulary import SHORTHANDS
from annotation.formats.manuscript import Manuscript, listed, year_in
from annotation.formats.problems import InputError
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source

MAX_NAMED_COMMANDS = 30

_NOT_READ = re.compile(
    r"\\verb\*?(\W).{0,200}?\1|\\[%\\]|%.*|\\begin\{(verbatim|lstlisting|minted|comment)\}(?s:.*?)(?:\\end\{\2\}|\Z)"
)
_PART_OF_ANOTHER = re.compile(r"\\documentclass\s*(?:\[[^]]{0,300}\])?\s*\{(?:subfiles|standalone)\}")
_OPENING = re.compile(r"^[ \t]*\\(?:document(?:class|style)\b|begin\{document\}|(?:sub)*section\*?\{)", re.M)


def is_main(text: str) -> bool:
    """Whether a file is a document by itself, and not a chapter, a drawing or a list of macros."""
    text = _NOT_READ.sub("", text)
    return bool(re.search(r"\\begin\s*\{document\}", text)) and not _PART_OF_ANOTHER.search(text)


def recognises(head: str) -> bool:
    return "```" not in head and bool(_OPENING.search(head))


def read(source: Source) -> Iterator[Record]:
    expander = Expander(source, source.text())
    expander.stream.push(list(expander.stream.lex("", SHORTHANDS)))
    manuscript = Manuscript(source)
    walker = ProseWalker(expander, manuscript)
    walker.walk()
    if walker.mode == "preamble":
        raise InputError(source.name, None, r"there is a \documentclass, but no \begin{document}")
    for name, token in list(walker.unknown.items())[:MAX_NAMED_COMMANDS]:
        expander.notify(token, f"left out the unknown command {name}, and kept any text in its braces")
    if others := list(walker.unknown.values())[MAX_NAMED_COMMANDS:]:
        expander.notify(others[0], f"left out {len(others)} more unknown commands")
    fields = walker.fields
    names = [line.strip("| ").partition("|")[0] for line in fields["authors"]]
    metadata = {
        "year": year_in(" ".join(fields["year"])),
        "venue": next(iter(fields["venue"]), ""),
        "categories": listed(fields["categories"], r"[,;—·]| – "),
        "authors": listed(names, r"[,;]|\band\b"),
    }
    yield manuscript.record(" ".join(fields["title"]), metadata)


FORMAT = Format("latex", "LaTeX", read, (".tex", ".ltx", ".latex"), recognises)
