"""Cross-validating a model whose unanswered identifiers are filled from namespaces."""

from collections.abc import Sequence
from dataclasses import replace

from annotation.text.meanings import RunRow
from annotation.text.tex import find_identifiers
from extraction.identifiers.articles import Article, Linker, Progress, answer_rows, no_progress
from extraction.identifiers.catalogue import TRAINED_MODELS
from extraction.identifiers.namespace_discovery import categories_in, discover
from extraction.identifiers.namespaces import Namespace, Notation, filled
from extraction.identifiers.validation import fitted_folds


def cross_validate_with_namespaces(
    name: str,
    articles: Sequence[Article],
    given: Sequence[Sequence[Namespace]] | None = None,
    *,
    folds: int = 10,
    seed: int = 0,
    tuned: bool = True,
    progress: Progress = no_progress,
) -> list[RunRow]:
    """`given` has each article's namespaces.

    Without it, namespaces are discovered in what each fold's model suggests for all the articles, which
    need no gold for that.
    """
    places = {id(article): place for place, article in enumerate(articles)}
    judged = sum(bool(article.gold) for article in articles)
    bare = list(map(_bare_notation, articles)) if given is None else []
    homes, done = given, 0
    rows: list[RunRow] = []
    for linker, held_out in fitted_folds(name, articles, folds=folds, seed=seed, tuned=tuned):
        # A model that learns nothing suggests the same in every fold.
        if homes is None or (given is None and name in TRAINED_MODELS):
            homes = _discovered(linker, articles, bare, seed)
        for article in held_out:
            rows += _answers(linker, article, homes[places[id(article)]])
        done += len(held_out)
        progress(done / judged)
    return rows


def _bare_notation(article: Article) -> Notation:
    identifiers = (name for formula in article.document.formulae for name in find_identifiers(formula.tex))
    return Notation(tuple(identifiers), (), categories_in(article.document.metadata))


def _discovered(
    linker: Linker, articles: Sequence[Article], bare: Sequence[Notation], seed: int
) -> list[list[Namespace]]:
    notations = [
        replace(notation, candidates=tuple(linker.predict(article)))
        for article, notation in zip(articles, bare, strict=True)
    ]
    found = discover(notations, seed=seed).namespaces
    homes = {index: [namespace] for namespace, members in found for index in members}
    return [homes.get(index, []) for index in range(len(articles))]


def _answers(linker: Linker, article: Article, namespaces: Sequence[Namespace]) -> list[RunRow]:
    wanted = [name for formula in article.gold if formula.complete for name in find_identifiers(formula.tex)]
    candidates = linker.predict(article, wanted)
    return answer_rows(article, filled(candidates, wanted, namespaces))
