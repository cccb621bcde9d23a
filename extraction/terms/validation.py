"""Out-of-fold predictions."""

from collections.abc import Collection, Sequence
from functools import partial

from extraction.terms.borrowing import with_borrowed
from extraction.terms.examples import Example, NotEnoughLabels, Prediction, Progress, no_progress
from extraction.terms.registry import make_labeller
from extraction.terms.splits import splits


def cross_validate(
    name: str,
    examples: Sequence[Example],
    *,
    folds: int = 10,
    seed: int = 0,
    progress: Progress = no_progress,
    without: Collection[str] = (),
    including: Collection[str] = (),
) -> list[Prediction]:
    """Each example's prediction by a model that saw neither its document nor a repeat of it.

    Where all examples come from one document, the folds are by sentence.
    """
    found = predict_folds(
        name, examples, folds=folds, seed=seed, progress=progress, without=without, including=including
    )
    return list(found.values())


def predict_folds(
    name: str,
    examples: Sequence[Example],
    *,
    folds: int,
    seed: int,
    progress: Progress = no_progress,
    without: Collection[str] = (),
    including: Collection[str] = (),
    only_folds: int | None = None,
    borrowed: Sequence[Example] = (),
) -> dict[int, Prediction]:
    """The out-of-fold predictions of all folds, or of the first few, by rising index of their examples."""
    if not examples:
        raise NotEnoughLabels("There are no labelled sentences to cross-validate on. Label some first.")
    parts = splits(examples, folds, seed)
    if len(parts) < 2:
        parts = splits(examples, folds, seed, by_document=False)
    scored = parts[:only_folds]

    def report(fold: int, fraction: float) -> None:
        progress((fold + fraction) / len(scored))

    predictions: dict[int, Prediction] = {}
    for fold, (train, test) in enumerate(scored):
        labeller = make_labeller(name, seed, without=without, including=including)
        try:
            labeller.fit(with_borrowed([examples[index] for index in train], borrowed), partial(report, fold))
        except NotEnoughLabels as error:
            raise NotEnoughLabels(
                f"Too few labels are left to train on once one of {len(parts)} folds is set aside. {error}"
            ) from error
        predictions.update(zip(test, labeller.predict([examples[index] for index in test]), strict=True))
    return dict(sorted(predictions.items()))
