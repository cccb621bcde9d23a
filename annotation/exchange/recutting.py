"""A file's labels for a stored document that has its letters, with other spaces or other sentences."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from annotation.corpora.selectors import DocumentText
from annotation.formats.records import Record
from annotation.labels.inheritance import carried
from annotation.text.documents import Range
from annotation.text.labels import FarLink, Labels, Span


@dataclass(frozen=True)
class _Stretch:
    """A sentence of the file, where it lies in the stored document."""

    public_id: str
    start: int
    end: int


class _Letters:
    """Sentences, counted in the signs that are not white space. Those are the same on both sides."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        bare = ["".join(text.split()) for text in texts]
        self.all = "".join(bare)
        self.starts = list(accumulate(map(len, bare), initial=0))

    def before(self, sentence: int, offset: int) -> int:
        return self.starts[sentence] + sum(map(len, self.texts[sentence][:offset].split()))

    def place(self, letter: int) -> tuple[int, int]:
        sentence = bisect_right(self.starts, letter) - 1
        offsets = [offset for offset, sign in enumerate(self.texts[sentence]) if not sign.isspace()]
        return sentence, offsets[letter - self.starts[sentence]]

    def sentences(self, start: int, end: int) -> range:
        return range(bisect_right(self.starts, start) - 1, bisect_left(self.starts, end))


def _blocks(theirs: _Letters, ours: _Letters) -> Iterator[tuple[range, range]]:
    """The sentences of each side between two cuts that both make."""
    start = 0
    for end in sorted({*theirs.starts} & {*ours.starts})[1:]:
        yield theirs.sentences(start, end), ours.sentences(start, end)
        start = end


def recut(record: Record, text: DocumentText) -> tuple[Record, int] | None:
    """Its labels on the stored sentences, and how many of its labelled sentences did not fit in whole.

    A stored sentence gets labels if one author labelled all of it. None if the letters are not the same.
    """
    sentences, rows = record.document.sentences, text.sentences
    theirs, ours = _Letters([each.text for each in sentences]), _Letters([row.text for row in rows])
    if theirs.all != ours.all:
        return None
    numbers = {sentence.id: number for number, sentence in enumerate(sentences)}
    starts = {row.public_id: row.start for row in rows}

    def located(sentence: int, start: int, end: int, origin: int = 0) -> Range:
        first, low = ours.place(theirs.before(sentence, start))
        last, high = ours.place(theirs.before(sentence, end) - 1)
        return rows[first].start + low - origin, rows[last].start + high + 1 - origin

    def led(far: FarLink) -> FarLink:
        place = text.place(*located(numbers[far.sentence], far.start, far.end))
        return FarLink(far.span, rows[place.sentence].public_id, place.start, place.end)

    def source(number: int) -> tuple[_Stretch, Labels]:
        labels = record.labellings[number].labels
        whole = _Stretch("", *located(number, 0, len(sentences[number].text)))
        spans = (
            Span.over([located(number, *piece, whole.start) for piece in span.ranges], span.label)
            for span in labels.spans
        )
        far_links = (led(far) for far in labels.far_links if far.sentence in numbers)
        return whole, Labels(tuple(spans), labels.links, tuple(far_links))

    labellings = {}
    unplaced: set[int] = set()
    for given, stored in _blocks(theirs, ours):
        sources = [source(number) for number in given if number in record.labellings]
        for index, labels in zip(stored, carried(sources, [rows[n] for n in stored], starts), strict=True):
            parts = theirs.sentences(ours.starts[index], ours.starts[index + 1])
            found = [record.labellings[number] for number in parts if number in record.labellings]
            if len(found) == len(parts) and len({(each.origin, each.author) for each in found}) == 1:
                labellings[index] = replace(found[0], labels=labels)
            else:
                unplaced.update(number for number in parts if number in record.labellings)
    return Record(text.pure, labellings), len(unplaced)
