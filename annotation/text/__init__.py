"""Sentences, tokens, spans and the identifiers of formulae."""

from annotation.text.documents import Document, Formula, Mark, Sentence
from annotation.text.labels import FarLink, Labels, Link, Span
from annotation.text.meanings import Candidate, Definiens, GoldFormula, Meaning, Place, RunRow
from annotation.text.tex import find_identifiers
from annotation.text.tokenising import tokenise

__all__ = [
    "Candidate",
    "Definiens",
    "Document",
    "FarLink",
    "Formula",
    "GoldFormula",
    "Labels",
    "Link",
    "Mark",
    "Meaning",
    "Place",
    "RunRow",
    "Sentence",
    "Span",
    "find_identifiers",
    "tokenise",
]
