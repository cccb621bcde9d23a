"""All that speaks for a wording of one identifier in one formula."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log

from annotation.text.documents import Formula
from annotation.text.tex import identifier_key
from extraction.identifiers.ranking.cues import Features
from extraction.identifiers.ranking.inferences import inferred, wording_features
from extraction.identifiers.ranking.notation import letter_of
from extraction.identifiers.ranking.reading import Reading, Remark
from extraction.identifiers.ranking.sightings import Sighting

# With these limits, a question about a book takes no longer than one about an article.
NEAREST_REMARKS = 6
NEAREST_DEFINITIONS = 5
FIRST_DEFINITIONS = 2
NEAREST_OF_KIN = 3


# A sighting, with the features of its place relative to the formula.
Option = tuple[Sighting, Features]


@dataclass(frozen=True, slots=True)
class Question:
    """`home` is the formula's sentence. `wordings` has each wording's own features, and `silence` those of
    giving no answer."""

    reading: Reading
    identifier: str
    formula: Formula | None
    home: int
    options: list[Option]
    wordings: dict[str, Features]
    silence: Features


class Asker:
    """Asks about one identifier of a document, formula by formula."""

    def __init__(self, reading: Reading, identifier: str) -> None:
        self.reading, self.identifier = reading, identifier
        key = identifier_key(identifier)
        self._remarks = reading.remarks.get(key, [])
        self._definitions = [remark for remark in self._remarks if remark.defines]
        self._kin = [
            remark
            for remark in reading.kin.get(letter_of(identifier), [])
            if identifier_key(remark.spot.mention.identifier) != key and remark.defines
        ]
        self._wordings: dict[str, Features] = {}

    def ask(self, formula: Formula | None) -> Question:
        """With no formula, about the identifier where it is first mentioned."""
        home = formula.sentence if formula else self._remarks[0].passage.index if self._remarks else 0
        own = [
            *_nearest(self._remarks, home, NEAREST_REMARKS),
            *_nearest(self._definitions, home, NEAREST_DEFINITIONS),
            *self._definitions[:FIRST_DEFINITIONS],
        ]
        kin = _nearest(self._kin, home, NEAREST_OF_KIN)
        found: list[Option] = []
        for remark in dict.fromkeys(own + kin):
            scope = dict(self._scope(remark, formula, home))
            if remark in kin:
                scope |= self._kinship(remark)
            found += [(sighting, scope) for sighting in remark.sightings]
        unplaced: Features = {}
        found += [(each, unplaced) for each in inferred(self.reading, self.identifier, formula, home)]
        wordings = {sighting.wording: self._describe(sighting.wording) for sighting, _ in found}
        silence = {"silence: always": 1.0, "silence: remarks": log(1 + len(set(own)))}
        return Question(self.reading, self.identifier, formula, home, found, wordings, silence)

    def _describe(self, wording: str) -> Features:
        if wording not in self._wordings:
            self._wordings[wording] = wording_features(self.reading, self.identifier, wording)
        return self._wordings[wording]

    def _kinship(self, remark: Remark) -> Features:
        """What is said of $w_i$ holds for $w_2$, unless that has a definition of its own."""
        features = {"kin: defined itself" if self._definitions else "kin: undefined itself": 1.0}
        if "_" in self.identifier and "_" in remark.spot.mention.identifier:
            features["kin: other index"] = 1.0
        return features

    def _scope(self, remark: Remark, formula: Formula | None, home: int) -> Iterator[tuple[str, float]]:
        index = remark.passage.index
        here, there = (self.reading.document.sentences[at] for at in (home, index))
        yield "scope: distance", log(1 + abs(index - home))
        if index == home:
            token = remark.spot.mention.token
            own = formula.token if formula and formula.token is not None else len(here.tokens)
            if token != own:
                yield f"scope: {'its clause' if token > own else 'its sentence'}", 1
            elif remark.spot.role != "inside":
                yield "scope: the formula itself", 1
        elif index > home:
            yield f"scope: {'just after' if index - home <= 3 else 'later'}", 1
        if here.paragraph == there.paragraph:
            yield "scope: same paragraph", 1
        if here.section == there.section:
            yield "scope: same section", 1
        if self._definitions and remark is self._definitions[0]:
            yield "scope: first definition", 1
        first, last = (_position(self._definitions, at) for at in (min(index, home) + 1, max(index, home)))
        if first < last:
            yield "scope: redefined between", 1


def _position(remarks: Sequence[Remark], sentence: int) -> int:
    return bisect_left(remarks, sentence, key=lambda remark: remark.passage.index)


def _nearest(remarks: Sequence[Remark], sentence: int, most: int) -> list[Remark]:
    at = _position(remarks, sentence)
    around = remarks[max(at - most, 0) : at + 3 * most]
    return sorted(
        around, key=lambda each: abs(each.passage.index - sentence) + 2 * (each.spot.role == "inside")
    )[:most]
