"""What changed between two texts, line by line and then word by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

CONTEXT_LINES = 2
# Comparing takes quadratic time at worst, so a longer stretch is shown as replaced whole.
MOST_PARTS = 2000
PART = re.compile(r"\w+|\s+|.")
FORMATS = {"same": "{}", "old": "<del>{}</del>", "new": "<ins>{}</ins>"}


def _stretches(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each stretch of the old text with what stands in its place."""
    if max(len(old), len(new)) > MOST_PARTS:
        yield "".join(old), "".join(new)
        return
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield "".join(old[start:end]), "".join(new[new_start:new_end])


def _pieces(old: str, new: str) -> Iterator[tuple[str, str]]:
    old_lines, new_lines = (f"{text.strip()}\n".splitlines(keepends=True) for text in (old, new))
    for before, after in _stretches(old_lines, new_lines):
        if before == after:
            lines = before.splitlines(keepends=True)
            if len(lines) > 2 * CONTEXT_LINES + 1:
                lines[CONTEXT_LINES:-CONTEXT_LINES] = ["⋮\n"]
            yield "same", "".join(lines)
            continue
        for gone, come in _stretches(PART.findall(before), PART.findall(after)):
            yield from [("same", gone)] if gone == come else [("old", gone), ("new", come)]


def changes_html(old: str, new: str) -> SafeString:
    """For an element that keeps line breaks."""
    pieces = ((format_html(FORMATS[kind], text),) for kind, text in _pieces(old, new) if text)
    return format_html_join("", "{}", pieces)
