"""The counts of Jin et al. (2013), section 5. Nothing here reads the database."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

from annotation.formats.manuscript import year_in
from annotation.text.documents import Sentence
from annotation.text.labels import Label, Labels, Span
from extraction.reports.glossary.spellings import is_acronym, is_symbol

# Raise it when the counts or their form change.
VERSION = 1
PARTS = 10
MOST_BIGRAMS, MOST_TERMS = 10, 50
KINDS = ("Variables", "Acronyms", "Words")


@dataclass(frozen=True, slots=True)
class Paper:
    """The sentences of a `collection` stand in no order."""

    venue: str
    year: int | None
    collection: bool = False

    @classmethod
    def described(cls, metadata: Mapping[str, Any], *, collection: bool = False) -> Self:
        """Metadata may have any shape."""
        venue = metadata.get("venue")
        name = " ".join(venue.split()) if isinstance(venue, str) else ""
        return cls(name, year_in(str(metadata.get("year", ""))), collection)


@dataclass(frozen=True, slots=True)
class Mention:
    """A sentence that defines an entry of the glossary, whose `name` is its `spelling` with any acronym."""

    entry: int
    spelling: str
    name: str
    document: int


@dataclass(frozen=True, slots=True)
class Figures:
    """Counts are lists of rows, which JSON keeps in order.

    `examined` are the sentences that have labels of this source, empty ones too, out of all `sentences`.
    """

    models: list[str]
    sentences: int
    examined: int
    definitions: int
    # Sentences examined, and those that define, for each tenth.
    positions: list[tuple[int, int]]
    term_lengths: list[tuple[int, int]]
    definition_lengths: list[tuple[int, int]]
    kinds: list[tuple[str, int]]
    # The commonest, and the number of all.
    term_bigrams: tuple[list[tuple[str, int]], int]
    definition_bigrams: tuple[list[tuple[str, int]], int]
    # Venue, year, documents, sentences examined, and those that define.
    cells: list[tuple[str, int | None, int, int, int]]
    # Year, definitions, and terms that no earlier year defines.
    novelty: list[tuple[int, int, int]]
    # Spelling, name, definitions and documents.
    terms: list[tuple[str, str, int, int]]


def defines(labels: Labels) -> bool:
    """A pair over two sentences counts once, in that of its definition."""
    return labels.has_pair or any(labels.spans[far.span].label == "definition" for far in labels.far_links)


class Tally:
    """Takes a project one document at a time."""

    def __init__(self) -> None:
        self._sentences = 0
        self._positions: Counter[tuple[int, bool]] = Counter()
        self._lengths: dict[Label, Counter[int]] = defaultdict(Counter)
        self._bigrams: dict[Label, Counter[str]] = defaultdict(Counter)
        self._kinds: Counter[str] = Counter()
        self._cells: dict[tuple[str, int | None], Counter[str]] = defaultdict(Counter)
        self._venues: dict[str, str] = {}

    def add_document(self, paper: Paper, labels: Sequence[Labels | None]) -> None:
        """One entry for each sentence, in reading order; None for one that was not examined."""
        self._sentences += len(labels)
        examined = [(index, defines(each)) for index, each in enumerate(labels) if each is not None]
        if not examined:
            return
        venue = self._venues.setdefault(paper.venue.casefold(), paper.venue)
        definitions = sum(is_definition for _, is_definition in examined)
        self._cells[venue, paper.year].update(documents=1, examined=len(examined), definitions=definitions)
        if not paper.collection:
            # By a sentence's middle, so that the tenths of a short document lean to neither end.
            self._positions.update(
                (PARTS * (2 * index + 1) // (2 * len(labels)), is_definition)
                for index, is_definition in examined
            )

    def add_spans(self, sentence: Sentence, labels: Labels, tags: Sequence[str] | None) -> None:
        """Half a pair counts only if it is linked to its other half."""
        linked = {far.span for far in labels.far_links}
        for number, span in enumerate(labels.spans):
            if (labels.has_pair or number in linked) and (tokens := _tokens(sentence, span)):
                self._lengths[span.label][len(tokens)] += 1
                if span.label == "term" and len(tokens) == 1:
                    self._kinds[_kind(sentence.text[slice(*sentence.tokens[tokens[0]])])] += 1
                if tags:
                    neighbours = (pair for pair in pairwise(tokens) if pair[0] + 1 == pair[1])
                    self._bigrams[span.label].update(
                        f"{tags[left]} {tags[right]}" for left, right in neighbours
                    )

    def figures(
        self, models: Iterable[str], mentions: Iterable[Mention], papers: Mapping[int, Paper]
    ) -> Figures:
        positions, cells = self._positions, self._cells
        by_term = defaultdict(list)
        for mention in mentions:
            by_term[mention.entry, mention.spelling, mention.name].append(mention.document)
        terms = [
            (spelling, name, len(found), len(set(found))) for (_, spelling, name), found in by_term.items()
        ]
        return Figures(
            models=sorted(models),
            sentences=self._sentences,
            examined=sum(cell["examined"] for cell in cells.values()),
            definitions=sum(cell["definitions"] for cell in cells.values()),
            positions=[(positions[n, False] + positions[n, True], positions[n, True]) for n in range(PARTS)],
            term_lengths=sorted(self._lengths["term"].items()),
            definition_lengths=sorted(self._lengths["definition"].items()),
            kinds=[(kind, self._kinds[kind]) for kind in KINDS],
            term_bigrams=self._commonest("term"),
            definition_bigrams=self._commonest("definition"),
            cells=[
                (*key, cell["documents"], cell["examined"], cell["definitions"])
                for key, cell in cells.items()
            ],
            novelty=_novelty([papers[document].year for document in found] for found in by_term.values()),
            terms=sorted(terms, key=lambda term: (-term[2], -term[3], term[1]))[:MOST_TERMS],
        )

    def _commonest(self, label: Label) -> tuple[list[tuple[str, int]], int]:
        counts = self._bigrams[label]
        return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:MOST_BIGRAMS], counts.total()


def _tokens(sentence: Sentence, span: Span) -> list[int]:
    return [
        index
        for index, (token_start, token_end) in enumerate(sentence.tokens)
        if any(token_start < end and start < token_end for start, end in span.ranges)
    ]


def _kind(word: str) -> str:
    variables, acronyms, words = KINDS
    return variables if is_symbol(word) else acronyms if is_acronym(word) else words


def _novelty(years_by_term: Iterable[Sequence[int | None]]) -> list[tuple[int, int, int]]:
    definitions: Counter[int] = Counter()
    new: Counter[int] = Counter()
    for years in years_by_term:
        if known := [year for year in years if year is not None]:
            definitions.update(known)
            new[min(known)] += 1
    return [(year, definitions[year], new[year]) for year in sorted(definitions)]
