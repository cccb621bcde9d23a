"""What the gold's other documents have called a letter, or an identifier with the same role."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import log, sqrt
from typing import Self

from extraction.identifiers.ranking.cues import Features
from extraction.identifiers.ranking.inferences import presence, wording_features
from extraction.identifiers.ranking.notation import letter_of
from extraction.identifiers.ranking.questions import Question
from extraction.identifiers.ranking.roles import ROLES
from extraction.identifiers.ranking.sightings import Sighting
from extraction.scoring.policy import plain_definiens

MOST_FOR_A_TRAIT = 4
# Shares are taken as if this many more documents had said something else.
DOUBT = 2
ANY = "any"
# Letters that mathematicians use for the same kind of thing.
_FAMILIES = ("abc", "fgh", "ijk", "kmn", "pq", "st", "uvw", "xyz", "ABC", "MN", "UVW", "XYZ")

# For each trait, in how many documents it went with each wording. The empty wording counts them all.
Counts = Mapping[str, Mapping[str, int]]


def traits_of(question: Question) -> dict[str, str]:
    """Each with the reason to give for a meaning that is inferred from it."""
    letter = letter_of(question.identifier)
    traits = {f"letter {letter}": "this letter's meanings in the gold"}
    for family in _FAMILIES:
        if letter in list(family):
            traits[f"family {family}"] = f"the meanings of {', '.join(family)} in the gold"
    for name in sorted(question.reading.roles(question.identifier, question.formula)):
        traits[f"role {name}"] = f"{ROLES[name].reason}, as in the gold"
    return traits


class Memory:
    def __init__(self, counts: Counts) -> None:
        self.counts = counts
        self._commonest = {
            trait: [text for text, _ in Counter(wordings).most_common(3 * MOST_FOR_A_TRAIT) if text]
            for trait, wordings in counts.items()
        }

    @classmethod
    def of_document(cls, answered: Iterable[tuple[Question, Sequence[str]]]) -> Self:
        counts: dict[str, dict[str, int]] = defaultdict(dict)
        for question, wordings in answered:
            for trait in (ANY, *traits_of(question)):
                counts[trait] |= dict.fromkeys(["", *map(plain_definiens, wordings)], 1)
        return cls(counts)

    @classmethod
    def joined(cls, memories: Iterable[Self]) -> Self:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for memory in memories:
            for trait, wordings in memory.counts.items():
                counts[trait].update(wordings)
        return cls(dict(counts))

    def informed(self, question: Question, own: "Memory | None" = None) -> Question:
        """A training question must not recall its `own` document, or the model would trust memory too far."""

        def count(trait: str, wording: str) -> int:
            known = self.counts.get(trait, {}).get(wording, 0)
            return known - own.counts.get(trait, {}).get(wording, 0) if own and known else known

        traits = traits_of(question)
        options, wordings = list(question.options), dict(question.wordings)
        for trait, reason in traits.items():
            kind, least = trait.split()[0], 1 if trait.startswith("letter") else 2
            recalled = sorted(
                self._commonest.get(trait, ()), key=lambda wording: (-count(trait, wording), wording)
            )
            for wording in recalled[:MOST_FOR_A_TRAIT]:
                if (times := count(trait, wording)) >= least:
                    features = {
                        f"memory: by {kind}": 1.0,
                        "memory: share": log(times / (count(trait, "") + DOUBT)),
                        "memory: once": float(times == 1),
                    } | presence(question.reading, wording, question.home)
                    options.append((Sighting(wording, features, inferred_from=reason), {}))
                    if wording not in wordings:
                        wordings[wording] = wording_features(question.reading, question.identifier, wording)
        for wording, features in wordings.items():
            if anywhere := count(ANY, plain := plain_definiens(wording)):
                known: Features = {"memory: known wording": log(1 + anywhere)}
                for trait in traits:
                    if times := count(trait, plain):
                        name = f"memory: {trait.split()[0]} agrees"
                        known[name] = max(known.get(name, 0), sqrt(times / (count(trait, "") + DOUBT)))
                wordings[wording] = features | known
        return replace(question, options=options, wordings=wordings)
