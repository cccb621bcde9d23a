"""Turns other tools' texts, spans and relations into records. Every reader of their files ends here."""

import hashlib
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from annotation.formats.decoding import NUL_NOTE, storable
from annotation.formats.foreign import Answer, ForeignDocument, ForeignSpan, ForeignText, Tally, Where
from annotation.formats.foreign_cutting import cut, formulae_of, parts_paragraphs, touched, trimmed, united
from annotation.formats.foreign_offsets import Locator, in_word, shown
from annotation.formats.label_mapping import resolve_labels
from annotation.formats.naming import MAX_TITLE_LENGTH
from annotation.formats.problems import InputError
from annotation.formats.records import Labelling, Record
from annotation.formats.sources import Source
from annotation.text.documents import Document, Formula, Range, Sentence, is_formula
from annotation.text.labels import FarLink, Label, Labels, Link, Span
from annotation.text.rows import nearest
from annotation.text.splitting import SentenceTooLongError, check_length

MAX_ANSWERS = 50
MAX_SPANS_IN_SENTENCE = 1_000

LabelTable = Mapping[str, Label | None]


def foreign_records(source: Source, documents: Sequence[ForeignDocument], tally: Tally) -> Iterator[Record]:
    """A record holds one answer to a sentence, so a document with several comes once for each."""
    answers = [answer for document in documents for text in document.texts for answer in text.answers]
    first_lines: dict[str, int | None] = {}
    for span in (span for answer in answers for span in answer.spans):
        first_lines.setdefault(span.label, span.where.line)
        source.findings.labels[span.label] = source.findings.labels.get(span.label, 0) + 1
    table = resolve_labels(first_lines, source)
    records = []
    for document in documents:
        builder = _Builder(source, storable(document.title).strip()[:MAX_TITLE_LENGTH], table, tally)
        for text in document.texts:
            builder.add(text)
        records += builder.records(document.collection)
    tally.report()
    return iter(records)


@dataclass(slots=True)
class _Placed:
    """An answer's spans in the clean text. A key with no span was skipped, or mapped to nothing."""

    answer: Answer
    spans: dict[Span, Where] = field(default_factory=dict)
    by_key: dict[Hashable, dict[Span, None]] = field(default_factory=dict)
    unseen: list[Range] = field(default_factory=list)


class _Text:
    """A text without NULs, and its spans checked and fitted to it."""

    def __init__(self, foreign: ForeignText, source: Source) -> None:
        self.source = source
        self.text = storable(foreign.text)
        self._nuls = [match.start() for match in re.finditer("\0", foreign.text)]
        if self.text != foreign.text:
            foreign.where.tell(source, NUL_NOTE if self._nuls else "replaced a lone surrogate")
        self.sentences = None if foreign.sentences is None else self._moved(foreign.sentences)
        self.tokens = None if foreign.tokens is None else self._moved(foreign.tokens)
        self.formulae = formulae_of(self.text, self.sentences, self.tokens)
        self._locator = Locator(foreign, source)

    def _moved(self, ranges: Sequence[Range]) -> Sequence[Range]:
        if not self._nuls:
            return ranges
        moved = [(a - bisect_left(self._nuls, a), b - bisect_left(self._nuls, b)) for a, b in ranges]
        return [(start, end) for start, end in moved if start < end]

    def place(self, answer: Answer, table: LabelTable) -> _Placed:
        placed = _Placed(answer, unseen=list(self._moved(answer.unseen)))
        placed.by_key = {foreign.key: {} for foreign in answer.spans}
        wanted = [(foreign, label) for foreign in answer.spans if (label := table[foreign.label])]
        located = self._locator.locate([foreign for foreign, _ in wanted])
        for (foreign, label), ranges in zip(wanted, located, strict=True):
            if ranges is None or not (pieces := self._fitted(foreign, self._moved(ranges))):
                # The sentence that was meant must not pass for one with nothing to label.
                near = min(max(foreign.ranges[0][0], 0), len(self.text.rstrip()) - 1)
                placed.unseen.append((near - 1, near + 2))
                continue
            span = Span.over(pieces, label)
            if span in placed.spans:
                words = shown(span.text_in(self.text))
                foreign.where.tell(self.source, f"{words} is a {label} twice; kept it once")
            placed.spans.setdefault(span, foreign.where)
            placed.by_key[foreign.key][span] = None
        return placed

    def _fitted(self, foreign: ForeignSpan, ranges: Sequence[Range]) -> list[Range]:
        """Without white space at its edges, and around whole formulae."""
        pieces: list[Range] = []
        for left, right in united(ranges):
            start, end = trimmed(self.text, left, right)
            if start == end or (self.tokens is not None and not touched(self.tokens, start, end)):
                continue
            words = shown(self.text[start:end])
            if (start, end) != (left, right):
                foreign.where.tell(self.source, f"trimmed the white space around {words}")
            if foreign.quote is None and (self._cuts_word(start) or self._cuts_word(end)):
                foreign.where.tell(self.source, f"kept {words}, which cuts a word; check its offsets")
            if inside := touched(self.formulae, start, end):
                wide = min(start, self.formulae[inside[0]][0]), max(end, self.formulae[inside[-1]][1])
                if wide != (start, end):
                    foreign.where.tell(self.source, f"widened {words} to hold the whole formula")
                start, end = wide
            # brat saves a selection that runs over a line end as two fragments.
            if pieces and (gap := self.text[pieces[-1][1] : start]).isspace() and "\n" in gap:
                start = pieces.pop()[0]
            pieces.append((start, end))
        if not pieces:
            foreign.where.tell(self.source, "the span covers no word; skipped it")
        return united(pieces)

    def _cuts_word(self, offset: int) -> bool:
        return in_word(self.text, offset) and (
            self.tokens is None or bool(touched(self.tokens, offset, offset))
        )


