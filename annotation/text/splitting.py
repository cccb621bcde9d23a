"""Sentences: Punkt's boundaries, corrected for formulae, lone letters and scholarly abbreviations."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import nupunkt

from annotation.text.documents import Range, Sentence
from annotation.text.tokenising import ABBREVIATIONS, find_formulae, tokenise

MAX_SENTENCE_LENGTH = 20_000
MAX_SENTENCE_TOKENS = 1_000
# Text with no full stop in sight is cut after this many tokens, well inside the limit.
RUN_ON_TOKENS = 250

_FINAL_STOP = re.compile(r"(?<!\\right)(?<!\\left)(?<!\.)\.(?:\\[,;:! \\]|\\q?quad|\\end\{\w+\*?\}|[\s~}])*$")
# Punkt takes "x." for an initial, and has learned some plain words, such as "mass.", as abbreviations.
_LAST_WORD = re.compile(r"(?<![\w.])([^\W\d_]++)\.\s+(?=(\w+)(\.?))")
_OPENERS = re.compile(
    r"A|An|The|This|That|These|Those|Then|Thus|Hence|Therefore|However|Here|There|If|In|It|Its|For|Let|We|When"
    r"|Since|Suppose|Note|By|As|On|To|So|But|Each|Every|Such|One|Now|Given|They|Also|Because|Similarly"
    r"|Using|Instead|More|He|She|Some|All|Any|Both|With|From|At|Moreover|Furthermore|Consider|Assume"
)
_NEVER_LAST = re.compile(
    rf"(?<![\w.])(?:e\.g|i\.e|{'|'.join(sorted(ABBREVIATIONS - {'al', 'jr', 'ms'}))})\.\s*$", re.IGNORECASE
)
_ELLIPSIS_IN_BRACKETS = re.compile(r"\([^()]*…\s+$")
_ABBREVIATION_WITH_NUMBER = re.compile(r"\.[a-z]\. \(\d+\)")
_CONTINUATION = re.compile(r"[,;:.)\]]|[a-z]{2}")
_LONG_WORD = re.compile(r"(?<!\S)\S{60,}(?=\S{4})")


class SentenceTooLongError(ValueError):
    """A sentence is longer than a parser or a screen can take."""

    def __init__(self, text: str) -> None:
        self.beginning = text[:30]
        super().__init__(
            f"the sentence that begins {self.beginning!r} is longer than the limit of "
            f"{MAX_SENTENCE_TOKENS:,} tokens or {MAX_SENTENCE_LENGTH:,} characters"
        )


def check_length(sentence: Sentence) -> None:
    if len(sentence.text) > MAX_SENTENCE_LENGTH or len(sentence.tokens) > MAX_SENTENCE_TOKENS:
        raise SentenceTooLongError(sentence.text)


def ends_with_stop(tex: str) -> bool:
    """Whether the author put the sentence's full stop inside the formula."""
    return bool(_FINAL_STOP.search(tex[-80:]))


def split_sentences(
    text: str, keep: Iterable[Range] = (), *, formulae: Sequence[Range] | None = None
) -> tuple[Range, ...]:
    """The sentences of one paragraph, without outer white space. No cut falls in a formula or in `keep`."""
    if formulae is None:
        formulae = list(find_formulae(text))
    masked = _masked(text, formulae)
    whole = bytearray(len(text) + 1)
    covered = 0
    for start, end in sorted([*keep, *formulae]):
        start = max(start + 1, covered)
        whole[start:end] = b"\1" * (end - start)
        covered = max(covered, end)
    cuts = [0]
    for previous, cut in pairwise(sorted({0, *_boundaries(masked)})):
        # A number alone, as in "1. Take a ring.", belongs to what follows.
        if not whole[cut] and any(character.isalpha() for character in masked[previous:cut]):
            cuts.append(cut)
    sentences = []
    for start, end in pairwise([*cuts, len(text)]):
        for left, right in _cut_run_on(masked, start, end, whole):
            if stripped := text[left:right].strip():
                left = text.index(stripped[0], left)
                sentences.append((left, left + len(stripped)))
    return tuple(sentences)


def ranges_within(ranges: Sequence[Range], start: int, end: int) -> list[Range]:
    """Those of the sorted ranges that begin in a sentence, counted from its start."""
    inside = ranges[bisect_left(ranges, (start, 0)) : bisect_left(ranges, (end, 0))]
    return [(left - start, right - start) for left, right in inside]


def _masked(text: str, formulae: Sequence[Range]) -> str:
    """The text at the same offsets, with each formula as a capitalised word, "Qq…"."""
    parts = []
    position = 0
    for start, end in formulae:
        stop = "." if ends_with_stop(text[start + 1 : end - 1]) else "q"
        parts += [text[position:start], "Q" + "q" * (end - start - 2) + stop]
        position = end
    return "".join([*parts, text[position:]])


def _boundaries(text: str) -> Iterator[int]:
    """Where sentences begin."""
    if not re.search(r"[.?!]\S{0,4}\s+\S", text):
        return
    # Punkt is quadratic in the punctuation of a single word.
    tamed = _LONG_WORD.sub(lambda word: word[0][0].ljust(len(word[0]), "q"), text)
    for start, _ in nupunkt.sent_spans(tamed)[1:]:
        while start < len(text) and text[start].isspace():
            start += 1
        before = text[max(0, start - 12) : start]
        goes_on = _CONTINUATION.match(text, start) or _NEVER_LAST.search(before)
        goes_on = goes_on or _ABBREVIATION_WITH_NUMBER.match(text, max(0, start - 4))
        if before[-1:].isspace() and not (
            goes_on or _ELLIPSIS_IN_BRACKETS.search(text, max(0, start - 80), start)
        ):
            yield start
    for match in _LAST_WORD.finditer(text):
        name, following, stop = match.groups()
        if stop or name.lower() in ABBREVIATIONS or not following[0].isupper():
            continue
        is_word = name.startswith("Qq") or (name.islower() and name not in ("c", "p", "v", "no"))
        # No name has an initial such as 𝓔.
        if (
            is_word
            or unicodedata.decomposition(name[0]).startswith("<font>")
            or _OPENERS.fullmatch(following)
        ):
            yield match.end()


def _cut_run_on(text: str, start: int, end: int, whole: bytearray) -> Iterator[Range]:
    """Cut an over-long stretch between words, after a semicolon or comma where one is near."""
    if end - start > RUN_ON_TOKENS:
        origin, count, pause = start, 0, None
        for left, right in tokenise(text[origin:end], formulae=()):
            left, right = left + origin, right + origin
            if left > start and text[left - 1].isspace() and not whole[left]:
                if count >= RUN_ON_TOKENS * 0.8 and text[left - 2] in ";,":
                    pause = left
                if count >= RUN_ON_TOKENS or right - start > MAX_SENTENCE_LENGTH:
                    yield start, pause or left
                    start = pause or left
                    count, pause = len(tokenise(text[start:left], formulae=())), None
            count += 1
    yield start, end
