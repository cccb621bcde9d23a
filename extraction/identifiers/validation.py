"""Cross-validation by document."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from annotation.text.meanings import RunRow
from annotation.text.tex import find_identifiers
from extraction.identifiers.articles import (
    FIRST_CANDIDATES,
    Article,
    CandidateLists,
    Linker,
    NotEnoughGold,
    Progress,
    answer_rows,
    no_progress,
)
from extraction.identifiers.catalogue import TRAINED_MODELS, make_linker
from extraction.scoring.folds import assign_folds
from extraction.scoring.policy import accepts


@dataclass(frozen=True, slots=True)
class Trial:
    """`first_five` is the share of the defined identifiers with a right candidate among their first five."""

    rows: list[RunRow]
    first_five: float


def cross_validate(
    name: str,
    articles: Sequence[Article],
    *,
    folds: int = 10,
    seed: int = 0,
    tuned: bool = True,
    progress: Progress = no_progress,
) -> list[RunRow]:
    """The answers for the complete gold formulae, each from a model that has not seen its document."""
    return validate(name, articles, folds=folds, seed=seed, tuned=tuned, progress=progress).rows


def validate(name: str, articles: Sequence[Article], **options: Any) -> Trial:
    """`options` are those of `fitted_folds`."""
    return trial_of(fitted_folds(name, articles, **options))


def fitted_folds(
    name: str,
    articles: Sequence[Article],
    *,
    folds: int = 10,
    seed: int = 0,
    tuned: bool = True,
    progress: Progress = no_progress,
) -> Iterator[tuple[Linker, list[Article]]]:
    """Each fold's linker, with the articles with gold that it has not seen."""
    judged = [article for article in articles if article.gold]
    places = assign_folds([article.document.title for article in judged], folds=folds, seed=seed)
    count = len(set(places))
    if name in TRAINED_MODELS and count < 2:
        raise NotEnoughGold(f"Cross-validating {name} needs gold in at least 2 documents.")
    for fold in range(count):

        def fitting(share: float, done: int = fold) -> None:
            progress((done + 0.9 * share) / count)

        training = [article for article, place in zip(judged, places, strict=True) if place != fold]
        linker = make_linker(name, seed, tuned=tuned).fit(training, fitting)
        yield linker, [article for article, place in zip(judged, places, strict=True) if place == fold]
    progress(1.0)


def trial_of(folds: Iterable[tuple[Linker, Sequence[Article]]]) -> Trial:
    """What linkers make of the complete gold formulae of their articles."""
    rows: list[RunRow] = []
    listed: list[bool] = []
    for linker, articles in folds:
        for article in articles:
            complete = [formula for formula in article.gold if formula.complete]
            wanted = [name for formula in complete for name in find_identifiers(formula.tex)]
            candidates = linker.predict(article, wanted)
            rows += answer_rows(article, candidates)
            lists = CandidateLists(candidates)
            listed += [
                any(
                    accepts(meaning, candidate.definiens)
                    for candidate in lists.ranked(meaning.identifier, formula.fid)[:FIRST_CANDIDATES]
                )
                for formula in complete
                for meaning in formula.meanings
                if meaning.state == "defined" and meaning.definientia
            ]
    return Trial(rows, fmean(listed) if listed else 0.0)
