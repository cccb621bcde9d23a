"""Reads the DEFT corpus (Spala et al. 2019): excerpts of textbooks, with a token a line."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import PurePosixPath

from annotation.formats.decoding import decode
from annotation.formats.problems import InputError, Note, Notify
from annotation.formats.records import Labelling, Record
from annotation.text.documents import Document, Range, Sentence
from annotation.text.labels import FarLink, Label, Labels, Link, Span

_COLUMNS = 8
_OURS: dict[str, Label] = {"Term": "term", "Definition": "definition"}
# Such as "this process" or "these", which stand for a term or a definition of another sentence.
_REFERENCES = ("Referential-Term", "Referential-Definition")
_LINKING = ("Direct-Defines", "Indirect-Defines", "Refers-To")
_FRAGMENT = "-frag"
_STUB = re.compile(r"\d+[ .]*")


@dataclass(frozen=True, slots=True)
class _Token:
    """The offsets count in the excerpt. `entity` is the id of its span, `root` that of a linked one."""

    word: str
    start: int
    end: int
    kind: str
    entity: str
    root: str


@dataclass(frozen=True, slots=True)
class _Block:
    """One copy of a sentence. A sentence is repeated for each further link of one of its spans."""

    excerpt: str
    tokens: tuple[_Token, ...]

    @property
    def text(self) -> str:
        return " ".join(token.word for token in self.tokens)

    @property
    def labelled(self) -> int:
        return sum(token.kind in _OURS for token in self.tokens)


def read_files(files: Mapping[str, bytes], notify: Notify) -> Iterator[Record]:
    """A document per excerpt, from the files by path. An excerpt's files in train and dev share a name."""
    best: dict[str, _Block] = {}
    links: dict[str, set[tuple[str, str]]] = defaultdict(set)
    stubs = copies = 0
    for path in sorted(files):
        for block in _blocks(decode(files[path], path, notify), path):
            links[block.excerpt].update((token.entity, token.root) for token in block.tokens if token.root)
            text = block.text
            if _STUB.fullmatch(text):
                stubs += 1
                continue
            copies += 1
            if text not in best or block.labelled > best[text].labelled:
                best[text] = block
    in_order = sorted(best.values(), key=lambda block: (block.excerpt, block.tokens[0].start))
    for excerpt, blocks in groupby(in_order, key=lambda block: block.excerpt):
        yield _record(excerpt, list(blocks), links[excerpt])
    notify(Note("DEFT", None, f"left out {stubs:,} numbering stubs and {copies - len(best):,} repeats"))


def _blocks(text: str, path: str) -> Iterator[_Block]:
    excerpt = PurePosixPath(path).stem
    for filled, lines in groupby(enumerate(text.split("\n"), 1), key=lambda line: bool(line[1].strip())):
        if filled:
            yield _Block(excerpt, tuple(_token(line, path, number) for number, line in lines))


def _token(line: str, path: str, number: int) -> _Token:
    cells = [cell.strip() for cell in line.split("\t")]
    if len(cells) != _COLUMNS or not (cells[0] and cells[2].isdecimal() and cells[3].isdecimal()):
        cause = "expected a word, a file, two offsets, a tag, two ids and a relation, with tabs between"
        raise InputError(path, number, cause)
    word, _, start, end, tag, entity, root, relation = cells
    kind = tag[2:].removesuffix(_FRAGMENT)
    links = relation in _LINKING and (kind in _OURS or kind in _REFERENCES)
    return _Token(word, int(start), int(end), kind, entity.removesuffix(_FRAGMENT), root if links else "")


def _sentence(block: _Block) -> Sentence:
    """The offsets tell which tokens had no space between them."""
    text, tokens, last_end = "", [], block.tokens[0].start
    for token in block.tokens:
        text += " " if token.start != last_end else ""
        tokens.append((len(text), len(text) + len(token.word)))
        text += token.word
        last_end = token.end
    return Sentence(text, tuple(tokens), id=f"{block.excerpt}-{block.tokens[0].start}")


def _spans(block: _Block, sentence: Sentence) -> dict[str, Span]:
    """By id. A fragment is a further piece of its span."""
    pieces: dict[tuple[str, str], list[Range]] = defaultdict(list)
    placed = zip(block.tokens, sentence.tokens, strict=True)
    for (kind, entity), run in groupby(placed, key=lambda pair: (pair[0].kind, pair[0].entity)):
        if kind in _OURS:
            ranges = [place for _, place in run]
            pieces[kind, entity].append((ranges[0][0], ranges[-1][1]))
    return {entity: Span.over(ranges, _OURS[kind]) for (kind, entity), ranges in pieces.items()}


def _partners(links: set[tuple[str, str]], ours: set[str]) -> dict[str, set[str]]:
    """The spans that each span is linked to, directly or through one reference."""
    neighbours: dict[str, set[str]] = defaultdict(set)
    for one, other in links:
        neighbours[one].add(other)
        neighbours[other].add(one)
    return {
        entity: ours & neighbours[entity].union(*(neighbours[via] for via in neighbours[entity] - ours))
        for entity in ours
    }


def _record(excerpt: str, blocks: list[_Block], links: set[tuple[str, str]]) -> Record:
    sentences = [replace(_sentence(block), paragraph=index) for index, block in enumerate(blocks)]
    spans = [_spans(block, sentence) for block, sentence in zip(blocks, sentences, strict=True)]
    homes = {entity: index for index, own in enumerate(spans) for entity in own}
    partners = _partners(links, set(homes))
    labellings = {}
    for index, own in enumerate(spans):
        numbers = {entity: number for number, entity in enumerate(own)}
        near, far = [], []
        for entity, span in own.items():
            for partner in partners[entity]:
                home = index if partner in own else homes[partner]
                other = spans[home][partner]
                if other.label != span.label and home != index:
                    far.append(FarLink(numbers[entity], sentences[home].id, other.start, other.end))
                elif (span.label, other.label) == ("term", "definition"):
                    near.append(Link(numbers[entity], numbers[partner]))
        labellings[index] = Labelling(Labels(tuple(own.values()), tuple(near), tuple(far)).normalised())
    return Record(Document(excerpt, tuple(sentences)), labellings)
