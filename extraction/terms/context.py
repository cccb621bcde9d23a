"""What a sentence's document says about it: the phrases that recur there, and where the sentence stands."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

from annotation.text.documents import Document, Range, Sentence
from annotation.text.rows import runs
from extraction.terms import lexicon

LONGEST_PHRASE = 3
# A model picks a document's keyphrases from these, by the idf that it has learned.
CANDIDATES = 100
_STOP_WORDS = frozenset().union(*lexicon.CLOSED_CLASSES.values())
_CONTENT_WORD = re.compile(r"[^\W\d_][\w-]+")


@dataclass(frozen=True, slots=True)
class Phrase:
    """`first` is the position of the first sentence that has it."""

    stems: tuple[str, ...]
    count: int
    first: float


@dataclass(frozen=True, slots=True)
class Context:
    """`position` is the share of the document that comes before the sentence."""

    phrases: tuple[Phrase, ...]
    position: float = 0.0
    section_number: int | None = None
    section_name: str = ""


@dataclass(frozen=True, slots=True)
class Outline:
    """All that contexts need of a document. `length` counts one space after each sentence."""

    phrases: tuple[Phrase, ...]
    length: int
    sections: tuple[str, ...]

    @classmethod
    def of(cls, sentences: Sequence[Sentence], sections: Iterable[str] = ()) -> Self:
        *starts, length = _starts(sentences)
        counts: Counter[tuple[str, ...]] = Counter()
        firsts: dict[tuple[str, ...], float] = {}
        for sentence, start in zip(sentences, starts, strict=True):
            for _, stems in phrases_in(sentence.words):
                counts[stems] += 1
                firsts.setdefault(stems, start / length)
        commonest = sorted(counts, key=lambda stems: -counts[stems] * len(stems) if counts[stems] > 1 else 0)
        phrases = (Phrase(stems, counts[stems], firsts[stems]) for stems in commonest[:CANDIDATES])
        return cls(tuple(phrases), length, tuple(sections))

    def context(self, start: int, section: int | None) -> Context:
        """For the sentence that starts so many characters into the document."""
        name = "" if section is None else self.sections[section]
        return Context(self.phrases, start / self.length, section, name)


def contexts_in(document: Document) -> list[Context | None]:
    """One for each sentence. Those of a collection are unrelated, and have none."""
    sentences = document.sentences
    if document.collection:
        return [None] * len(sentences)
    outline = Outline.of(sentences, document.sections)
    return list(map(outline.context, _starts(sentences), (sentence.section for sentence in sentences)))


def phrases_in(words: Sequence[str]) -> Iterator[tuple[Range, tuple[str, ...]]]:
    """Every run of up to three content words, and its stems."""
    lower = [word.lower() for word in words]
    for first, last in runs(
        word not in _STOP_WORDS and bool(_CONTENT_WORD.fullmatch(word)) for word in lower
    ):
        stems = tuple(map(stem, lower[first:last]))
        for start in range(len(stems)):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(stems)) + 1):
                yield (first + start, first + end), stems[start:end]


@functools.lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    import snowballstemmer

    return str(snowballstemmer.stemmer("english").stemWord(word[:40]))


def _starts(sentences: Iterable[Sentence]) -> list[int]:
    return list(accumulate((len(sentence.text) + 1 for sentence in sentences), initial=0))
