"""The model that needs no labels: it keeps the pattern matches that read like definitions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from annotation.text.documents import Range
from annotation.text.labels import Labels
from annotation.text.rows import labels_over
from extraction.terms import lexicon
from extraction.terms.examples import Example, Prediction, Progress, no_progress
from extraction.terms.patterns import Match, find_matches
from extraction.terms.reading import Reading
from extraction.terms.spans import QUOTES, definition_in, is_symbol

# These rank the suggestions. They are set, not measured.
CONFIDENCE = {"explicit": 0.8, "likely": 0.6, "weak": 0.55}
CONFIDENCE_WITH_CUE_REJECTED = 0.7
CONFIDENCE_WITHOUT_CUE = 0.9


class RuleLabeller:
    @property
    def settings(self) -> dict[str, Any]:
        return {}

    def fit(self, examples: Sequence[Example], progress: Progress = no_progress) -> Self:
        progress(1.0)
        return self

    def predict(self, examples: Sequence[Example]) -> list[Prediction]:
        return [_predict(example) for example in examples]

    def save(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)


def _predict(example: Example) -> Prediction:
    reading = Reading(example.sentence, example.parse)
    matches = find_matches(reading)
    kept = accepted(reading, matches)
    if not kept:
        return Prediction(Labels(), CONFIDENCE_WITH_CUE_REJECTED if matches else CONFIDENCE_WITHOUT_CUE)
    pairs = [(match.term, match.definition) for match in kept]
    labels = labels_over(example.sentence, [pair[0] for pair in pairs], [pair[1] for pair in pairs], pairs)
    return Prediction(labels, max(CONFIDENCE[match.pattern.strength] for match in kept))


def accepted(reading: Reading, matches: Sequence[Match]) -> list[Match]:
    """The matches to suggest, none overlapping another."""
    kept: list[Match] = []
    for match in matches:
        if not _reads_like_definition(reading, match):
            continue
        start = min(match.term[0], match.definition[0])
        if kept and start < max(kept[-1].term[1], kept[-1].definition[1]):
            shortened = _cut_before(reading, kept[-1], start)
            if shortened is None:
                continue
            kept[-1] = shortened
        kept.append(match)
    return kept


def explains_letter(reading: Reading, match: Match) -> bool:
    """`L denotes the last one`. The rules leave it to the identifier models; a CRF may learn to take it."""
    start, end = match.term
    word = reading.words[start]
    with_quote = replace(match, term=(start - (reading.word(start - 1) in QUOTES), end))
    return (
        end - start == len(word) == 1
        and word.isalpha()
        and reading.classes[start] != "PRON"
        and (match.pattern.strength != "weak" or match.pattern.name == "indicates")
        and _says_something(reading, match.definition)
        and _is_stated_plainly(reading, with_quote)
    )


def _cut_before(reading: Reading, match: Match, start: int) -> Match | None:
    """In `T is D and T is D`, the first definition ends where the second pair begins."""
    joint = start - 1 - (reading.word(start - 1) in lexicon.ARTICLES)
    if joint <= max(match.definition[0], match.term[1]) or reading.word(joint) not in ("and", ","):
        return None
    definition = definition_in(reading, match.definition[0], joint)
    return replace(match, definition=definition) if definition else None


def _reads_like_definition(reading: Reading, match: Match) -> bool:
    if reading.word(len(reading.words) - 1) == "?" or not _names_concept(reading, match.term):
        return False
    if _is_textbook_opening(reading, match):
        return True
    if not _says_something(reading, match.definition):
        return False
    if match.pattern.strength == "explicit":
        return True
    emphasised = any(reading.emphasised[slice(*match.term)])
    opening = reading.word(match.definition[0])
    if match.definition < match.term:
        # "also called" gives another name, not a meaning.
        described = opening in ("a", "an") or (emphasised and opening != "the")
        return described and reading.word(match.cue[0]) not in ("also", "sometimes")
    if emphasised and (match.pattern.name != "is" or opening in lexicon.ARTICLES):
        return True
    if not _is_stated_plainly(reading, match):
        return False
    if match.pattern.name == "is a":
        return _has_genus_and_difference(reading, match.definition)
    if match.pattern.name == "is":
        return _defines_plural(reading, match)
    if match.pattern.name == "consists of":
        return reading.word(match.term[0] - 1) in ("a", "an")
    return match.pattern.strength == "likely"


def _is_textbook_opening(reading: Reading, match: Match) -> bool:
    """`A field is a commutative ring.` speaks of every field, however little it says."""
    words = reading.lower[slice(*match.definition)]
    return (
        match.pattern.name == "is a"
        and match.term == (1, match.cue[0])
        and {reading.word(0), words[0]} <= {"a", "an"}
        and lexicon.JUDGEMENTS.isdisjoint(reading.lower[: match.definition[1]])
        and lexicon.EMPTY_GENERA.isdisjoint(words)
        and _is_stated_plainly(reading, match)
    )


def _names_concept(reading: Reading, term: Range) -> bool:
    words = reading.lower[slice(*term)]
    if words[0] in lexicon.POINTERS | lexicon.PRONOUNS | lexicon.PREPOSITIONS | lexicon.SUBORDINATORS:
        return False
    if len(words) == 1 and words[0] in lexicon.MENTIONS:
        return False
    return not all(map(is_symbol, words)) and reading.classes[term[0]] not in ("AUX", "CCONJ", "NUM")


def _says_something(reading: Reading, definition: Range) -> bool:
    words = reading.lower[slice(*definition)]
    if words[0] in ("follows", "this", "these", "that", "which", "not") or "following" in words[:3]:
        return words[0] in ("this", "these") and len(words) > 4
    return sum(not is_symbol(word) for word in words) >= 3 or words[0] == "$"


def _is_stated_plainly(reading: Reading, match: Match) -> bool:
    """Whether the clause is about a term of the field, and asserts instead of assuming or concluding."""
    start = match.term[0] - (reading.word(match.term[0] - 1) in lexicon.ARTICLES)
    before = reading.lower[max(0, start - 25) : start]
    subject = reading.lower[match.term[0] : match.cue[0]]
    if not lexicon.ARGUING.isdisjoint(before) or not lexicon.POINTERS.isdisjoint(subject):
        return False
    if before and before[-1] not in (
        ",",
        ";",
        ":",
        "and",
        "while",
        "whereas",
        ".",
        ")",
        "•",
        *lexicon.MENTIONS,
    ):
        return False
    if reading.word(match.term[1]) == "and" or reading.word(match.term[1]).isdigit():
        return False
    if reading.classes[slice(*match.term)] == ["VERB"] and reading.word(match.term[0]).endswith("ed"):
        return False
    term = reading.lower[slice(*match.term)]
    return lexicon.DISCOURSE.isdisjoint(term) and lexicon.JUDGEMENTS.isdisjoint(term)


def _has_genus_and_difference(reading: Reading, definition: Range) -> bool:
    start, end = definition
    genus_end = reading.phrase_at.get(start + 1, (start, start + 2))[1]
    genus = reading.lower[start:genus_end]
    if not lexicon.JUDGEMENTS.isdisjoint(genus) or genus[-1] in lexicon.EMPTY_GENERA:
        return False
    return end - genus_end >= 2 and reading.word(genus_end) not in (",", "and", "if", "because")


def _defines_plural(reading: Reading, match: Match) -> bool:
    """`Enzymes are proteins that …` has no article to go by."""
    phrase = reading.phrase_at.get(match.definition[0])
    if phrase is None or reading.word(match.cue[0]) != "are" or reading.word(match.term[0] - 1) == "the":
        return False
    plural = reading.word(phrase[1] - 1).endswith("s")
    relative = not {"that", "which", "whose", "who"}.isdisjoint(reading.lower[phrase[1] : phrase[1] + 4])
    return plural and relative and lexicon.JUDGEMENTS.isdisjoint(reading.lower[slice(*phrase)])
