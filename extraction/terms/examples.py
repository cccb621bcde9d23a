"""What a term model takes and gives, and the interface that every one of them has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, Self

from annotation.text.documents import Sentence
from annotation.text.labels import Labels
from extraction.syntax.parses import Parse
from extraction.terms.context import Context

Progress = Callable[[float], None]
# The thresholds to choose from, in per cent. Below the lowest, a model does not even look for pairs.
THRESHOLDS = range(5, 100, 5)


def no_progress(fraction: float) -> None:
    pass


class NotEnoughLabels(ValueError):
    """Too few labelled sentences to learn from. The message says how many it takes."""


class UnusableModel(ValueError):
    """A saved model is missing, damaged or made with other features, and has to be trained again."""


@dataclass(frozen=True, slots=True)
class Example:
    """Examples of one `document` share a fold; with none, the sentence stands alone.

    `context` comes from `contexts_in`. With none, the sentence stands in for its document.
    It is `picked` if it was labelled because a model was unsure of it, and so is no fair sample.
    """

    sentence: Sentence
    parse: Parse | None
    labels: Labels = field(default_factory=Labels)
    document: str = ""
    context: Context | None = None
    picked: bool = False


@dataclass(frozen=True, slots=True)
class Prediction:
    """`labels` hold linked pairs or nothing. `confidence` is in there being, or not being, a definition.

    `withheld` are the pairs that the model found but was not sure enough of.
    """

    labels: Labels
    confidence: float
    withheld: Labels = field(default_factory=Labels, compare=False, repr=False)

    @property
    def chance_of_definition(self) -> float:
        return self.confidence if self.labels.has_pair else 1 - self.confidence

    def at(self, percent: int | None) -> "Prediction":
        """As if the model marked the sentences with at least that chance. None leaves its own choice."""
        if percent is None:
            return self
        chance, pairs = self.chance_of_definition, self.labels if self.labels.has_pair else self.withheld
        if pairs.has_pair and chance >= percent / 100:
            return Prediction(pairs, chance)
        return Prediction(Labels(), 1 - chance, pairs)


class Labeller(Protocol):
    @property
    def settings(self) -> dict[str, Any]:
        """What it takes to describe the model, as JSON. Fitting adds what was tuned."""

    def fit(self, examples: Sequence[Example], progress: Progress = no_progress) -> Self:
        """Learn from labelled examples, and tell `progress` the fraction done."""

    def predict(self, examples: Sequence[Example]) -> list[Prediction]:
        """One prediction per example. The examples' own labels are not read."""

    def save(self, directory: Path) -> None:
        """Write plain files, and no folders, that `load_labeller` reads."""
