from dataclasses import dataclass

from hypothesis import given
from hypothesis import strategies as st

from annotation.labels.inheritance import carried, without_stretch
from annotation.text.labels import FarLink, Labels, Link, Span


@dataclass(frozen=True)
class Stretch:
    public_id: str
    start: int
    end: int


def split(labels, at, length=40):
    """Words of three letters and a space, in a sentence that starts at 100."""
    parts = [Stretch("left", 100, 99 + at), Stretch("right", 100 + at, 99 + length)]
    return list(zip(parts, carried([(Stretch("whole", 100, 99 + length), labels)], parts, {}), strict=True))


def join(sources):
    whole = Stretch("joined", sources[0][0].start, sources[-1][0].end)
    return carried(sources, [whole], {part.public_id: part.start for part, _ in sources})[0]


def test_a_cut_span_becomes_two_and_both_stay_linked():
    pair = Labels((Span(0, 3, "term"), Span(8, 19, "definition")), (Link(0, 1),))
    (_, left), (_, right) = split(pair, 12)
    assert left == Labels(
        (Span(0, 3, "term"), Span(8, 11, "definition")), (Link(0, 1),), (FarLink(0, "right", 0, 7),)
    )
    assert right == Labels((Span(0, 7, "definition"),), (), (FarLink(0, "left", 0, 3),))


@st.composite
def answers(draw):
    """Linked pairs of spans that do not touch, over ten words."""
    edges = sorted(draw(st.sets(st.integers(0, 10), min_size=4, max_size=8)))
    stretches = list(zip(edges[::2], edges[1::2], strict=False))
    labels = draw(st.permutations(["term", "definition"] * 2))
    spans = [
        Span(4 * start, 4 * end - 1, label) for (start, end), label in zip(stretches, labels, strict=False)
    ]
    possible = [
        Link(term, definition)
        for term, first in enumerate(spans)
        for definition, second in enumerate(spans)
        if (first.label, second.label) == ("term", "definition")
    ]
    return Labels(tuple(spans), tuple(link for link in possible if draw(st.booleans()))).normalised()


@given(answers(), st.integers(1, 9))
def test_a_join_undoes_a_split(labels, word):
    assert join(split(labels, 4 * word)) == labels


def test_pieces_go_to_their_own_sides():
    (_, left), (_, right) = split(Labels((Span.over([(0, 3), (8, 11), (20, 23)], "definition"),)), 16)
    assert (left.spans[0].ranges, right.spans[0].ranges) == (((0, 3), (8, 11)), ((4, 7),))


def test_a_link_to_a_third_sentence_stays_and_one_to_somebody_elses_span_brings_it_along():
    labels = Labels((Span(0, 3, "definition"),), (), (FarLink(0, "left", 4, 7), FarLink(0, "third", 0, 3)))
    joined = join([(Stretch("left", 0, 11), Labels()), (Stretch("right", 12, 23), labels)])
    assert joined == Labels(
        (Span(4, 7, "term"), Span(12, 15, "definition")), (Link(0, 1),), (FarLink(1, "third", 0, 3),)
    )


def test_a_stretch_takes_its_spans_links_with_it():
    spans = (Span(0, 3, "term"), Span(4, 7, "definition"), Span(8, 11, "term"))
    labels = Labels(spans, (Link(0, 1), Link(2, 1)), (FarLink(0, "a", 0, 1), FarLink(2, "b", 0, 1)))
    assert without_stretch(labels, 0, 3) == Labels(spans[1:], (Link(1, 0),), (FarLink(1, "b", 0, 1),))
