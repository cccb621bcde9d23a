"""The patterns of Jin et al. (2013), and a few like them, each with the term and definition that it finds."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from annotation.text.documents import Range
from extraction.terms import lexicon
from extraction.terms.reading import REACH, Reading, cue
from extraction.terms.spans import definition_in, term_in

Pair = tuple[Range | None, Range | None]
Strength = Literal["explicit", "likely", "weak"]

_ADVERBS = r"(?:(?:also|often|sometimes|then|now|thus|here|[a-z]+ly) ){0,2}"
_BE = rf"(?:is|are|was|were|(?:can|may|will) {_ADVERBS}be) {_ADVERBS}"
_NAMED = "(?:called|termed|known as|referred to as)"
_CONDITION = re.compile(r"if and only if|if|iff|whenever|when|provided that")


@dataclass(frozen=True, slots=True)
class Pattern:
    """An explicit cue says that it defines, a likely one mostly does, and a weak one needs more evidence."""

    name: str
    strength: Strength
    cue: re.Pattern[str]
    locate: Callable[[Reading, Range], Pair]


@dataclass(frozen=True, slots=True)
class Match:
    pattern: Pattern
    cue: Range
    term: Range
    definition: Range


def _rest_of_clause(reading: Reading, start: int) -> Range | None:
    return definition_in(reading, start, reading.clause_end(start))


def _term_first(reading: Reading, verb: Range) -> Pair:
    subject = reading.subject(verb)
    return subject and term_in(reading, subject), _rest_of_clause(reading, verb[1])


def _term_last(reading: Reading, verb: Range) -> Pair:
    """`D is called T`, or `a graph is called T if D`."""
    end = reading.clause_end(verb[1])
    term = term_in(reading, (verb[1], end))
    if term and (condition := _condition(reading, term[1], end)):
        return term, condition
    subject = reading.subject(verb)
    return term, subject and definition_in(reading, *subject)


def _term_on_condition(reading: Reading, verb: Range) -> Pair:
    end = reading.clause_end(verb[1])
    term = term_in(reading, (verb[1], end))
    return term, term and _condition(reading, term[1], end)


def _condition(reading: Reading, start: int, end: int) -> Range | None:
    for index in range(start, min(start + 6, end)):
        if reading.word(index) in (",", "and", "but"):
            break
        found = _CONDITION.match(" ".join(reading.lower[index : index + 4]))
        if found and reading.lower[index] == found.group().split()[0]:
            return _rest_of_clause(reading, index + len(found.group().split()))
    return None


def _term_in_apposition(reading: Reading, verb: Range) -> Pair:
    """`a structure called T`: the definition is the noun phrase before the cue, back through each `of`."""
    end = verb[0] - (reading.word(verb[0] - 1) in (",", "("))
    phrase = reading.phrase_at.get(end - 1)
    if phrase is None:
        return None, None
    start = phrase[0]
    while reading.word(start - 1) == "of" and start - 2 in reading.phrase_at:
        start = reading.phrase_at[start - 2][0]
    return term_in(reading, (verb[1], reading.clause_end(verb[1]))), definition_in(reading, start, end)


def _term_between(*closers: str) -> Callable[[Reading, Range], Pair]:
    """`we define T as D` and its like: the term follows the cue, and a second cue opens the definition."""

    def locate(reading: Reading, opening: Range) -> Pair:
        for index in range(opening[1] + 1, opening[1] + REACH // 4):
            for closer in map(str.split, closers):
                aside = reading.word(index - 1) == "," and closer == ["as"]
                if reading.lower[index : index + len(closer)] == closer and not aside:
                    return term_in(reading, (opening[1], index)), _rest_of_clause(
                        reading, index + len(closer)
                    )
        return None, None

    return locate


def _headword(reading: Reading, colon: Range) -> Pair:
    term = term_in(reading, (0, colon[0]))
    whole = term == (0, colon[0]) and reading.word(colon[1]) in lexicon.ARTICLES
    return term if whole else None, _rest_of_clause(reading, colon[1])


# Where two cues overlap, the earlier pattern wins.
PATTERNS = (
    Pattern("defined as", "explicit", cue(rf"{_BE}defined (?:as|to be)"), _term_first),
    Pattern("defined by", "likely", cue(rf"{_BE}defined by"), _term_first),
    Pattern("define as", "explicit", cue("defines?"), _term_between("as", "to be")),
    Pattern("definition of", "explicit", cue("definition of"), _term_between("is", ":")),
    Pattern("we mean", "explicit", cue("by"), _term_between("we mean")),
    Pattern(
        "use the term", "explicit", cue("use(?= the term )"), _term_between("to refer to", "to denote", "for")
    ),
    Pattern("is called", "explicit", cue(rf"{_BE}{_NAMED}"), _term_last),
    Pattern("said to be", "explicit", cue(rf"{_BE}said to be"), _term_on_condition),
    Pattern("called", "likely", cue(rf"{_ADVERBS}{_NAMED}"), _term_in_apposition),
    Pattern(
        "refers to", "likely", cue(rf"{_ADVERBS}(?:refers? to|stands for|means(?! that | of ))"), _term_first
    ),
    Pattern("denotes", "likely", cue("denotes?(?! by )|designates?"), _term_first),
    Pattern("indicates", "weak", cue("(?:indicates|represents|signifies)(?! that )"), _term_first),
    Pattern("measure of", "explicit", cue("is(?= a measure of )"), _term_first),
    Pattern("consists of", "weak", cue("consists? of|comprises?|is composed of"), _term_first),
    Pattern("is a", "likely", cue("(?:is|are)(?= (?:a|an|the|any) )"), _term_first),
    Pattern("is if", "weak", cue("is|are"), _term_on_condition),
    Pattern("is", "weak", cue("is|are|was|were"), _term_first),
    Pattern("colon", "weak", cue(":"), _headword),
)


def find_matches(reading: Reading) -> list[Match]:
    """Every cue with a term and a definition, good or not, in reading order."""
    matches = []
    taken: set[int] = set()
    for pattern in PATTERNS:
        for place in reading.find(pattern.cue):
            if taken.isdisjoint(range(*place)):
                term, definition = pattern.locate(reading, place)
                if term and definition and (term[1] <= definition[0] or definition[1] <= term[0]):
                    matches.append(Match(pattern, place, term, definition))
                    taken.update(range(*place))
    return sorted(matches, key=lambda match: match.cue)
