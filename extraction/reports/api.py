from datetime import datetime
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from ninja import Query
from pydantic import Field

from defreview.accounts.access import Access
from defreview.accounts.api_access import Operations
from defreview.api_shapes import Given, Id, Page, Paging, Shown, one_of, page_of
from defreview.jobs.api import Job
from extraction.learning.api import Task
from extraction.learning.methods import TERMS
from extraction.reports.selectors import runs_of
from extraction.reports.services import DEFAULT_FOLDS, LINKING_MODELS, MAX_FOLDS, evaluation_enqueue
from extraction.reports.views import READERS

router = Operations(tags=["Evaluation"])


class NewEvaluation(Given):
    model: Annotated[str, one_of([*TERMS.names, *LINKING_MODELS])]
    folds: int = Field(DEFAULT_FOLDS, strict=True, ge=2, le=MAX_FOLDS)
    gold_version: str = Field("", description="For identifiers. If it is not given, today's gold.")


class Evaluation(Shown):
    id: int
    task: Task
    model: str
    title: str = Field(description="The model, and how it differed from the usual one.")
    folds: int | None = Field(description="Null for an uploaded run.")
    seed: int
    parser: str
    gold_version: str
    size: int = Field(description="The sentences or formulae that were scored.")
    scores: dict[str, Any] = Field(description="What `defreview evaluate --json` prints.")
    created_at: datetime


@router.in_project("POST", "/evaluations", *READERS, status=202)
def start_evaluation(access: Access, given: NewEvaluation) -> Job:
    """Cross-validate a model on the curated labels or the gold.

    When the job is done, its `result` is the evaluation's id.
    """
    job = evaluation_enqueue(
        project=access.project,
        name=given.model,
        folds=given.folds,
        gold_version=given.gold_version,
        user=access.user,
    )
    return Job.of(job)


@router.in_project("GET", "/evaluations", *READERS)
def list_evaluations(access: Access, paging: Query[Paging]) -> Page[Evaluation]:
    """List the evaluations, the newest first."""
    runs = runs_of(access.project)
    return page_of(runs, paging, lambda rows: map(Evaluation.model_validate, rows), newest_first=True)


@router.in_project("GET", "/evaluations/{evaluation}", *READERS)
def get_evaluation(access: Access, evaluation: Id) -> Evaluation:
    """Read an evaluation."""
    return Evaluation.model_validate(get_object_or_404(runs_of(access.project), pk=evaluation))
