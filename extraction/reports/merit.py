"""What each feature of the SVM is worth alone, as in Table 1 of Schubotz et al. (2017). No Django."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from sklearn.svm import SVC

from annotation.text.meanings import Candidate, RunRow
from annotation.text.tex import find_identifiers
from extraction.identifiers.articles import (
    MOST_CANDIDATES,
    Article,
    NotEnoughGold,
    Progress,
    answer_rows,
    ranked,
)
from extraction.identifiers.examples import questions, random_examples
from extraction.identifiers.features import features
from extraction.identifiers.kernel_machine import KernelMachine, matrix_of, squared_distances, vocabulary_of
from extraction.identifiers.pairs import Pair
from extraction.identifiers.tuning import PAPER
from extraction.scoring.folds import assign_folds

# A pair's features by name, in a form that can be counted.
Row = tuple[tuple[tuple[int, str], float], ...]


@dataclass
class Trial:
    """The out-of-fold work of an SVM that has the paper's settings, and the features of these numbers."""

    numbers: Collection[int]
    rows: list[RunRow] = field(default_factory=list)
    # The candidates, by whether they are right and whether they were taken.
    verdicts: Counter[tuple[bool, bool]] = field(default_factory=Counter)

    @property
    def merit(self) -> float:
        """Balanced accuracy less the half that chance gets: from -0.5 to 0.5."""
        right, wrong = (
            self.verdicts[kind, True] / max(self.verdicts[kind, True] + self.verdicts[kind, False], 1)
            for kind in (True, False)
        )
        return (right - wrong) / 2


def _key(pair: Pair) -> Hashable:
    """An article makes its pairs anew each time that it is asked."""
    return id(pair.context), id(pair.mention), id(pair.phrase), pair.delay, pair.borrowed


def _pairs_to_answer(article: Article) -> dict[str, list[Pair]]:
    complete = (formula.tex for formula in article.gold if formula.complete)
    return {name: article.pairs.of(name) for tex in complete for name in find_identifiers(tex)}


def _by_number(pair: Pair) -> dict[int, Row]:
    parts = defaultdict(list)
    for name, value in features(pair).items():
        parts[name[0]].append((name, value))
    return {number: tuple(part) for number, part in parts.items()}


def _margins(training: Sequence[Row], right: Sequence[bool], tested: Sequence[Row]) -> list[float]:
    """Most features take a few values only, so equal rows are weighted and not repeated."""
    vocabulary = vocabulary_of(list(map(dict, training)))
    if not vocabulary:
        # A feature that never shows leaves the machine to toss a coin. It takes nothing instead.
        return [-1.0] * len(tested)
    repeats = Counter(zip(training, right, strict=True))
    matrix = matrix_of([dict(row) for row, _ in repeats], vocabulary)
    balance = {True: max(1.0, right.count(False) / right.count(True)), False: 1.0}
    solved = SVC(C=PAPER.cost, kernel="precomputed", class_weight=balance).fit(
        np.exp(-PAPER.gamma * squared_distances(matrix, matrix)),
        [is_right for _, is_right in repeats],
        sample_weight=list(repeats.values()),
    )
    vectors, weights = matrix[solved.support_], solved.dual_coef_[0]
    machine = KernelMachine(vocabulary, vectors, weights, solved.intercept_[0], PAPER.gamma)
    distinct = list(set(tested))
    margins = dict(zip(distinct, machine.margins(list(map(dict, distinct))), strict=True))
    return [margins[row] for row in tested]


def try_features(
    articles: Sequence[Article],
    wanted: Sequence[Collection[int]],
    *,
    folds: int,
    seed: int,
    progress: Progress,
) -> list[Trial]:
    """A trial for each set of features. They share the folds of `cross_validate`, and the costly parts."""
    places = assign_folds([article.document.title for article in articles], folds=folds, seed=seed)
    asked = [list(questions(article)) for article in articles]
    to_answer = list(map(_pairs_to_answer, articles))
    pairs = [
        {_key(pair): pair for pair in chain(*(each.pairs for each in decided), *answered.values())}
        for decided, answered in zip(asked, to_answer, strict=True)
    ]
    described = {key: _by_number(pair) for own in pairs for key, pair in own.items()}

    def rows(keys: Iterable[Hashable], numbers: Collection[int]) -> list[Row]:
        own = (described[key] for key in keys)
        return [tuple(chain(*(parts.get(number, ()) for number in numbers))) for parts in own]

    trials, count = list(map(Trial, wanted)), len(set(places))
    for fold in range(count):
        tested = [n for n, place in enumerate(places) if place == fold]
        examples = random_examples(
            [each for n, own in enumerate(asked) if n not in tested for each in own], seed
        )
        training, right = [_key(pair) for pair, _ in examples], [is_right for _, is_right in examples]
        if len(set(right)) < 2:
            raise NotEnoughGold(
                "Ranking the features needs meanings that stand in a sentence with their identifier, "
                "among other phrases, in more than one fold."
            )
        keys = [key for n in tested for key in pairs[n]]
        for done, trial in enumerate(trials):
            progress((fold + done / len(trials)) / count)
            found = _margins(rows(training, trial.numbers), right, rows(keys, trial.numbers))
            margins = dict(zip(keys, found, strict=True))
            for n in tested:
                trial.rows += answer_rows(articles[n], _candidates(to_answer[n], margins))
                trial.verdicts.update(
                    (each.is_right(pair), margins[_key(pair)] >= 0)
                    for each in asked[n]
                    for pair in each.pairs
                )
    return trials


def _candidates(
    pairs: Mapping[str, Sequence[Pair]], margins: Mapping[Hashable, float]
) -> Iterator[Candidate]:
    for identifier, own in pairs.items():
        yield from ranked(identifier, ((pair, margins[_key(pair)]) for pair in own), 0, MOST_CANDIDATES)
