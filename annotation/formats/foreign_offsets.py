"""Finds where a file's spans stand in its text, whichever unit they count in."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property

from annotation.formats.decoding import storable
from annotation.formats.foreign import ForeignSpan, ForeignText
from annotation.formats.offsets import Ruler
from annotation.formats.sources import Source
from annotation.text.documents import Range
from annotation.text.splitting import MAX_SENTENCE_LENGTH

# How far from its offsets a span's quoted text is looked for.
SEARCH_DISTANCE = 200

Ranges = tuple[Range, ...]


def quotes(quote: str, covered: str) -> bool:
    """Tools tidy the white space of a quotation, and Label Studio writes a line end as `\\n`."""
    spelled = covered.replace("\r", r"\n").replace("\n", r"\n")
    return _letters(quote) in (_letters(covered), _letters(spelled))


def _letters(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", storable(text)).split())


def in_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalnum()


def shown(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:60] + "…")


class Locator:
    def __init__(self, foreign: ForeignText, source: Source) -> None:
        self._foreign = foreign
        self._text = foreign.text
        self._source = source
        self._usual = Ruler(foreign.text, foreign.units[0])

    @cached_property
    def _rulers(self) -> list[Ruler]:
        return [self._usual, *(Ruler(self._text, unit) for unit in self._foreign.units[1:])]

    def locate(self, spans: Sequence[ForeignSpan]) -> Iterator[Ranges | None]:
        """Each span's ranges in code points, or None, with a note, if it has no place."""
        ruler = self._ruler_for(spans)
        for span in spans:
            ranges = self._measured(span, ruler)
            if ranges and (span.quote is None or self._fits(span, ruler)):
                yield ranges
            else:
                yield self._repaired(span, ranges)

    def _ruler_for(self, spans: Sequence[ForeignSpan]) -> Ruler:
        if all(self._fits(span, self._usual) for span in spans):
            return self._usual
        scores = {ruler: sum(self._fits(span, ruler) for span in spans) for ruler in self._rulers}
        best = max(scores, key=scores.__getitem__)
        # Word edges are weak evidence: without quotations, another unit must fit every span.
        if best is self._usual or (scores[best] < len(spans) and all(s.quote is None for s in spans)):
            return self._usual
        spans[0].where.tell(self._source, f"counted this text's offsets in {best.unit}, which fits its spans")
        return best

    def _measured(self, span: ForeignSpan, ruler: Ruler) -> Ranges | None:
        ranges = []
        for left, right in span.ranges:
            start, end = ruler.to_code_points(left), ruler.to_code_points(right)
            if start is None or end is None or start >= end:
                return None
            ranges.append((start, end))
        return tuple(ranges) if sum(end - start for start, end in ranges) <= MAX_SENTENCE_LENGTH else None

    def _covered(self, ranges: Ranges) -> str:
        return " ".join(self._text[start:end] for start, end in ranges)

    def _fits(self, span: ForeignSpan, ruler: Ruler) -> bool:
        """Whether it covers its quotation or, lacking one, whole words."""
        if not (ranges := self._measured(span, ruler)):
            return False
        if span.quote is not None:
            return quotes(span.quote, self._covered(ranges))
        text = self._text
        return not any(
            text[start].isspace() or text[end - 1].isspace() or in_word(text, start) or in_word(text, end)
            for start, end in ranges
        )

    def _repaired(self, span: ForeignSpan, ranges: Ranges | None) -> Ranges | None:
        offsets = ";".join(f"{start}–{end}" for start, end in span.ranges[:5])
        fault = f"the offsets {offsets} {self._fault(span, ranges)}"
        if span.quote is not None and (found := self._found(span, span.quote)):
            span.where.tell(self._source, f"{fault}; moved the span to where {shown(span.quote)} stands")
            return found
        span.where.tell(self._source, f"{fault}; skipped the span")
        return None

    def _fault(self, span: ForeignSpan, ranges: Ranges | None) -> str:
        length = self._usual.from_code_points(len(self._text))
        if ranges:
            return f"cover {shown(self._covered(ranges))}, not {shown(span.quote or '')}"
        if any(start < 0 or end > length for start, end in span.ranges):
            return f"lie outside the text, which ends at {length}"
        if any(start >= end for start, end in span.ranges):
            return "cover nothing"
        if sum(end - start for start, end in span.ranges) > MAX_SENTENCE_LENGTH:
            return f"cover more than the limit of {MAX_SENTENCE_LENGTH:,} characters"
        return "cut a character in two"

    def _found(self, span: ForeignSpan, quote: str) -> Ranges | None:
        """By another unit, or as the only such text nearby."""
        for ruler in self._rulers:
            if self._fits(span, ruler):
                return self._measured(span, ruler)
        if len(span.ranges) > 1 or not quote.strip() or len(quote) > MAX_SENTENCE_LENGTH:
            return None
        near = min(max(span.ranges[0][0], 0), len(self._text))
        window = max(near - SEARCH_DISTANCE, 0), near + len(quote) + SEARCH_DISTANCE
        start = self._text.find(quote, *window)
        if start < 0 or start != self._text.rfind(quote, *window):
            return None
        return ((start, start + len(quote)),)
