"""Which sentences to label next: in one of three orders, with a share drawn at random."""

import hashlib
import heapq
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

DOCUMENT, LIKELY, UNCERTAIN, RANDOM = "document", "likely", "uncertain", "random"
# The rules measure nothing. These put their finds before their blanks in either order.
CHANCE_IF_MARKED, CHANCE_IF_BLANK = 0.5, 0.1
# Sentences are near-duplicates if they share this much of their words.
NEAR = 0.6
# For each place, so many sentences are looked at to find one that repeats no other.
LOOKED_AT_PER_PLACE = 5
_WORD = re.compile(r"[^\W\d_]+")

Rank = tuple[float, int, int]


@dataclass(frozen=True, slots=True)
class Waiting:
    """An open sentence. `chance` is that of its holding a definition."""

    id: int
    document: int
    start: int
    chance: float = CHANCE_IF_BLANK


@dataclass(frozen=True, slots=True)
class Place:
    """`reason` is the order's name, or "random". A drawn sentence has the rank of the next one."""

    id: int
    reason: str
    rank: Rank


def chance_of_definition(is_marked: bool, confidence: float | None) -> float:
    """From a prediction, whose confidence is in the answer that it gives."""
    if confidence is None:
        return CHANCE_IF_MARKED if is_marked else CHANCE_IF_BLANK
    return confidence if is_marked else 1 - confidence


@dataclass(frozen=True, slots=True)
class Ordering:
    """Fills `size` places, of which `random_share` per cent are drawn."""

    order: str
    random_share: int
    size: int
    seed: int = 0

    def contenders(self, waiting: Sequence[Waiting]) -> list[Waiting]:
        """The few that could get a place, whatever else is waiting: a long queue can be sifted in parts."""
        return list(dict.fromkeys([*self._best(waiting), *self._drawn(waiting, self.size)]))

    def places(
        self,
        waiting: Sequence[Waiting],
        texts: Mapping[int, str],
        *,
        served: int = 0,
        recent: Iterable[str] = (),
    ) -> list[Place]:
        """The head of the queue. It follows `served` earlier places, the last with the texts `recent`."""
        numbers = range(served, served + min(self.size, len(waiting)))
        is_drawn = [self._drawn_before(number + 1) > self._drawn_before(number) for number in numbers]
        # The draw comes first, so that the sentences that the order would pick have their chance in it too.
        drawn = self._drawn(waiting, sum(is_drawn))
        taken = set(drawn)
        best: Iterable[Waiting] = (each for each in self._best(waiting) if each not in taken)
        if self.order == UNCERTAIN:
            best = _spread(best, texts, recent)
        chosen = list(islice(best, len(numbers) - len(drawn)))

        places: list[Place] = []
        rank = self._rank(chosen[-1]) if chosen else (0.0, 0, 0)
        for draws in reversed(is_drawn):
            sentence = (drawn if draws else chosen).pop()
            rank = rank if draws else self._rank(sentence)
            places.append(Place(sentence.id, RANDOM if draws else self.order, rank))
        return places[::-1]

    def _drawn_before(self, number: int) -> int:
        return number * self.random_share // 100

    def _rank(self, sentence: Waiting) -> Rank:
        worth = {DOCUMENT: 0.0, LIKELY: -sentence.chance, UNCERTAIN: abs(sentence.chance - 0.5)}
        return worth[self.order], sentence.document, sentence.start

    def _best(self, waiting: Sequence[Waiting]) -> list[Waiting]:
        per_place = LOOKED_AT_PER_PLACE if self.order == UNCERTAIN else 1
        return heapq.nsmallest(per_place * self.size, waiting, key=self._rank)

    def _drawn(self, waiting: Sequence[Waiting], count: int) -> list[Waiting]:
        """A sentence keeps its lot, so one that is drawn stays drawn when the queue is ordered again."""

        def lot(sentence: Waiting) -> bytes:
            return hashlib.blake2b(f"{self.seed} {sentence.id}".encode(), digest_size=8).digest()

        return heapq.nsmallest(count, waiting, key=lot) if self.random_share else []


def _spread(best: Iterable[Waiting], texts: Mapping[int, str], recent: Iterable[str]) -> Iterator[Waiting]:
    """In the same order, but a sentence that nearly repeats an earlier one waits until the end."""
    seen = [_words(text) for text in recent]
    repeats = []
    for sentence in best:
        words = _words(texts[sentence.id])
        if any(len(words & other) >= NEAR * len(words | other) for other in seen):
            repeats.append(sentence)
        else:
            seen.append(words)
            yield sentence
    yield from repeats


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))
