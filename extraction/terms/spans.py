"""Where a term or a definition lies, once a cue has said on which side to look."""

import re

from annotation.text.documents import Range
from annotation.text.rows import runs
from extraction.syntax.phrases import BRACKETS, is_punctuation, without_edge_punctuation
from extraction.terms import lexicon
from extraction.terms.reading import Reading

LONGEST_TERM = 7
QUOTES = {"'": "'", "`": "'"} | {mark: BRACKETS[mark] for mark in ("“", "‘", '"', "``")}
_CITATION = re.compile(r"\( .*\b(?:19|20)\d\d[a-z]? \)|\[[\d ,;–-]*\]")


def term_in(reading: Reading, stretch: Range) -> Range | None:
    """The term that a stretch opens with: what is emphasised or quoted, or else its first noun phrase."""
    start, limit = stretch[0], min(stretch[1], len(reading.words))
    if emphasised := runs(reading.emphasised[start:limit]):
        first, last = emphasised[0]
        if first <= 3 and last - first <= LONGEST_TERM:
            return _trimmed(reading, start + first, start + last)
    while start < limit and _stands_before_term(reading, start, limit):
        if (closer := QUOTES.get(reading.word(start))) in reading.lower[start + 2 : start + LONGEST_TERM + 2]:
            return _trimmed(reading, start + 1, min(limit, reading.lower.index(closer, start + 2)))
        start += 1
    if start >= limit:
        return None
    end = _phrase_end(reading, start, limit)
    # "centre of mass" is one term, but "the degree of a vertex" is the degree.
    if reading.word(end) == "of" and reading.phrase_at.get(end + 1) and _is_bare_noun(reading, end + 1):
        end = max(end, _phrase_end(reading, end + 1, limit))
    while end - start > 1 and is_symbol(reading.words[end - 1]):
        end -= 1
    return _trimmed(reading, start, end) if end - start <= LONGEST_TERM else None


def definition_in(reading: Reading, start: int, end: int) -> Range | None:
    """The stretch without its edge punctuation, a closing citation, or a word left dangling."""
    start, end = without_edge_punctuation(reading.words, start, end)
    opener = {")": "(", "]": "["}.get(reading.word(end - 1))
    if opener in reading.lower[start:end]:
        opening = max(index for index in range(start, end) if reading.lower[index] == opener)
        if _CITATION.fullmatch(" ".join(reading.lower[opening:end])):
            end = opening
    while start < end and reading.classes[end - 1] in ("CCONJ", "SCONJ"):
        end -= 1
    return _trimmed(reading, start, end)


def is_symbol(word: str) -> bool:
    """A formula, a single letter or a number: giving those a meaning is the work of the identifier models."""
    return word.startswith("$") or sum(map(str.isalpha, word)) < 2


def _trimmed(reading: Reading, start: int, end: int) -> Range | None:
    start, end = without_edge_punctuation(reading.words, start, end)
    return (start, end) if start < end else None


def _stands_before_term(reading: Reading, index: int, limit: int) -> bool:
    word = reading.word(index)
    if word in lexicon.MENTIONS:
        return index + 1 < limit and reading.word(index - 1) == "the"
    after_mention = word == "of" and reading.word(index - 1) in lexicon.MENTIONS
    return word in lexicon.ARTICLES or is_punctuation(word) or after_mention


def _phrase_end(reading: Reading, start: int, limit: int) -> int:
    # A few content words that fill their slot are one term, whatever a parser makes of them.
    for end in range(start + 1, min(start + 4, limit) + 1):
        if reading.classes[end - 1] not in ("NOUN", "PROPN", "ADJ", "ADV", "VERB"):
            break
        if end == limit or reading.word(end) in ("(", "if"):
            return end
    end = reading.phrase_at.get(start, (start, start + 1))[1]
    # Parsers cut an unknown compound short, so go on while nothing marks a new phrase.
    while end < limit and (reading.classes[end] in ("NOUN", "PROPN") or reading.word(end - 1) == "-"):
        end = reading.phrase_at.get(end, (end, end + 1))[1]
    end = min(end, limit)
    return next((index for index in range(start + 1, end) if reading.word(index) in ("(", ",", "or")), end)


def _is_bare_noun(reading: Reading, index: int) -> bool:
    word = reading.word(index)
    single = reading.phrase_at[index] == (index, index + 1)
    return single and not is_symbol(word) and word not in lexicon.POINTERS | lexicon.PRONOUNS
