"""What the CRF's feature classes read, and the forms that their features share."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from annotation.text.documents import Range, Sentence
from extraction.syntax.chunking import chunks
from extraction.syntax.parses import Parse
from extraction.terms import lexicon
from extraction.terms.context import Phrase, stem
from extraction.terms.examples import Example
from extraction.terms.patterns import find_matches
from extraction.terms.reading import Reading

KEYPHRASES = 20

# Token indices, each with the name of a feature that holds there.
Found = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class Frequencies:
    """In how many training sentences each stem stands. Stems seen once are left out, like unseen ones."""

    size: int
    counts: Mapping[str, int]

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> Self:
        counts = Counter(
            word for sentence in sentences for word in {stem(word.lower()) for word in sentence.words}
        )
        return cls(len(sentences), {word: count for word, count in sorted(counts.items()) if count > 1})

    def idf(self, word_stem: str) -> float:
        """From 0 to 1."""
        return 1 - math.log(self.counts.get(word_stem, 1)) / math.log(self.size)

    def keyphrases(self, phrases: tuple[Phrase, ...]) -> list[Phrase]:
        """The best first, by KEA's two features: tf·idf and the first position."""
        asked, best = self._last_ranking[0]
        if phrases is not asked:
            best = sorted(
                phrases, key=lambda each: each.count * sum(map(self.idf, each.stems)) * (each.first - 2)
            )[:KEYPHRASES]
            self._last_ranking[0] = phrases, best
        return best

    @cached_property
    def _last_ranking(self) -> list[tuple[tuple[Phrase, ...], list[Phrase]]]:
        """Every sentence of a document asks about the same phrases."""
        return [((), [])]


class Evidence(Reading):
    def __init__(self, example: Example, frequencies: Frequencies) -> None:
        parse = example.parse and _with_letter_i(example.sentence.words, example.parse)
        super().__init__(example.sentence, parse)
        self.size = len(self.words)
        self.sentence, self.context = example.sentence, example.context
        self.frequencies = frequencies
        self.tags = list(parse.tags if parse else self.classes)
        lemmas = map(str.lower, parse.lemmas) if parse else self.lower
        self.lemmas = ["denote" if lemma in lexicon.NAMING_LEMMAS else lemma for lemma in lemmas]
        self.matches = find_matches(self)
        self.chunks = (
            [(chunk.start, chunk.end, str(chunk.kind)) for chunk in chunks(example.sentence, parse)]
            if parse
            else [(start, end, "NP") for start, end in self.phrases]
        )


def _with_letter_i(words: Sequence[str], parse: Parse) -> Parse:
    """Parsers take `I` for the pronoun even in `I refers to`, where it cannot be."""
    tags, classes = list(parse.tags), list(parse.universal_tags)
    for index, word in enumerate(words):
        if word == "I":
            verb = next((after for after in words[index + 1 : index + 3] if after.isalpha()), "")
            if verb in lexicon.DEFINING_VERBS and verb.endswith("s"):
                tags[index], classes[index] = "NNP", "PROPN"
    return replace(parse, tags=tuple(tags), universal_tags=tuple(classes))


def position_in(index: int, stretch: Range) -> str:
    start, end = stretch
    if index < start:
        return "just before" if index == start - 1 else "before"
    if index >= end:
        return "just after" if index == end else "after"
    return "first" if index == start else "inside"


def window(name: str, values: Sequence[str], offsets: Iterable[int]) -> Found:
    """Each offset is -1, 0 or 1."""
    padded = ["", *values, ""]
    for offset in offsets:
        prefix = f"{name}{offset:+}="
        yield from enumerate([prefix + value for value in padded[1 + offset : 1 + offset + len(values)]])


def everywhere(evidence: Evidence, name: str) -> Found:
    return ((index, name) for index in range(evidence.size))
