"""The wordings that one sentence offers for one mention."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from annotation.text.meanings import Place
from extraction.identifiers.ranking.cues import (
    NO_CUE,
    Features,
    cue_of,
    is_defining,
    respective_chunk,
    tie_features,
)
from extraction.identifiers.ranking.passages import Naming, Passage, Spot
from extraction.identifiers.ranking.weights import set_score
from extraction.scoring.plurals import singular
from extraction.scoring.policy import plain_definiens

FARTHEST_PHRASE = 24
# What is said beside a long formula is seldom said of a letter inside it.
FARTHEST_FROM_INSIDE = 8
MOST_FOR_A_MENTION = 14
# As in "G-sets", which a parser takes for a name.
_HYPHENATED_PLURAL = re.compile(r"(?<=-)[a-z]+s$")


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    """One reason to offer a wording: a place in the text or, with `inferred_from`, an inference."""

    wording: str
    features: Features
    place: Place | None = None
    mention: Place | None = None
    link: str = ""
    inferred_from: str = ""


class Statements:
    """What a passage says of its mentions."""

    def __init__(self, passage: Passage, fuller_term: Callable[[str], tuple[str, str] | None]) -> None:
        self._passage, self._fuller_term = passage, fuller_term
        self._cues = [
            [(naming, cue_of(passage, spot, naming)) for naming in _near(passage, spot)]
            for spot in passage.spots
        ]
        # The lists of mentions that each noun is tied to.
        self._claims: dict[int, set[tuple[int, int]]] = {}
        for spot, cues in zip(passage.spots, self._cues, strict=True):
            for naming, cue in cues:
                if is_defining(cue) and spot.role != "inside":
                    self._claims.setdefault(naming.phrase.head, set()).add(spot.extent)

    def of(self, number: int) -> list[Sighting]:
        """For the passage's spot of that number, the likeliest first."""
        return sorted(self._sightings(number), key=lambda each: -set_score(each.features))[
            :MOST_FOR_A_MENTION
        ]

    def _sightings(self, number: int) -> Iterator[Sighting]:
        passage, spot = self._passage, self._passage.spots[number]
        respective = respective_chunk(passage, spot)
        mention = Place(passage.index, spot.mention.start, spot.mention.end)
        is_defined = any(is_defining(cue) for _, cue in self._cues[number])
        for naming, cue in self._cues[number]:
            features = tie_features(passage, spot, naming, cue)
            if respective and respective[0] <= naming.phrase.head < respective[1]:
                features["lists: respective" if not is_defining(cue) else "lists: respective and tied"] = 1.0
            elif respective:
                features["lists: another's place"] = 1.0
            if not is_defining(cue):
                if self._claims.get(naming.phrase.head, set()) - {spot.extent}:
                    features["lists: tied to another"] = 1.0
                if is_defined:
                    features["tie: another phrase is tied"] = 1.0
            first, *others = wordings_of(passage, naming, features, mention)
            yield from (first, *others)
            if naming.kind == "whole" and cue != NO_CUE and (term := self._fuller_term(first.wording)):
                fuller = features | {"form: fuller term": 1.0}
                yield replace(first, wording=term[0], link=term[1], features=fuller)


def wordings_of(
    passage: Passage, naming: Naming, features: Features, mention: Place | None = None
) -> Iterator[Sighting]:
    """The words as they stand, in the singular, and as the title of the page that they link to."""
    phrase, tokens = naming.phrase, passage.sentence.tokens
    place = Place(passage.index, tokens[phrase.start][0], tokens[phrase.end - 1][1])
    forms = {
        "plain": _HYPHENATED_PLURAL.sub(lambda noun: singular(noun[0]), phrase.text)
        if naming.kind != "link"
        else phrase.text
    }
    if naming.kind == "link":
        *modifiers, noun = phrase.verbatim.split(" ")
        shown = " ".join([*modifiers, singular(noun)])
        if plain_definiens(phrase.text) not in map(plain_definiens, (shown, phrase.verbatim)):
            forms = {"page": phrase.text, "linked words": shown}
    if plain_definiens(phrase.verbatim) not in map(plain_definiens, forms.values()):
        forms["plural"] = phrase.verbatim
        if "plain" in forms:
            forms["singular"] = forms.pop("plain")
    for form, wording in forms.items():
        yield Sighting(wording, features | {f"form: {form}": 1.0}, place, mention, phrase.link)


def _near(passage: Passage, spot: Spot) -> Iterator[Naming]:
    start, end = spot.extent
    reach = FARTHEST_FROM_INSIDE if spot.role == "inside" else FARTHEST_PHRASE
    first, last = (
        bisect_left(passage.namings, edge, key=lambda naming: naming.phrase.start)
        for edge in (start - reach, end + reach // 2)
    )
    return (each for each in passage.namings[first:last] if each.chunk[1] <= start or end <= each.chunk[0])
