"""Labelled text as other tools keep it: what their readers hand to `foreign_records`."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from annotation.formats.offsets import CODE_POINTS, Unit
from annotation.formats.problems import Note
from annotation.formats.records import Origin
from annotation.formats.sources import Source
from annotation.text.documents import Range


@dataclass(frozen=True, slots=True)
class Where:
    """`path` tells apart the things on one line of JSON."""

    line: int | None
    path: str = ""

    def tell(self, source: Source, message: str) -> None:
        source.notify(Note(source.name, self.line, f"in {self.path}, {message}" if self.path else message))


@dataclass(frozen=True, slots=True)
class ForeignSpan:
    """Unchecked offsets in the file's unit. Links name a span by its `key`; `quote` is its text, if given."""

    ranges: tuple[Range, ...]
    label: str
    where: Where
    key: Hashable = None
    quote: str | None = None


@dataclass(frozen=True, slots=True)
class ForeignLink:
    """Direction and type are not kept: whatever joins a term and a definition pairs them."""

    one: Hashable
    other: Hashable
    where: Where


@dataclass(slots=True)
class Answer:
    """What one person or model says of a whole text. `links` is None if the file has no way to say them.

    A sentence that touches `unseen`, which counts code points, is labelled only if it has a span.
    """

    spans: list[ForeignSpan] = field(default_factory=list)
    links: list[ForeignLink] | None = None
    origin: Origin = "curated"
    author: str = ""
    confidence: float | None = None
    unseen: list[Range] = field(default_factory=list)


@dataclass(slots=True)
class ForeignText:
    """`sentences` and `tokens`, where the file gives them, are in order and count code points.

    Spans count in the first of `units`, unless only a later one fits.
    """

    text: str
    where: Where
    answers: list[Answer] = field(default_factory=list)
    units: Sequence[Unit] = (CODE_POINTS,)
    sentences: Sequence[Range] | None = None
    tokens: Sequence[Range] | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class ForeignDocument:
    title: str
    texts: list[ForeignText] = field(default_factory=list)
    collection: bool = False


class Tally:
    """For what may recur on every line: one note of each kind, at its first line, with a count."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._counts: Counter[str] = Counter()
        self._lines: dict[str, int | None] = {}

    def add(self, message: str, line: int | None) -> None:
        self._counts[message] += 1
        self._lines.setdefault(message, line)

    def report(self) -> None:
        for message, count in self._counts.items():
            more = f" (and {count - 1:,} more like it)" if count > 1 else ""
            Where(self._lines[message]).tell(self._source, message + more)
