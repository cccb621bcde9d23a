"""Builds a document from the passages that a reader finds: paragraphs, list items and displayed formulae."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from annotation.text.documents import Document, Formula, Mark, MarkKind, Range, Sentence
from annotation.text.meanings import Place
from annotation.text.splitting import check_length, ends_with_stop, ranges_within, split_sentences
from annotation.text.tokenising import split_tokens, tokenise

Kind = Literal["prose", "item", "display"]

_WHITE_SPACE = re.compile(r"\s+")
# Terminal colour codes, control characters, soft hyphens and characters without width.
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
_SENTENCE_END = re.compile(r"(?<!\bi\.e)(?<!\be\.g)[.?!][\"'’”)]* ?$")
_CLOSING_PUNCTUATION = ",.;:)"


@dataclass(slots=True)
class PlacedFormula:
    """A formula at its offsets in a passage; one outside the prose has no width."""

    start: int
    end: int
    fid: int
    tex: str
    display: bool


@dataclass(slots=True)
class Passage:
    """Text that is split by itself, unless a displayed formula carries a sentence into the next passage.

    `anchors` are stretches that must stay in one sentence, and that the reader wants to find again.
    """

    kind: Kind = "prose"
    opens_paragraph: bool = True
    section: int | None = None
    length: int = 0
    parts: list[str] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    formulae: list[PlacedFormula] = field(default_factory=list)
    anchors: dict[Hashable, Range] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "".join(self.parts)

    def write(self, text: str) -> None:
        """Add text, with each run of white space as one space."""
        text = _WHITE_SPACE.sub(" ", _INVISIBLE.sub("", text))
        if not self.parts or self.parts[-1][-1] == " ":
            text = text.lstrip()
        if text:
            self.parts.append(text)
            self.length += len(text)

    def write_formula(self, fid: int, tex: str, *, display: bool = False, aside: bool = False) -> None:
        """Add a formula as a token or, `aside`, only as a row. An empty one is left out."""
        tex = " ".join(_INVISIBLE.sub("", tex).split())
        if (len(tex) - len(tex.rstrip("\\"))) % 2:
            # What is left of a final "\ " would escape the closing dollar.
            tex = tex[:-1].rstrip()
        if tex:
            start = self.length
            if not aside:
                self.write(f"${tex}$")
            self.formulae.append(PlacedFormula(start, self.length, fid, tex, display))

    def mark(self, start: int, kind: MarkKind, target: str = "") -> None:
        """Mark what was written since the passage's length was `start`."""
        self.marks.append(Mark(start, self.length, kind, target))


@dataclass(frozen=True, slots=True)
class Composition:
    document: Document
    places: Mapping[Hashable, Place]


def compose(
    title: str,
    passages: list[Passage],
    sections: tuple[str, ...] = (),
    metadata: Mapping[str, Any] | None = None,
) -> Composition:
    """Split and tokenise the passages, using them up. Without words the document has no sentences.

    Raises SentenceTooLongError.
    """
    sentences: list[Sentence] = []
    formulae: list[Formula] = []
    places: dict[Hashable, Place] = {}
    paragraph, opens_paragraph = -1, True
    for passage in _joined(passages):
        opens_paragraph |= passage.opens_paragraph
        starts = []
        first = len(sentences)
        for start, sentence in _sentences(passage):
            paragraph += opens_paragraph
            opens_paragraph = False
            starts.append(start)
            sentences.append(replace(sentence, paragraph=paragraph))
        for placed in passage.formulae:
            index = bisect_right(starts, placed.start) - 1
            token = None
            if placed.end > placed.start:
                token = bisect_left(sentences[first + index].tokens, (placed.start - starts[index], 0))
            formulae.append(Formula(placed.fid, placed.tex, max(first + index, 0), token, placed.display))
        for key, (start, end) in passage.anchors.items():
            index = bisect_right(starts, start) - 1
            if index >= 0:
                places[key] = Place(first + index, start - starts[index], end - starts[index])
    formulae.sort(key=lambda formula: formula.fid)
    document = Document(title, tuple(sentences), tuple(formulae), sections, metadata=metadata or {})
    return Composition(document, places)


