"""Labels carried from sentences to their successors, by way of document offsets."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Protocol

from annotation.text.documents import Range
from annotation.text.labels import FarLink, Label, Labels, Link, Span


class Placed(Protocol):
    """A sentence, as a stretch of its document."""

    @property
    def public_id(self) -> str: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


@dataclass(eq=False)
class _Node:
    """A span in document offsets, with what it is linked to."""

    label: Label
    ranges: list[Range]
    partners: "set[_Node]" = field(default_factory=set)
    # Sentence id, start and end of its other halves outside the text that is being reshaped.
    outside: set[tuple[str, int, int]] = field(default_factory=set)

    def link(self, other: "_Node") -> None:
        self.partners.add(other)
        other.partners.add(self)

    def within(self, start: int, end: int) -> list[Range]:
        clipped = ((max(low, start), min(high, end)) for low, high in self.ranges)
        return [(low, high) for low, high in clipped if low < high]

    def span_in(self, sentence: Placed) -> Span | None:
        ranges = self.within(sentence.start, sentence.end)
        shifted = [(start - sentence.start, end - sentence.start) for start, end in ranges]
        return Span.over(shifted, self.label) if shifted else None


def carried(
    sources: Sequence[tuple[Placed, Labels]], successors: Sequence[Placed], starts: Mapping[str, int]
) -> list[Labels]:
    """The labels of each successor. `starts` places the sentences that far links name.

    A span that is cut becomes two and a link across the cut a far link on both sides; a join undoes both.
    """
    nodes = _nodes(sources, (successors[0].start, successors[-1].end), starts)
    for (first, _), (second, _) in pairwise(sources):
        _mend_seam(nodes, first.end, second.start)
    return [_labels_of(sentence, nodes, successors) for sentence in successors]


def without_stretch(labels: Labels, start: int, end: int) -> Labels:
    """What is left without the spans that touch that stretch of the sentence."""
    kept = [index for index, span in enumerate(labels.spans) if span.end <= start or end <= span.start]
    moved = {old: new for new, old in enumerate(kept)}
    return Labels(
        tuple(labels.spans[index] for index in kept),
        tuple(
            Link(moved[link.term], moved[link.definition])
            for link in labels.links
            if link.term in moved and link.definition in moved
        ),
        tuple(
            FarLink(moved[far.span], far.sentence, far.start, far.end)
            for far in labels.far_links
            if far.span in moved
        ),
    )


def _nodes(sources: Iterable[tuple[Placed, Labels]], reach: Range, starts: Mapping[str, int]) -> list[_Node]:
    nodes: list[_Node] = []
    far_links: list[tuple[_Node, FarLink]] = []
    for sentence, labels in sources:
        own = [
            _Node(span.label, [(sentence.start + start, sentence.start + end) for start, end in span.ranges])
            for span in labels.spans
        ]
        for link in labels.links:
            own[link.term].link(own[link.definition])
        far_links += [(own[far.span], far) for far in labels.far_links]
        nodes += own

    for node, far in far_links:
        offset = starts.get(far.sentence)
        if offset is None or not reach[0] <= offset + far.start < reach[1]:
            node.outside.add((far.sentence, far.start, far.end))
            continue
        wanted = (offset + far.start, offset + far.end)
        halves = [other for other in nodes if other.label != node.label and other.within(*wanted)]
        if not halves:
            # The other half was somebody else's span.
            halves = [_Node("definition" if node.label == "term" else "term", [wanted])]
            nodes += halves
        exact = [other for other in halves if (other.ranges[0][0], other.ranges[-1][1]) == wanted]
        node.link((exact or halves)[0])
    return nodes


def _mend_seam(nodes: list[_Node], end: int, start: int) -> None:
    """Make one span of two that meet where sentences are joined, and are linked alike."""
    for head in [node for node in nodes if node.ranges[-1][1] == end]:
        likeness = (start, head.label, head.partners, head.outside)
        tail = next((n for n in nodes if (n.ranges[0][0], n.label, n.partners, n.outside) == likeness), None)
        if tail:
            head.ranges[-1:] = [(head.ranges[-1][0], tail.ranges[0][1]), *tail.ranges[1:]]
            nodes.remove(tail)
            for partner in tail.partners:
                partner.partners.remove(tail)


def _labels_of(sentence: Placed, nodes: Iterable[_Node], successors: Sequence[Placed]) -> Labels:
    spans = {node: span for node in nodes if (span := node.span_in(sentence))}
    places = {node: index for index, node in enumerate(spans)}
    links, far_links = [], []
    for node, index in places.items():
        far_links += [FarLink(index, *half) for half in node.outside]
        for partner in node.partners:
            if node.label == "term" and partner in places:
                links.append(Link(index, places[partner]))
            far_links += [
                FarLink(index, other.public_id, half.start, half.end)
                for other in successors
                if other is not sentence and (half := partner.span_in(other))
            ]
    return Labels(tuple(spans.values()), tuple(links), tuple(far_links)).normalised()
