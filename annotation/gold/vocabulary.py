"""Whether a text uses a word, in any inflection, and which of its words a misspelt one may stand for."""

import re
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

import snowballstemmer

WORD = re.compile(r"[^\W\d_]+")
# Shorter words are mostly grammar and symbols, and too many of them differ by one letter.
SHORTEST_WORD = 4
SHORTEST_TYPO = 5
LIKENESS = 0.8
# Plurals that the stemmer does not know.
LATIN_ENDINGS = re.compile(r"(?:ices|ex|ix)$")


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(LATIN_ENDINGS.sub("ic", word)))


def content_words(text: str) -> list[str]:
    return [word for word in WORD.findall(text.casefold()) if len(word) >= SHORTEST_WORD]


def _one_slip_apart(typed: str, word: str) -> bool:
    """One letter wrong, missing or too many, or two letters swapped."""
    same = next((i for i, (a, b) in enumerate(zip(typed, word, strict=False)) if a != b), None)
    if same is None:
        return False
    rest, other = typed[same:], word[same:]
    swapped = rest[1::-1] + rest[2:]
    return rest[1:] in (other[1:], other) or other[1:] == rest or swapped == other


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = set(words)
        self._by_opening: dict[str, list[str]] = defaultdict(list)
        for word in self.words:
            self._by_opening[word[:3]].append(word)

    def has(self, word: str) -> bool:
        return word in self.words or any(stem(word) == stem(other) for other in self._by_opening[word[:3]])

    def correction(self, word: str) -> str:
        near = (
            [other for other in self.words if _one_slip_apart(word, other)]
            if len(word) >= SHORTEST_TYPO
            else []
        )
        return next(iter(get_close_matches(word, near, n=1, cutoff=LIKENESS)), "")
