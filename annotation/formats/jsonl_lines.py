"""One line of JSON Lines as sentences: its text, tokens, marks and spans."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, get_args

from annotation.formats.foreign_cutting import tokens_under
from annotation.formats.json_fields import Fields
from annotation.formats.naming import MAX_TITLE_LENGTH
from annotation.text.documents import Mark, MarkKind, Range, Sentence, is_formula
from annotation.text.labels import Label, Span
from annotation.text.meanings import Place
from annotation.text.splitting import SentenceTooLongError, check_length, ranges_within, split_sentences
from annotation.text.tokenising import find_formulae, tokenise

MAX_ID_LENGTH = 64


class Line:
    """A line whose first sentence has the index `first` in its document. `spans` count from the line's start,
    and hold None for those that the label map ignores."""

    def __init__(self, fields: Fields, first: int, labels: Mapping[str, Label | None]) -> None:
        self.fields = fields
        self.first = first
        self.id = fields.name("id", MAX_ID_LENGTH)
        verbatim = fields.verbatim("text")
        self._length = len(verbatim)
        self._nuls = [n for n, sign in enumerate(verbatim) if sign == "\0"] if "\0" in verbatim else []
        self.text = fields.text("text")
        self.tokens = self._pairs(fields, "tokens")
        if "tokens" in fields:
            tokens = self.tokens if "$" in self.text else []
            self._formulae = [(start, end) for start, end in tokens if is_formula(self.text[start:end])]
        else:
            self._formulae = list(find_formulae(self.text))
        self.spans = [self._span(span, labels[span.verbatim("label")]) for span in fields.children("spans")]
        self.ranges, self.sentences = self._split()

    def range(self, fields: Fields, start: object = None, end: object = None) -> Range:
        """Checked offsets into this line's text: those given, or else the object's `start` and `end`."""
        left = fields.count("start") if start is None else fields.as_count(start, "an offset")
        right = fields.count("end") if end is None else fields.as_count(end, "an offset")
        if not left < right <= self._length:
            raise fields.error(f"the offsets {left}–{right} do not fit a text of {self._length} characters")
        left, right = left - bisect_left(self._nuls, left), right - bisect_left(self._nuls, right)
        if left == right:
            raise fields.error("the offsets cover only a NUL character")
        return left, right

    def locate(self, fields: Fields, start: int, end: int) -> Place:
        """The same stretch, in the sentence that holds it."""
        index = bisect_right(self.ranges, start, key=lambda sentence: sentence[0]) - 1
        if index < 0 or end > self.ranges[index][1]:
            raise fields.error(
                f'{start}–{end} is not within one sentence; give "tokens" to keep a line whole'
            )
        offset = self.ranges[index][0]
        return Place(self.first + index, start - offset, end - offset)

    def id_of(self, sentence: int) -> str:
        """The id of one of this line's sentences, which gets one from its content if it has none."""
        index = sentence - self.first
        if not self.sentences[index].id:
            seed = (
                f"{self.fields.name('document', MAX_TITLE_LENGTH)}\n{sentence}\n{self.sentences[index].text}"
            )
            made = "s_" + hashlib.sha256(seed.encode()).hexdigest()[:16]
            self.sentences[index] = replace(self.sentences[index], id=made)
        return self.sentences[index].id

    def _pairs(self, fields: Fields, key: str) -> list[Range]:
        pairs = fields.items(key)
        if not self._nuls and (ranges := _plain_ranges(pairs, self._length)) is not None:
            return ranges
        if not all(isinstance(pair, list) and len(pair) == 2 and None not in pair for pair in pairs):
            raise fields.error(f'"{key}" must be a list of offset pairs, such as [[0, 1], [2, 6]]')
        ranges = [self.range(fields, *pair) for pair in pairs]
        if any(before[1] > after[0] for before, after in pairwise(ranges)):
            raise fields.error(f'"{key}" must be in order and must not overlap')
        return ranges

    def _span(self, fields: Fields, label: Label | None) -> Span | None:
        if label is None:
            return None
        start, end = self.range(fields)
        pieces = self._pairs(fields, "pieces")
        if pieces and (pieces[0][0], pieces[-1][1]) != (start, end):
            raise fields.error('"start" and "end" must be the outer edges of "pieces"')
        if not pieces and "text" in fields and fields.text("text") != self.text[start:end]:
            raise fields.error(
                f"the offsets cover {self.text[start:end]!r}, not {fields.text('text')!r}; "
                "they must count code points"
            )
        fitted: list[Range] = []
        for piece in pieces or [(start, end)]:
            left, right = self._fitted(fields, *piece)
            if fitted and left < fitted[-1][1]:
                left = fitted.pop()[0]
            fitted.append((left, right))
        return Span.over(fitted, label)

    def _fitted(self, fields: Fields, start: int, end: int) -> Range:
        """Without white space at its edges, and around whole formulae."""
        covered = self.text[start:end]
        if not (stripped := covered.strip()):
            raise fields.error(f"{start}–{end} covers only white space")
        if stripped != covered:
            fields.note(f"trimmed the white space around {stripped!r}")
            start += covered.index(stripped[0])
            end = start + len(stripped)
        if self.tokens and not _overlapping(self.tokens, start, end):
            raise fields.error(f"{start}–{end} covers no token")
        inside = _overlapping(self._formulae, start, end)
        if inside and (inside[0][0] < start or end < inside[-1][1]):
            fields.note(f"widened {stripped!r} to hold the whole formula")
            return min(start, inside[0][0]), max(end, inside[-1][1])
        return start, end

    def _split(self) -> tuple[Sequence[Range], list[Sentence]]:
        spans = [span for span in self.spans if span]
        pieces = sorted(piece for span in spans for piece in span.ranges)
        if "tokens" not in self.fields:
            ranges = split_sentences(self.text, [(s.start, s.end) for s in spans], formulae=self._formulae)
        elif self.tokens:
            ranges = ((0, len(self.text)),)
        elif self.text.strip():
            raise self.fields.error('"tokens" is empty')
        else:
            ranges = ()
        marks: list[list[Mark]] = [[] for _ in ranges]
        for fields in self.fields.children("marks"):
            left, right = self.range(fields)
            kind: MarkKind = fields.choice("kind", get_args(MarkKind))
            for start, end in _overlapping(ranges, left, right):
                mark = Mark(
                    max(left, start) - start, min(right, end) - start, kind, fields.text("target", "")
                )
                marks[bisect_left(ranges, (start, end))].append(mark)
        sentences: list[Sentence] = []
        for (start, end), own_marks in zip(ranges, marks, strict=True):
            text = self.text[start:end]
            tokens = self.tokens or tokenise(text, formulae=ranges_within(self._formulae, start, end))
            tokens = tokens_under(text, tokens, ranges_within(pieces, start, end))
            sentence = Sentence(text, tokens, tuple(own_marks), id="" if sentences else self.id)
            try:
                check_length(sentence)
            except SentenceTooLongError as error:
                raise self.fields.error(str(error)) from error
            sentences.append(sentence)
        return ranges, sentences


