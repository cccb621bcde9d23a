"""A PDF's title and metadata, from its first page. The file's own properties are too often stale."""

import re
from collections.abc import Sequence
from typing import Any

from annotation.formats.manuscript import listed, year_in
from annotation.formats.pdf_blocks import Block, Body
from annotation.formats.pdf_glyphs import Page
from annotation.formats.pdf_lines import Line, text_of

ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT)(?:$|\s?[.:—–]\s?| (?=[A-Z]))")
KEYWORDS = re.compile(r"(?:key ?words(?: and phrases)?|index terms)\s?[.:—–]", re.IGNORECASE)
_ARXIV = re.compile(r"arXiv:\s?\S+\s?\[([\w.-]+)\]\s?\d+\s?\w{3}\s?(\d{4})")
_VENUE = re.compile(r"(?:Proceedings|Findings|Transactions|Journal) of .+?(?=,? (?:pages|pp\.|vol)|,|$)")
_NAME = re.compile(r"[^\W\da-z][\w.'’-]*(?: (?:[^\W\da-z][\w.'’-]*|v[ao]n|de[rnl]?|d[aiu]|l[ae])){1,4}")
_INSTITUTION = re.compile(r"Universi|Institut|Depart|School|College|Lab|Research|Cent(?:er|re)|Inc\b|Science")


def split_front(blocks: list[Block], body: Body) -> tuple[list[Line], list[Block]]:
    """The lines before the abstract or the first paragraph, and the blocks from there on."""
    first_page = [block for block in blocks if block.lines[0].page == blocks[0].lines[0].page]
    start = next((index for index, block in enumerate(first_page) if ABSTRACT.match(block.text)), None)
    if start is None:
        prose = (i for i, block in enumerate(first_page) if block.role == "text" and _is_prose(block))
        start = next(prose, len(first_page))
        while start > 1 and blocks[start - 1].role == "heading" and blocks[start - 1].lines[0].indent < 1:
            start -= 1
        if not any(line.size > body.size for block in blocks[:start] for line in block.lines):
            start = 0
    return [line for block in blocks[:start] for line in block.lines], blocks[start:]


def _is_prose(block: Block) -> bool:
    return block.lines[0].indent < 4.5 and len(re.findall(r"\b[a-z]{2,}", block.text)) >= 4


def title_and_authors(front: Sequence[Line]) -> tuple[str, list[str]]:
    worded = [line for line in front if len(line.text) > 3]
    if not worded:
        return "", []
    largest = max(line.size for line in worded)
    title = [line for line in worded if line.size == largest]
    below = sorted(
        (line for line in worded if line.baseline > title[-1].baseline), key=lambda line: line.baseline
    )
    names = [
        "".join(
            "," if g.script else ("," if g.gap > 0.7 * g.size else " " * bool(g.gap)) + g.text
            for g in line.glyphs
        )
        for line in below
        if (line.size, line.glyphs[0].font) == (below[0].size, below[0].glyphs[0].font)
    ]
    return (
        " ".join(text_of([glyph for glyph in line.glyphs if glyph.script != "^"]) for line in title),
        [
            name
            for name in listed(names, r"[,;∗*†‡&]|\band\b")
            if _NAME.fullmatch(name) and not _INSTITUTION.search(name)
        ],
    )


def imprint(page: Page, small_print: str) -> dict[str, Any]:
    """What a publisher or arXiv has stamped on the first page."""
    venue, stamp = _VENUE.search(small_print), _ARXIV.search(page.sideways)
    dated = re.search(r"(?:©|Copyright|Published|Proceedings).{0,200}", small_print)
    return {
        "year": year_in(dated[0] if dated else "") or year_in(stamp[2] if stamp else ""),
        "venue": venue[0] if venue else "arXiv" if stamp else "",
        "categories": [stamp[1]] if stamp else [],
    }