def _joined(passages: list[Passage]) -> Iterator[Passage]:
    """Join each displayed formula to the sentence that runs through it."""
    current = None
    last_kind: Kind = "prose"
    opens_paragraph = False
    for passage in passages:
        opens_paragraph |= passage.opens_paragraph
        if not passage.parts:
            if current is None:
                yield passage
            else:
                _append(current, passage)
            continue
        passage.opens_paragraph, opens_paragraph = opens_paragraph and passage.kind != "display", False
        if current is not None and _runs_on(current, last_kind, passage):
            _append(current, passage)
        else:
            if current is not None:
                yield current
            current = passage
        last_kind = passage.kind
    if current is not None:
        yield current


def _runs_on(before: Passage, last_kind: Kind, after: Passage) -> bool:
    if before.section != after.section or after.kind == "item":
        return False
    tail = "".join(before.parts[-3:])[-100:].rstrip()
    ended = ends_with_stop(tail[:-1]) if tail.endswith("$") else bool(_SENTENCE_END.search(tail))
    if after.kind == "display":
        return not ended
    head = after.parts[0]
    if last_kind != "display":
        return not ended and head.startswith("where")
    if head[0].islower() or head[0] in _CLOSING_PUNCTUATION:
        return True
    return not ended and (head.startswith("Where") or (head[0] in "$(" and tail.rstrip("$").endswith(",")))


def _append(passage: Passage, more: Passage) -> None:
    if more.parts and more.parts[0][0] not in _CLOSING_PUNCTUATION:
        passage.write(" ")
    shift = passage.length
    passage.parts += more.parts
    passage.length += more.length
    passage.marks += [replace(mark, start=mark.start + shift, end=mark.end + shift) for mark in more.marks]
    passage.formulae += [replace(f, start=f.start + shift, end=f.end + shift) for f in more.formulae]
    passage.anchors |= {key: (start + shift, end + shift) for key, (start, end) in more.anchors.items()}


def _sentences(passage: Passage) -> Iterator[tuple[int, Sentence]]:
    """Each sentence with its offset in the passage."""
    text = passage.text
    formulae = [(placed.start, placed.end) for placed in passage.formulae if placed.end > placed.start]
    anchors = sorted(passage.anchors.values())
    unbroken = [(mark.start, mark.end) for mark in passage.marks if mark.kind in ("link", "math")]
    waiting = sorted(passage.marks, key=lambda mark: mark.start, reverse=True)
    active: list[Mark] = []
    for start, end in split_sentences(text, [*unbroken, *anchors], formulae=formulae):
        while waiting and waiting[-1].start < end:
            active.append(waiting.pop())
        words = text[start:end]
        marks = _clipped(active, words, start)
        active = [mark for mark in active if mark.end > end]
        own_formulae = ranges_within(formulae, start, end)
        if own_formulae or any(character.isalnum() for character in words):
            tokens = _glued(tokenise(words, formulae=own_formulae), marks, set(own_formulae))
            edges = [edge for anchor in ranges_within(anchors, start, end) for edge in anchor]
            sentence = Sentence(words, split_tokens(tokens, edges), marks, section=passage.section)
            check_length(sentence)
            yield start, sentence


def _clipped(marks: list[Mark], sentence: str, offset: int) -> tuple[Mark, ...]:
    clipped = set()
    for mark in marks:
        start = max(mark.start - offset, 0)
        covered = sentence[start : max(mark.end - offset, 0)]
        if stripped := covered.strip():
            start += covered.index(stripped[0])
            clipped.add(Mark(start, start + len(stripped), mark.kind, mark.target))
    return tuple(sorted(clipped, key=lambda mark: (mark.start, -mark.end, mark.kind, mark.target)))


def _glued(tokens: tuple[Range, ...], marks: tuple[Mark, ...], formulae: set[Range]) -> list[Range]:
    """Keep a subscript or superscript in one token with its base: x and i+1 are no words of their own."""
    scripts = {
        position
        for mark in marks
        if mark.kind in ("subscript", "superscript")
        for position in range(mark.start, mark.end)
    }
    glued: list[Range] = []
    for token in tokens:
        if token[0] in scripts and glued and glued[-1][1] == token[0] and not {glued[-1], token} & formulae:
            glued[-1] = (glued[-1][0], token[1])
        else:
            glued.append(token)
    return glued
