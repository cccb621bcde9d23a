"""Naming a namespace after the class of the Mathematics Subject Classification that shares its keywords."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from extraction.identifiers.namespaces import content_words

FEWEST_KEYWORDS = 2
LEAST_SIMILARITY = 0.3

_NO_KEYWORDS = frozenset(
    content_words("and or in to for with on by as at from etc none above but this section other including")
)


@dataclass(frozen=True, slots=True)
class Subject:
    """A class such as 62Exx. `topics` are the names of the classes below it."""

    code: str
    name: str
    topics: tuple[str, ...] = ()


def _keywords(texts: Iterable[str]) -> Counter[str]:
    return Counter(
        word for text in texts for word in content_words(text) if len(word) > 1 and word not in _NO_KEYWORDS
    )


class Subjects:
    def __init__(self, subjects: Sequence[Subject]) -> None:
        self._subjects = subjects
        keywords = [_keywords([subject.name, *subject.topics]) for subject in subjects]
        holders = Counter(word for counts in keywords for word in counts)
        self._rarity = {word: math.log((len(subjects) + 1) / count) for word, count in holders.items()}
        self._vectors = list(map(self._vector, keywords))

    def nearest(self, documents: Iterable[Iterable[str]], category: str = "") -> str:
        """The name and code of the class with the greatest cosine, or nothing if none is near.

        Each document gives texts, whose keywords count if another has them too. The class must have a
        keyword of `category`, if that is given.
        """
        holders = Counter(word for texts in documents for word in _keywords(texts))
        wanted = self._vector({word: count for word, count in holders.items() if count > 1})
        needed = _keywords([category])
        similarities = {
            subject: sum(vector[word] * wanted[word] for word in sorted(common))
            for subject, vector in zip(self._subjects, self._vectors, strict=True)
            if len(common := vector.keys() & wanted.keys()) >= FEWEST_KEYWORDS
            and not (needed and common.isdisjoint(needed))
        }
        best = max(similarities, key=similarities.__getitem__, default=None)
        return f"{best.name} ({best.code})" if best and similarities[best] >= LEAST_SIMILARITY else ""

    def _vector(self, counts: Mapping[str, int]) -> dict[str, float]:
        weights = {word: count * self._rarity[word] for word, count in counts.items() if word in self._rarity}
        length = math.hypot(*weights.values())
        return {word: weight / length for word, weight in weights.items()}
