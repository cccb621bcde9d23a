"""Training and test indices for each fold, with nothing on both sides."""

from collections.abc import Sequence

from extraction.scoring.folds import assign_folds, text_key
from extraction.terms.examples import Example

Split = tuple[list[int], list[int]]


def splits(examples: Sequence[Example], folds: int, seed: int, *, by_document: bool = True) -> list[Split]:
    texts = [example.sentence.text for example in examples]
    groups = [example.document if by_document else "" for example in examples]
    places = assign_folds(groups, texts, folds=folds, seed=seed)
    keys = [text_key(text) for text in texts]
    found = []
    for fold in sorted(set(places)):
        test = [index for index, place in enumerate(places) if place == fold]
        # Boilerplate stands in several folds, so it is the text that decides what may train.
        tested = {keys[index] for index in test}
        found.append(([index for index, key in enumerate(keys) if key not in tested], test))
    return found
