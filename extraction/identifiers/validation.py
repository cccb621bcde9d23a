"""Cross-validation by document."""

from collections.abc import Iterator, Sequence

from annotation.text.meanings import RunRow
from annotation.text.tex import find_identifiers
from extraction.identifiers.articles import Article, Linker, NotEnoughGold, Progress, answer_rows, no_progress
from extraction.identifiers.catalogue import TRAINED_MODELS, make_linker
from extraction.scoring.folds import assign_folds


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
    fitted = fitted_folds(name, articles, folds=folds, seed=seed, tuned=tuned, progress=progress)
    return [row for linker, held_out in fitted for article in held_out for row in _answers(linker, article)]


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


def _answers(linker: Linker, article: Article) -> list[RunRow]:
    wanted = [name for formula in article.gold if formula.complete for name in find_identifiers(formula.tex)]
    return answer_rows(article, linker.predict(article, wanted))