class Lines:
    """The lines of one document, which refer to each other by id or by position."""

    def __init__(self) -> None:
        self.all: list[Line] = []
        self._by_id: dict[str, Line] = {}

    def add(self, fields: Fields, labels: Mapping[str, Label | None]) -> None:
        line = Line(fields, self.all[-1].first + len(self.all[-1].sentences) if self.all else 0, labels)
        if line.id in self._by_id:
            raise fields.error(
                f"the id {line.id!r} is already used on line {self._by_id[line.id].fields.line}"
            )
        if line.id:
            self._by_id[line.id] = line
        self.all.append(line)

    def named_in(self, fields: Fields) -> Line:
        """The line that an object's `sentence` names."""
        if "sentence" not in fields or isinstance(fields.data["sentence"], str):
            found = self._by_id.get(fields.text("sentence"))
        else:
            position = fields.count("sentence")
            found = self.all[position] if position < len(self.all) else None
        if found is None:
            raise fields.error(f"this document has no sentence {fields.data['sentence']!r}")
        return found


def _plain_ranges(pairs: list[Any], length: int) -> list[Range] | None:
    """The quick way for pairs that have nothing wrong with them, since a corpus has millions."""
    ranges, previous = [], 0
    try:
        for start, end in pairs:
            if not (type(start) is type(end) is int and previous <= start < end <= length):
                return None
            ranges.append((start, end))
            previous = end
    except (TypeError, ValueError):
        return None
    return ranges


def _overlapping(ranges: Sequence[Range], start: int, end: int) -> Sequence[Range]:
    first = bisect_right(ranges, start, key=lambda item: item[1])
    return ranges[first : bisect_left(ranges, end, key=lambda item: item[0])]
