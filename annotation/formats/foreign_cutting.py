"""Cuts another tool's text into sentences and tokens, around the spans that it already has."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from annotation.text.documents import Range, Sentence, is_formula
from annotation.text.splitting import MAX_SENTENCE_TOKENS, ranges_within, split_sentences
from annotation.text.tokenising import find_formulae, split_tokens, tokenise

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")
_WORD = re.compile(r"\S+")
_LINE_BREAK = re.compile(r"[\r\n]\s*")


def united(ranges: Iterable[Range]) -> list[Range]:
    """In order, with those that overlap made one."""
    union: list[Range] = []
    for start, end in sorted(ranges):
        if union and start < union[-1][1]:
            union[-1] = (union[-1][0], max(end, union[-1][1]))
        else:
            union.append((start, end))
    return union


def touched(ranges: Sequence[Range], start: int, end: int) -> range:
    """The indices of those of the ordered, separate ranges that overlap a stretch."""
    first = bisect_right(ranges, start, key=lambda item: item[1])
    return range(first, bisect_left(ranges, end, key=lambda item: item[0]))


def trimmed(text: str, start: int, end: int) -> Range:
    """Without the white space at its edges; empty if there is nothing else."""
    covered = text[start:end]
    start += len(covered) - len(covered.lstrip())
    return start, start + len(covered.strip())


def tokens_under(text: str, tokens: Sequence[Range], pieces: Sequence[Range]) -> tuple[Range, ...]:
    """Cut at the pieces' edges. A word at an edge that the given tokens leave out becomes a token too."""
    if not pieces:
        return tuple(tokens)
    starts, ends = dict(tokens), {end for _, end in tokens}
    if all(start in starts and end in ends for start, end in pieces):
        return tuple(tokens)
    bounds = [0, *chain.from_iterable(tokens), len(text)]
    gaps = zip(bounds[::2], bounds[1::2], strict=True)
    words = [word.span() for gap in gaps for word in _WORD.finditer(text, *gap)]
    outer = [place for start, end in pieces for place in (start, end - 1)]
    needed = {words[index] for place in outer for index in touched(words, place, place + 1)}
    return split_tokens(sorted([*tokens, *needed]), chain.from_iterable(pieces))


def parts_paragraphs(gap: str) -> bool:
    return bool(_PARAGRAPH_BREAK.search(gap))


def formulae_of(text: str, sentences: Sequence[Range] | None, tokens: Sequence[Range] | None) -> list[Range]:
    if tokens is not None:
        return [(start, end) for start, end in tokens if is_formula(text[start:end])]
    return [
        (start + left, start + right)
        for start, end in sentences or _between(text, _PARAGRAPH_BREAK.finditer(text))
        for left, right in find_formulae(text[start:end])
    ]


def with_whole_formulae(text: str, tokens: Sequence[Range]) -> list[Range]:
    """One sentence's tokens, after a tokeniser that cut `$x^2$` to pieces."""
    if not tokens:
        return []
    first, starts, ends = tokens[0][0], {start for start, _ in tokens}, {end for _, end in tokens}
    if any(is_formula(text[start:end]) for start, end in tokens):
        return list(tokens)
    found = [(first + start, first + end) for start, end in find_formulae(text[first : tokens[-1][1]])]
    tight = [
        (start, end)
        for start, end in found
        if start in starts and end in ends and not (text[start + 1].isspace() or text[end - 2].isspace())
    ]
    return united([*tokens, *tight])


def cut(
    text: str,
    sentences: Sequence[Range] | None,
    tokens: Sequence[Range] | None,
    formulae: Sequence[Range],
    spans: Sequence[Sequence[Range]],
) -> Iterator[tuple[Range, Sentence]]:
    """Given sentences stay, except that those under one span are joined and overlong ones split."""
    whole = united([*((ranges[0][0], ranges[-1][1]) for ranges in spans), *formulae])
    pieces = sorted(piece for ranges in spans for piece in ranges)
    for left, right in united([*(_lines(text) if sentences is None else sentences), *whole]):
        given = None if tokens is None else ranges_within(tokens, left, right)
        ranges: Sequence[Range] = [(0, right - left)]
        if sentences is None or len(given or text[left:right].split()) > MAX_SENTENCE_TOKENS:
            keep = [*ranges_within(whole, left, right), *(given or ())]
            ranges = split_sentences(text[left:right], keep, formulae=ranges_within(formulae, left, right))
        for start, end in ((left + start, left + end) for start, end in ranges):
            if tokens is None:
                own: Sequence[Range] = tokenise(text[start:end], formulae=ranges_within(formulae, start, end))
            else:
                own = ranges_within(tokens, start, end)
            if own := tokens_under(text[start:end], own, ranges_within(pieces, start, end)):
                yield (start, end), Sentence(text[start:end], own)


def _lines(text: str) -> Iterator[Range]:
    """A line that begins in lower case was only wrapped, and continues the one above."""
    breaks = (
        match
        for match in _LINE_BREAK.finditer(text)
        if parts_paragraphs(match[0]) or not text[match.end() : match.end() + 1].islower()
    )
    return _between(text, breaks)


def _between(text: str, matches: Iterable[re.Match[str]]) -> Iterator[Range]:
    start = 0
    for match in matches:
        yield start, match.start()
        start = match.end()
    yield start, len(text)
