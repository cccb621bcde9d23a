"""Which words an acronym stands for."""

import re
from collections.abc import Iterator

from extraction.reports.glossary.spellings import is_acronym, singular_acronym
from extraction.terms import lexicon

LONGEST_LONG_FORM = 120
# Two letters fit too many phrases, and are as often a symbol.
SHORTEST_SHARED_ACRONYM = 3
_BRACKETED = re.compile(r"\( ?([^()]{2,120}?) ?[),;]")
_SMALL = lexicon.PREPOSITIONS | lexicon.CONJUNCTIONS | lexicon.ARTICLES
_CLAUSE = lexicon.AUXILIARIES | lexicon.PRONOUNS | lexicon.SUBORDINATORS


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", text).lower())


def is_phrase(words: str) -> bool:
    return len(_words(words)) > 1


def letters_of(acronym: str) -> str:
    return "".join(_words(singular_acronym(acronym)))


def initials_of(words: str) -> set[str]:
    """With the small words and without: "part of speech" gives both pos and ps."""
    parts = _words(words)
    return {"".join(word[0] for word in parts), "".join(word[0] for word in parts if word not in _SMALL)}


def stands_for(acronym: str, words: str) -> bool:
    """Whether every word but the small ones gives its initial, and the other letters lie in order within."""
    letters, parts = letters_of(acronym), _words(words[: LONGEST_LONG_FORM + 1])
    if not parts or len(words) > LONGEST_LONG_FORM or re.search(r"[()\[\],;:$=]", words):
        return False
    if parts[0] in _SMALL or parts[-1] in _SMALL or letters in parts or not _CLAUSE.isdisjoint(parts):
        return False
    # How many of the letters the words so far can account for.
    reached = {0}
    for word in parts:
        counts = {count + 1 for count in reached if letters[count : count + 1] == word[0]}
        for sign in word[1:]:
            counts |= {count + 1 for count in counts if letters[count : count + 1] == sign}
        reached = counts | reached if word in _SMALL else counts
    return len(letters) in reached


def _long_form_ending(before: str, acronym: str) -> str:
    words = before[-LONGEST_LONG_FORM:].split()[-2 * len(acronym) :]
    tails = (" ".join(words[start:]).strip("\"“”‘’`' ") for start in reversed(range(len(words))))
    fitting = [tail for tail in tails if stands_for(acronym, tail)]
    exact = (tail for tail in fitting if letters_of(acronym) in initials_of(tail))
    return next(exact, fitting[0] if fitting else "")


def introduced_in(text: str) -> Iterator[tuple[str, str]]:
    """Acronyms and their long forms, from "hidden Markov model (HMM)" and "HMM (hidden Markov model)"."""
    for match in _BRACKETED.finditer(text):
        inside = match[1]
        before = text[max(match.start() - LONGEST_LONG_FORM, 0) : match.start()].rstrip()
        last = before.rpartition(" ")[2]
        if is_acronym(inside):
            if long_form := _long_form_ending(before, inside):
                yield singular_acronym(inside), long_form
        elif is_acronym(last) and stands_for(last, inside):
            yield singular_acronym(last), inside


def both_forms(spelling: str) -> tuple[str, str] | None:
    """The acronym and the long form of a term that holds both."""
    match = re.fullmatch(r"([^()]+) \(([^()]+)\)", spelling)
    if match is None:
        return None
    for short, long in (match.groups(), match.groups()[::-1]):
        if is_acronym(short) and not is_acronym(long) and short[0].lower() in long.lower():
            return singular_acronym(short), long
    return None