class _Builder:
    """Gathers the texts of one document. `_layers` holds each text's first answer, its second, and so on."""

    def __init__(self, source: Source, title: str, table: LabelTable, tally: Tally) -> None:
        self._source, self._title, self._table, self._tally = source, title, table, tally
        self._sentences: list[Sentence] = []
        self._layers: defaultdict[int, dict[int, Labelling]] = defaultdict(dict)

    def add(self, foreign: ForeignText) -> None:
        if len(foreign.answers) > MAX_ANSWERS:
            raise self._error(foreign.where, f"one text has more than the limit of {MAX_ANSWERS} answers")
        text = _Text(foreign, self._source)
        answers = [text.place(answer, self._table) for answer in foreign.answers]
        spans = {span: where for placed in answers for span, where in placed.spans.items()}
        for span, where in spans.items():
            if text.sentences and len(touched(text.sentences, span.start, span.end)) > 1:
                words = shown(span.text_in(text.text))
                where.tell(self._source, f"joined the sentences that {words} runs through")
        first = len(self._sentences)
        ranges = self._add_sentences(text, foreign, [span.ranges for span in spans])
        if not ranges:
            foreign.where.tell(self._source, "skipped, because the text is empty")
        for number, placed in enumerate(answers):
            self._layers[number] |= self._labellings(placed, text.text, ranges, first)

    def _add_sentences(self, text: _Text, foreign: ForeignText, spans: list[Sequence[Range]]) -> list[Range]:
        ranges: list[Range] = []
        paragraph = self._sentences[-1].paragraph if self._sentences else -1
        for (start, end), sentence in cut(text.text, text.sentences, text.tokens, text.formulae, spans):
            try:
                check_length(sentence)
            except SentenceTooLongError as error:
                raise self._error(foreign.where, str(error)) from error
            paragraph += not ranges or parts_paragraphs(text.text[ranges[-1][1] : start])
            self._sentences.append(replace(sentence, paragraph=paragraph, metadata=foreign.metadata))
            ranges.append((start, end))
        return ranges

    def _labellings(
        self, placed: _Placed, text: str, ranges: list[Range], first: int
    ) -> dict[int, Labelling]:
        spans: defaultdict[int, list[Span]] = defaultdict(list)
        links: defaultdict[int, list[Link]] = defaultdict(list)
        far_links: defaultdict[int, list[FarLink]] = defaultdict(list)
        homes: dict[Span, tuple[int, int]] = {}
        for span, where in placed.spans.items():
            index = touched(ranges, span.start, span.end)[0]
            homes[span] = index, len(spans[index])
            shift = ranges[index][0]
            spans[index].append(Span.over([(a - shift, b - shift) for a, b in span.ranges], span.label))
            if len(spans[index]) > MAX_SPANS_IN_SENTENCE:
                raise self._error(where, f"a sentence has more than {MAX_SPANS_IN_SENTENCE:,} spans")
        if placed.answer.links is None:
            for span, (index, number) in homes.items():
                if number == 0:
                    sentence = self._sentences[first + index]
                    links[index] += self._nearest_links(sentence, spans[index], placed.spans[span])
        for term, definition in self._pairs(placed, text):
            (here, own), (there, other) = homes[term], homes[definition]
            if here == there:
                links[here].append(Link(own, other))
            else:
                far_links[here].append(self._far_link(own, first + there, spans[there][other]))
                far_links[there].append(self._far_link(other, first + here, spans[here][own]))
        answer = placed.answer
        unseen = {index for start, end in united(placed.unseen) for index in touched(ranges, start, end)}
        return {
            first + index: Labelling(
                Labels(tuple(spans[index]), tuple(links[index]), tuple(far_links[index])).normalised(),
                answer.origin,
                answer.author,
                answer.confidence,
            )
            for index in range(len(ranges))
            if spans[index] or index not in unseen
        }

    def _pairs(self, placed: _Placed, text: str) -> Iterator[tuple[Span, Span]]:
        """Each link's term and definition."""
        for link in placed.answer.links or ():
            if link.one not in placed.by_key or link.other not in placed.by_key:
                link.where.tell(self._source, "skipped a relation, because one of its ends is not a span")
                continue
            ends = placed.by_key[link.one], placed.by_key[link.other]
            if max(map(len, ends)) > 2:
                raise self._error(link.where, "the relation names an id that several spans have")
            pairs = list(product(*ends))
            if pairs and all(one.label == other.label for one, other in pairs):
                one, other = (shown(span.text_in(text)) for span in pairs[0])
                message = f"skipped the relation of {one} and {other}, because both are {pairs[0][0].label}s"
                link.where.tell(self._source, message)
            for first, second in pairs:
                if first.label != second.label:
                    yield (first, second) if first.label == "term" else (second, first)

    def _nearest_links(self, sentence: Sentence, spans: list[Span], where: Where) -> Iterator[Link]:
        covered = [touched(sentence.tokens, span.start, span.end) for span in spans]
        places = [(tokens.start, tokens.stop) for tokens in covered]
        terms = {places[number]: number for number, span in enumerate(spans) if span.label == "term"}
        ordered = sorted(terms)
        for number, span in enumerate(spans):
            if span.label == "definition" and terms:
                self._tally.add("the file has no links, so a definition got the nearest term", where.line)
                yield Link(terms[nearest(places[number], ordered)], number)

    def _far_link(self, number: int, index: int, other: Span) -> FarLink:
        """The sentence that it leads to needs an id, which comes from its content."""
        sentence = self._sentences[index]
        if not sentence.id:
            digest = hashlib.sha256(f"{index}\n{self._title}\n{sentence.text}".encode()).hexdigest()
            self._sentences[index] = replace(sentence, id=f"s_{digest[:16]}")
        return FarLink(number, self._sentences[index].id, other.start, other.end)

    def _error(self, where: Where, cause: str) -> InputError:
        return InputError(self._source.name, where.line, cause)

    def records(self, collection: bool) -> list[Record]:
        if not self._sentences:
            return []
        found = [
            (word[1:-1].strip(), index, token)
            for index, sentence in enumerate(self._sentences)
            if "$" in sentence.text
            for token, word in enumerate(sentence.words)
            if is_formula(word)
        ]
        formulae = tuple(Formula(fid, *formula) for fid, formula in enumerate(found))
        document = Document(self._title, tuple(self._sentences), formulae, collection=collection)
        return [Record(document, layer) for layer in self._layers.values()] or [Record(document)]
