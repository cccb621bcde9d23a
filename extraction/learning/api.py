from datetime import datetime
from typing import Annotated, Self

from django.shortcuts import get_object_or_404
from ninja import Query
from pydantic import Field

from defreview.accounts.access import Access
from defreview.accounts.api_access import Operations
from defreview.accounts.models import Role
from defreview.api_shapes import Count, Given, Page, Paging, Shown, one_of, page_of
from defreview.jobs.api import Job
from extraction.learning import models
from extraction.learning.methods import IDENTIFIERS, METHODS, TERMS
from extraction.learning.selectors import versions_of
from extraction.learning.services import training_ask, version_choose

router = Operations(tags=["Models"])
Task = Annotated[str, one_of(METHODS)]


class ModelVersion(Shown):
    model: str
    version: int
    live: bool
    examples: int
    parser: str
    score: float = Field(description="The F1 that decided whether it went live. Report an evaluation's.")
    created_at: datetime

    @classmethod
    def of(cls, row: models.ModelVersion) -> Self:
        return cls.model_validate(vars(row) | {"model": row.name, "version": row.number, "live": row.is_live})


class NewTraining(Given):
    model: Annotated[str, one_of([*TERMS.trained, *IDENTIFIERS.trained])] | None = Field(
        None, description="If it is not given, the one that is retrained automatically."
    )


class LiveVersion(Given):
    version: Count = Field(description=f"0 is the untrained `{TERMS.baseline}` or `{IDENTIFIERS.baseline}`.")


@router.in_project("GET", "/models/{task}", Role.LEAD)
def list_models(access: Access, task: Task, paging: Query[Paging]) -> Page[ModelVersion]:
    """List the trained versions, the newest first.

    While none is live, the untrained baseline suggests.
    """
    versions = versions_of(access.project, task)
    return page_of(versions, paging, lambda rows: map(ModelVersion.of, rows), newest_first=True)


@router.in_project("POST", "/models/{task}/train", Role.LEAD, status=202)
def train_model(access: Access, task: Task, given: NewTraining) -> Job:
    """Train a new version.

    It goes live unless it is worse than the live one.
    """
    return Job.of(training_ask(project=access.project, task=task, name=given.model or "", user=access.user))


@router.in_project("PUT", "/models/{task}/live", Role.LEAD, status=204)
def set_live_model(access: Access, task: Task, given: LiveVersion) -> None:
    """Make a version live."""
    project = access.project
    version = get_object_or_404(versions_of(project, task), number=given.version) if given.version else None
    version_choose(project=project, task=task, version=version)
