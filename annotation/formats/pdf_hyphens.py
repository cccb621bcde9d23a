"""Tells a hyphen that belongs to a word from one that only ends a line, by the document's own words."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import snowballstemmer

_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*-?")
_OPENS_COMPOUNDS = re.compile(r"self|user|well|cross|half|high|low|two|three|first|second|zero")
_ENDS_COMPOUNDS = re.compile(r"based|specific|level|dimensional|valued|free|driven|oriented|scale|known|art")
# Words by themselves, which yet are written solid with what follows or precedes.
_PREFIXES = re.compile(
    r"pre|pro|con|com|sub|per|for|out|over|under|inter|with|there|where|here|any|some|every|up|down|how|further"
    r"|more|can|not|the|her|his|are|off|back|multi|non|hyper|meta|auto|semi"
)
_SUFFIXES = re.compile(
    r"able|less|ness|ing|ings|ally|ment|ship|age|ages|ward|wards|ever|self|out|the|her|ers"
)


class Hyphens:
    def __init__(self, lines: Iterable[str]) -> None:
        self._stem = snowballstemmer.stemmer("english").stemWord
        self._words: Counter[str] = Counter()
        self._compounds: Counter[tuple[str, str]] = Counter()
        is_broken = False
        for line in lines:
            words = _WORD.findall(line.lower())[is_broken:]
            is_broken = line.endswith("-")
            for word in words[: len(words) - is_broken]:
                parts = word.strip("-").split("-")
                self._words.update(parts)
                self._compounds.update(pairwise(parts))
        self._stems = {self._stem(word) for word in self._words}

    def is_kept(self, before: str, after: str) -> bool:
        """For the text that ends in the hyphen, and the text of the next line."""
        last, first = re.search(r"[^\W_]*(?:-[^\W_]+)*-$", before[-60:]), _WORD.match(after)
        left, right = (
            (last[0][:-1].rpartition("-")[2] if last else ""),
            (first[0].partition("-")[0] if first else ""),
        )
        if not (last and first and left.isalpha() and right[0].isalpha()):
            return True
        head, tail = left.lower(), right.lower()
        solid, hyphenated = self._words[head + tail], self._compounds[head, tail]
        if solid or hyphenated:
            return hyphenated > solid
        if len(left) == 1 or left[-1].isupper() != right[0].isupper():
            return True
        if self._stem(head + tail) in self._stems:
            return False
        if _ENDS_COMPOUNDS.fullmatch(tail) or (_OPENS_COMPOUNDS.fullmatch(head) and len(tail) > 3):
            return True
        are_words = all(self._stem(part) in self._stems for part in (head, tail))
        if last[0].count("-") > 1 or "-" in first[0].rstrip("-"):
            # TeX breaks a compound nowhere but at its own hyphens.
            return head in self._words or tail in self._words
        is_affixed = _PREFIXES.fullmatch(head) or _SUFFIXES.fullmatch(tail)
        return are_words and min(len(head), len(tail)) > 2 and not is_affixed
