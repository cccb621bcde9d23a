"""From token indices back to labels: the other direction of `Labels.tags`."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from annotation.text.documents import Range, Sentence
from annotation.text.labels import Label, Labels, Link, Span


def runs(flags: Iterable[bool]) -> list[Range]:
    """The unbroken stretches of true flags."""
    found = []
    start = 0
    for flag, group in groupby(flags):
        end = start + len(list(group))
        if flag:
            found.append((start, end))
        start = end
    return found


def nearest(stretch: Range, others: Sequence[Range]) -> Range:
    """The one with the smallest gap to `stretch`; of two as near, the first."""
    return min(others, key=lambda other: max(other[0] - stretch[1], stretch[0] - other[1]))


def labels_over(
    sentence: Sentence,
    terms: Iterable[Range],
    definitions: Iterable[Range],
    pairs: Iterable[tuple[Range, Range]],
) -> Labels:
    """Labels from token ranges. Each pair is one of the terms and one of the definitions."""
    places: dict[tuple[Range, Label], int] = {}
    for term in terms:
        places.setdefault((term, "term"), len(places))
    for definition in definitions:
        places.setdefault((definition, "definition"), len(places))
    tokens = sentence.tokens
    return Labels(
        tuple(Span(tokens[start][0], tokens[end - 1][1], label) for (start, end), label in places),
        tuple(Link(places[term, "term"], places[definition, "definition"]) for term, definition in pairs),
    ).normalised()
