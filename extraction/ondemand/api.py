from typing import Literal, Self
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja.errors import HttpError
from pydantic import Field

from annotation.labels.api_labels import Link, Span
from defreview.accounts.access import Access
from defreview.accounts.api_access import Operations
from defreview.accounts.models import Role
from defreview.api_shapes import Given, Shown, Stretch
from defreview.jobs.api import Job
from defreview.jobs.services import ACTIVE
from extraction.ondemand import models
from extraction.ondemand.services import extraction_enqueue, extractions_of

router = Operations(tags=["Extraction"])
# Not annotators: they could send a sentence whose suggestion is withheld from them.
USERS = (Role.EXPERT, Role.LEAD)
MAX_TEXT = 100_000
MAX_WAITING = 20


class NewExtraction(Given):
    text: str = Field(min_length=1, max_length=MAX_TEXT)
    format: Literal["text", "markdown", "latex", "wikitext"] = "text"


class ExtractedMeaning(Shown):
    identifier: str
    fid: int | None = Field(description="The position of its formula in the text; null if it is in none.")
    definiens: str
    score: float


class ExtractedSentence(Shown):
    """With the keys of a line of `defreview extract`."""

    text: str
    tokens: list[Stretch]
    spans: list[Span]
    links: list[Link]
    confidence: float | None = Field(None, description="Null for the rules.")
    identifiers: list[ExtractedMeaning] = []


class ExtractionResult(Shown):
    term_model: str
    identifier_model: str
    parser: str
    notes: list[str] = Field(description="What the reader skipped or adjusted.")
    sentences: list[ExtractedSentence]


class Extraction(Shown):
    id: UUID
    job: Job
    result: ExtractionResult | None = Field(description="Null until the job is done.")

    @classmethod
    def of(cls, row: models.Extraction) -> Self:
        return cls(id=row.pk, job=Job.of(row.job), result=row.result)


@router.in_project("POST", "/extractions", *USERS, status=202)
def start_extraction(access: Access, given: NewExtraction) -> Extraction:
    """Find a text's terms and identifiers with the project's live models.

    The text does not join the project. With 20 of yours still to be done, the status is 429.
    """
    if extractions_of(access.project, access.user).filter(job__status__in=ACTIVE).count() >= MAX_WAITING:
        raise HttpError(429, f"{MAX_WAITING} of your texts are waiting. Send more when one is done.")
    return Extraction.of(extraction_enqueue(project=access.project, user=access.user, **given.model_dump()))


@router.in_project("GET", "/extractions/{extraction}", *USERS)
def get_extraction(access: Access, extraction: UUID) -> Extraction:
    """Read an extraction.

    Only the person who sent the text can, and for a day.
    """
    return Extraction.of(get_object_or_404(extractions_of(access.project, access.user), pk=extraction))
