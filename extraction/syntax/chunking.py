"""Shallow chunks derived from a dependency parse, for Universal Dependencies and spaCy's relations alike."""

from dataclasses import dataclass
from typing import Literal

from annotation.text.documents import Range, Sentence, is_formula
from extraction.syntax.parses import Parse
from extraction.syntax.trees import Tree

ChunkKind = Literal["NP", "VP", "PP", "ADJP", "ADVP", "SBAR"]

NOMINAL_TAGS = frozenset({"NOUN", "PROPN", "PRON", "NUM"})
PREMODIFIERS = frozenset(
    {"det", "det:predet", "predet", "amod", "compound", "nummod", "nmod", "poss", "nmod:poss", "quantmod"}
)
KINDS: dict[str, ChunkKind] = {
    "VERB": "VP",
    "AUX": "VP",
    "ADP": "PP",
    "ADJ": "ADJP",
    "ADV": "ADVP",
    "SCONJ": "SBAR",
}


@dataclass(frozen=True, slots=True)
class Chunk:
    """Token indices, end exclusive. As in CoNLL-2000, a PP chunk is the preposition without its object."""

    start: int
    end: int
    kind: ChunkKind


def noun_phrases(sentence: Sentence, parse: Parse) -> list[Range]:
    """Base noun phrases in order, as token ranges: a noun with what stands before it, determiner included.

    A formula after a noun is a phrase of its own, so `the mass $m$` is two.
    """
    words, tree = sentence.words, Tree(parse)
    phrases: list[Range] = []
    end = len(words)
    while end > 0:
        head = end - 1
        while parse.relations[head] == "flat" and 0 <= parse.heads[head] < head:
            head = parse.heads[head]
        start = end - 1
        if parse.universal_tags[head] in NOMINAL_TAGS:
            start = _phrase_start(head, words, parse, tree)
            after_noun = start < end - 1 and parse.universal_tags[end - 2] in NOMINAL_TAGS
            if after_noun and is_formula(words[end - 1]):
                phrases.append((end - 1, end))
                end -= 1
            phrases.append((start, end))
        end = start
    return phrases[::-1]


def chunks(sentence: Sentence, parse: Parse) -> list[Chunk]:
    """Chunks in order. They do not overlap, and leave out punctuation and coordinating conjunctions."""
    phrase_ends = dict(noun_phrases(sentence, parse))
    found: list[Chunk] = []
    index = 0
    while index < len(parse.heads):
        end = phrase_ends.get(index, index + 1)
        kind = "NP" if index in phrase_ends else _kind(index, parse)
        if kind in ("VP", "ADJP", "ADVP") and found and (found[-1].kind, found[-1].end) == (kind, index):
            found[-1] = Chunk(found[-1].start, end, found[-1].kind)
        elif kind:
            found.append(Chunk(index, end, kind))
        index = end
    return found


def _phrase_start(head: int, words: list[str], parse: Parse, tree: Tree) -> int:
    start = head
    for child in reversed([child for child in tree.children[head] if child < head]):
        first, last = tree.spans[child]
        if last > head:
            break
        if parse.relations[child] in PREMODIFIERS:
            # A modifier with a preposition of its own is a phrase that the parser misplaced.
            if parse.universal_tags[first] == "ADP":
                break
            start = first
        elif parse.relations[child] not in ("punct", "advmod") and words[child] != "-":
            break
    return start


def _kind(index: int, parse: Parse) -> ChunkKind | None:
    tag, head = parse.universal_tags[index], parse.heads[index]
    if tag in ("ADV", "PART") and head >= 0:
        governor = parse.universal_tags[head]
        if governor == "ADJ" and head > index:
            return "ADJP"
        follows_auxiliary = index > 0 and parse.universal_tags[index - 1] == "AUX"
        if governor in ("VERB", "AUX") and (tag == "PART" or (follows_auxiliary and head > index)):
            return "VP"
    return KINDS.get(tag)
