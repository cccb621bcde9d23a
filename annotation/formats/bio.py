"""Spans as one tag for each token: IOB1, IOB2, BIOES, BILOU, or bare labels."""

import re
from collections.abc import Iterator, Sequence

from annotation.formats.foreign import ForeignSpan, Where
from annotation.formats.foreign_cutting import touched
from annotation.text.documents import Range
from annotation.text.labels import Labels

OUTSIDE = ("O", "o", "_", "")
_PREFIXED = re.compile(r"([BIESULM])(?:[-_](.+))?", re.IGNORECASE)
_FURTHER_TAG = re.compile(r"[,|](?=[BIESUL]-)")


def is_tag(cell: str) -> bool:
    return cell in ("O", "o", "T", "D", "TERM", "DEF") or (
        len(cell) > 2 and cell[1] == "-" and bool(_PREFIXED.fullmatch(cell))
    )


def spans_from_tags(
    tokens: Sequence[Range], tags: Sequence[str], lines: Sequence[int]
) -> Iterator[ForeignSpan]:
    """One sentence's spans. A cell may hold several tags, with commas between."""
    found: list[tuple[int, int, str]] = []
    opened: dict[str, int] = {}
    for index, cell in enumerate(tags):
        going_on = {}
        for tag in () if cell in OUTSIDE else _FURTHER_TAG.split(cell):
            match = _PREFIXED.fullmatch(tag)
            prefix, label = (match[1].upper(), match[2] or "untyped") if match else ("I", tag)
            first = opened.pop(label) if label in opened and prefix not in "BSU" else index
            if prefix in "ELSU":
                found.append((first, index, label))
            else:
                going_on[label] = first
        found += [(first, index - 1, label) for label, first in opened.items()]
        opened = going_on
    found += [(first, len(tags) - 1, label) for label, first in opened.items()]
    for first, last, label in sorted(found):
        yield ForeignSpan(((tokens[first][0], tokens[last][1]),), label, Where(lines[first]))


def tags_from_labels(labels: Labels, tokens: Sequence[Range]) -> list[str]:
    """IOB2. Where spans overlap, a term wins over a definition, and a short span over a long one."""
    owners: list[tuple[int, int, str] | None] = [None] * len(tokens)
    for span in sorted(labels.spans, key=lambda span: (span.label == "term", span.start - span.end)):
        for start, end in span.ranges:
            for index in touched(tokens, start, end):
                owners[index] = start, end, span.label
    return [
        "O" if owner is None else f"{'I' if owner == before else 'B'}-{owner[2]}"
        for before, owner in zip([None, *owners], owners, strict=False)
    ]
