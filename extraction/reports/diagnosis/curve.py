"""What each threshold would have made of a run's out-of-fold predictions."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotation.text.documents import Sentence
from annotation.text.labels import Labels
from defreview.accounts.models import Project
from extraction.learning.methods import TERMS
from extraction.reports.models import Run, SentenceOutcome
from extraction.reports.selectors import runs_of
from extraction.scoring.tokens import Outcome, TermScores, compare
from extraction.terms import Prediction
from extraction.terms.examples import THRESHOLDS

# By the threshold in per cent. None is the one that each fold's model chose for itself.
Points = dict[int | None, TermScores]


def runs_with_curve(project: Project) -> QuerySet[Run]:
    """Those of models as they would go live, newest first."""
    is_kept = Exists(SentenceOutcome.objects.filter(run=OuterRef("pk"), withheld__isnull=False))
    return runs_of(project).filter(is_kept, model__in=TERMS.trained, without=[], including=[])


def points_over(items: Iterable[tuple[Sentence, Labels, Prediction]]) -> Points:
    """Each sentence is scored twice, marked and blank, and filed under how many thresholds it reaches."""
    own: list[Outcome] = []
    marked: list[list[Outcome]] = [[] for _ in range(len(THRESHOLDS) + 1)]
    blank: list[list[Outcome]] = [[] for _ in marked]
    for sentence, expected, prediction in items:
        reached = bisect_left(THRESHOLDS, True, key=lambda percent: not prediction.at(percent).labels.spans)
        without = compare(sentence, expected, Labels()) if expected.spans else Outcome()
        pairs = prediction.at(0).labels
        with_pairs = compare(sentence, expected, pairs) if pairs.spans else without
        own.append(with_pairs if prediction.labels.spans else without)
        marked[reached].append(with_pairs)
        blank[reached].append(without)
    above, below = ([TermScores.pool(group) for group in groups] for groups in (marked, blank))
    points: Points = {None: TermScores.pool(own)}
    for count, percent in enumerate(THRESHOLDS, 1):
        points[percent] = TermScores.pool(above[count:] + below[:count])
    return points


def points_of(run: Run) -> Points:
    rows: QuerySet[SentenceOutcome, Any] = run.sentence_outcomes.values_list(
        "sentence__text", "sentence__tokens", "expected", "predicted", "confidence", "withheld"
    )
    return points_over(
        (
            Sentence(text, tokens),
            Labels.from_json(expected),
            Prediction(Labels.from_json(predicted), confidence, Labels.from_json(withheld)),
        )
        for text, tokens, expected, predicted, confidence, withheld in rows.iterator()
    )
