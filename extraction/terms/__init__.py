"""Models that find terms and their definitions in a sentence."""

from extraction.terms.checkpoints import CheckpointUnavailable
from extraction.terms.context import contexts_in
from extraction.terms.examples import Example, Labeller, NotEnoughLabels, Prediction, UnusableModel
from extraction.terms.features import FEATURE_VERSION
from extraction.terms.registry import TERM_MODELS, load_labeller, make_labeller
from extraction.terms.validation import cross_validate

__all__ = [
    "FEATURE_VERSION",
    "TERM_MODELS",
    "CheckpointUnavailable",
    "Example",
    "Labeller",
    "NotEnoughLabels",
    "Prediction",
    "UnusableModel",
    "contexts_in",
    "cross_validate",
    "load_labeller",
    "make_labeller",
]
