"""The phrases of a sentence that could name a meaning: noun phrases and wiki links."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from annotation.text.documents import Range, Sentence
from extraction.scoring.plurals import singular
from extraction.syntax.parses import Parse

Width = Literal["link", "whole", "part", "extended"]

LONGEST_PHRASE = 6
_WORD = re.compile(r"(?:\d-)?[^\W\d_][\w'’‐‑–-]+|['’]s")
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")
_NOUNS = ("NOUN", "PROPN")
# They point at a thing without describing it.
_POINTERS = frozenset(
    re.split(
        r"\s+",
        """above another any arbitrary below certain corresponding different each every few following given
        many more most other particular respective same several some such various""",
    )
)
_FUNCTION_WORDS = _POINTERS | frozenset(
    re.split(
        r"\s+",
        """about after all also always an and are as assume at be because becomes been before being between
        both but by called can consider could define defined defines denote denoted denotes depends do does
        either equal equals exists for from get gives had has have having hence here holds how however if in
        into is it its just known let may means must no not now of on once one only or our over represent
        represents respectively satisfies should since so stands suppose take takes than that the their then
        there therefore these they this those through thus to two under us use used using was we were when
        where whereas which while whose will with within without would write written yields""",
    )
)


@dataclass(frozen=True, slots=True)
class Phrase:
    """A range of tokens. `text` is a link's page, or else the words with their head in the singular.

    A `whole` phrase is a noun with all its modifiers, a `part` lacks the first of them, and an `extended` one
    goes on with "of". `link` is the page that the words link to.
    """

    start: int
    end: int
    head: int
    text: str
    verbatim: str
    width: Width
    link: str = ""


def find_phrases(sentence: Sentence, parse: Parse | None, mentions: Collection[int]) -> list[Phrase]:
    """In order of their first tokens. `mentions` are the tokens that are identifiers."""
    words = sentence.words
    links = list(_links(sentence, words, mentions))
    linked = {token for link in links for token in range(link.start, link.end)}
    runs = list(_noun_runs(words, parse, mentions))
    phrases = {(link.start, link.end): link for link in links}

    def offer(start: int, end: int, head: int, width: Width) -> None:
        if (start, end) not in phrases and not (start in linked and head in linked and end == head + 1):
            verbatim = sentence.text[sentence.tokens[start][0] : sentence.tokens[end - 1][1]]
            text = _wording(sentence, parse, start, end, head)
            phrases[start, end] = Phrase(start, end, head, text, verbatim, width)

    ends = dict(runs)
    for start, end in runs:
        offer(start, end, end - 1, "part" if end - 1 in linked else "whole")
        for later in range(start + 1, end):
            offer(later, end, end - 1, "part")
        if words[end : end + 1] == ["of"]:
            after = end + 1 + (words[end + 1 : end + 2] in (["the"], ["a"], ["an"]))
            if after in ends:
                offer(start, ends[after], end - 1, "extended")
    return sorted(phrases.values(), key=lambda phrase: (phrase.start, phrase.end))


def _links(sentence: Sentence, words: list[str], mentions: Collection[int]) -> Iterator[Phrase]:
    """A link offers the title of its page, which is how the concept is usually named."""
    starts, ends = zip(*sentence.tokens, strict=True) if sentence.tokens else ((), ())
    for mark in sentence.marks:
        start, end = bisect_right(ends, mark.start), bisect_left(starts, mark.end)
        if mark.kind != "link" or all(token in mentions for token in range(start, end)):
            continue
        shown = sentence.text[starts[start] : ends[end - 1]]
        title = "" if "#" in mark.page else _QUALIFIER.sub("", mark.page.replace("_", " ")).strip()
        if title[:1].isupper() and title.lower()[:3] in shown and title[1:] == title[1:].lower():
            title = title[0].lower() + title[1:]
        head = next((token - 1 for token in range(start + 1, end) if words[token] == "of"), end - 1)
        yield Phrase(start, end, head, title or shown, shown, "link", mark.page)


def _noun_runs(words: list[str], parse: Parse | None, mentions: Collection[int]) -> Iterator[Range]:
    """Nouns with the modifiers before them. Without a parse, any run of content words."""

    def is_content(token: int) -> bool:
        word = words[token].lower()
        if token in mentions or not _WORD.fullmatch(word) or word in _POINTERS:
            return False
        if parse is None:
            return word not in _FUNCTION_WORDS
        return (
            parse.universal_tags[token] in (*_NOUNS, "ADJ")
            or parse.relations[token] in ("amod", "compound")
            or parse.tags[token] == "POS"
        )

    def is_noun(token: int) -> bool:
        return parse is None or parse.universal_tags[token] in _NOUNS or token + 1 in mentions

    for content, group in groupby(range(len(words)), is_content):
        run = list(group) if content else []
        while run and not is_noun(run[-1]):
            run.pop()
        run = run[-LONGEST_PHRASE:]
        while run and not words[run[0]][0].isalnum():
            run.pop(0)
        if run:
            yield run[0], run[-1] + 1


def _wording(sentence: Sentence, parse: Parse | None, start: int, end: int, head: int) -> str:
    """The words as they stand, with the head in the singular."""
    first, last = sentence.tokens[start][0], sentence.tokens[end - 1][1]
    before, after = sentence.tokens[head]
    noun = sentence.text[before:after]
    if noun.islower() or (parse and parse.tags[head] == "NNS"):
        noun = singular(noun)
    return " ".join((sentence.text[first:before] + noun + sentence.text[after:last]).split())
