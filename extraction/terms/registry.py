"""Term models by name."""

from collections.abc import Collection
from pathlib import Path

from extraction.terms.crf import ARCHITECTURES, CrfLabeller
from extraction.terms.examples import Labeller
from extraction.terms.features import FEATURE_CLASSES
from extraction.terms.rules import RuleLabeller

TERM_MODELS = ("rules", *ARCHITECTURES)


def make_labeller(name: str, seed: int = 0, *, without: Collection[str] = ()) -> Labeller:
    """An unfitted model. `without` switches off feature classes of a CRF, such as `FC10`."""
    _require_known(name)
    if unknown := set(without) - set(FEATURE_CLASSES):
        raise ValueError(
            f"There is no feature class '{min(unknown)}'. Choose from {', '.join(FEATURE_CLASSES)}."
        )
    if name == "rules":
        return RuleLabeller()
    return CrfLabeller(name, seed, [kind for kind in FEATURE_CLASSES if kind not in without])


def load_labeller(name: str, directory: Path) -> Labeller:
    """The model that `save` wrote there. Raises UnusableModel if it has to be trained again."""
    _require_known(name)
    return RuleLabeller() if name == "rules" else CrfLabeller.load(name, directory)


def _require_known(name: str) -> None:
    if name not in TERM_MODELS:
        raise ValueError(f"There is no term model '{name}'. Choose from {', '.join(TERM_MODELS)}.")
