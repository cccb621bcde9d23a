"""Models that link identifiers to their meanings: patterns, statistics and support vector machines."""

from extraction.identifiers.articles import Article, Linker, NotEnoughGold, answer_rows
from extraction.identifiers.catalogue import IDENTIFIER_MODELS, TRAINED_MODELS, load_linker, make_linker
from extraction.identifiers.storing import FEATURE_VERSION
from extraction.identifiers.validation import cross_validate

__all__ = [
    "FEATURE_VERSION",
    "IDENTIFIER_MODELS",
    "TRAINED_MODELS",
    "Article",
    "Linker",
    "NotEnoughGold",
    "answer_rows",
    "cross_validate",
    "load_linker",
    "make_linker",
]
