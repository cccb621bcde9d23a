"""Term models by name."""

from collections.abc import Collection
from pathlib import Path

from extraction.terms.checkpoints import chosen_checkpoint
from extraction.terms.crf import ARCHITECTURES, EVALUATION_ONLY, CrfLabeller
from extraction.terms.encoder import ENCODER, EncoderLabeller
from extraction.terms.examples import Labeller
from extraction.terms.features import feature_classes
from extraction.terms.rules import RuleLabeller

TERM_MODELS = ("rules", *ARCHITECTURES, ENCODER)


def make_labeller(
    name: str,
    seed: int = 0,
    *,
    without: Collection[str] = (),
    including: Collection[str] = (),
    checkpoint: str = "",
) -> Labeller:
    """An unfitted model. A CRF's feature classes are switched off by `without`, and on by `including`.

    The encoder starts from `checkpoint`, or else from the one in DEFREVIEW_ENCODER, or else the default.
    """
    if name not in EVALUATION_ONLY:
        _require_known(name)
    classes = feature_classes(without, including)
    if name == "rules":
        return RuleLabeller()
    if name == ENCODER:
        return EncoderLabeller(checkpoint or chosen_checkpoint(), seed)
    return CrfLabeller(name, seed, classes)


def load_labeller(name: str, directory: Path) -> Labeller:
    """The model that `save` wrote there. Raises UnusableModel if it has to be trained again."""
    _require_known(name)
    if name == ENCODER:
        return EncoderLabeller.load(directory)
    return RuleLabeller() if name == "rules" else CrfLabeller.load(name, directory)


def _require_known(name: str) -> None:
    if name not in TERM_MODELS:
        raise ValueError(f"There is no term model '{name}'. Choose from {', '.join(TERM_MODELS)}.")
