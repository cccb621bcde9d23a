"""What every reader yields and every writer takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from annotation.text.documents import Document
from annotation.text.labels import Labels
from annotation.text.meanings import Candidate, GoldFormula, Meaning

Origin = Literal["curated", "answer", "model"]


@dataclass(frozen=True, slots=True)
class Labelling:
    """Labels and where they come from. `author` is a contributor's name, or a model's."""

    labels: Labels
    origin: Origin = "curated"
    author: str = ""
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class Record:
    """A document with all that is known about it.

    `labellings` is keyed by sentence index and leaves out sentences that are not labelled. `meanings` hold
    for the whole document, unless a formula of `gold` has its own.
    """

    document: Document
    labellings: Mapping[int, Labelling] = field(default_factory=dict, hash=False)
    gold: tuple[GoldFormula, ...] = ()
    meanings: tuple[Meaning, ...] = ()
    candidates: tuple[Candidate, ...] = ()
