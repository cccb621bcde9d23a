"""Measuring a learning curve on a project's labels."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from django.db import transaction

from annotation.gold.selectors import documents_with_gold
from defreview.accounts.models import Project, User
from defreview.errors import Refusal
from defreview.jobs.child import in_child
from defreview.jobs.kinds import JobKind
from defreview.jobs.models import Job, Lane
from defreview.jobs.progress import Progress
from defreview.jobs.services import job_enqueue
from extraction.learning.examples import articles_of, examples_of
from extraction.learning.methods import TERMS, TOO_LITTLE, method_of
from extraction.reports.curves import learning_curve
from extraction.reports.identifier_runs import gold_pinned
from extraction.reports.models import LearningCurve
from extraction.reports.runs import SEED
from extraction.reports.services import check_request, syntax_chosen
from extraction.reports.term_runs import MIN_DOCUMENTS, curations_required

CURVE = JobKind("learning-curve", "Draw a learning curve", lane=Lane.SLOW)
# With all its points, that trains about as much as an evaluation's ten.
CURVE_FOLDS = 5


def _check(project: Project, name: str, folds: int) -> None:
    if name not in method_of(name).trained:
        raise Refusal(f"{name} learns nothing from labels, so it has no learning curve.")
    check_request(project, name, folds, "")


def curve_enqueue(*, project: Project, name: str, user: User) -> Job:
    _check(project, name, CURVE_FOLDS)
    title = f"Draw the learning curve of {name}"
    return job_enqueue(CURVE, project=project, arguments={"name": name}, title=title, started_by=user)


def curve_measure(
    *, project: Project, name: str, folds: int = CURVE_FOLDS, parser: str | None = None, progress: Progress
) -> LearningCurve:
    """It takes the place of the model's earlier curve."""
    _check(project, name, folds)
    method, reading, training = method_of(name), progress.part(0, 0.1), progress.part(0.1, 1)
    items: Sequence[Any]
    if method is TERMS:
        curations = curations_required(project)
        position, syntax = max(each.pk for each in curations), syntax_chosen(project, parser, progress)
        items = examples_of(curations, syntax, reading, min_documents=MIN_DOCUMENTS)
    else:
        position, syntax = gold_pinned(project, "").sequence, syntax_chosen(project, parser, progress)
        read = articles_of(list(documents_with_gold(project)), syntax, position, reading)
        items = [article for article in read if article.gold]
    points = in_child(
        partial(learning_curve, name, items, folds=folds, seed=SEED),
        lambda done: training.update(done, f"Training {name} on shares of the labels"),
        TOO_LITTLE,
    )
    with transaction.atomic():
        progress.confirm()
        project.learning_curves.filter(model=name).delete()
        return project.learning_curves.create(
            task=method.task,
            model=name,
            folds=folds,
            seed=SEED,
            parser=syntax.key,
            feature_version=method.feature_version,
            position=position,
            points=list(map(asdict, points)),
        )
