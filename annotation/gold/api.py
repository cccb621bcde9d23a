from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Query
from ninja.errors import HttpError
from pydantic import Field

from annotation.corpora.models import Formula as FormulaRow
from annotation.corpora.selectors import documents_visible
from annotation.formats.json_fields import Fields
from annotation.formats.problems import ignore
from annotation.gold import models
from annotation.gold.api_formulae import Definiens, Formula, MeaningState, definiens_shown, formulae_shown
from annotation.gold.browsing import SHOWS, Selection
from annotation.gold.editing import AlreadySaved
from annotation.gold.ledger import ledger_of
from annotation.gold.log import Conflict
from annotation.gold.selectors import gold_sequence, version_named, versions_of
from annotation.gold.services import version_create
from annotation.gold.views.addresses import MAX_QUERY, READERS, formula_or_404
from annotation.gold.views.versions import FILES
from annotation.gold.wire import MAX_DEFINIENTIA, MAX_TEXT, edit_apply
from defreview.accounts.access import Access
from defreview.accounts.api_access import Operations
from defreview.accounts.models import Role
from defreview.api_shapes import Count, Given, Id, Page, Paging, Shown, attachment, one_of, page_of
from defreview.errors import Refusal

router = Operations(tags=["Gold"])


class FormulaFilters(Paging):
    q: str = Field("", max_length=MAX_QUERY, description="Words of its TeX, or of one of its meanings.")
    state: Annotated[str, one_of(filter(None, SHOWS))] | None = None
    document: Id | None = None


class GoldEdit(Given):
    id: UUID = Field(description="Make a new one for each edit. Sent again, the edit is made once.")
    base: Count = Field(description="The formula's `revision` when you read it.")
    kind: Literal["decide", "share", "unshare", "add", "complete", "reopen"]
    identifier: str = Field("", max_length=models.MAX_IDENTIFIER)
    state: MeaningState = "defined"
    definientia: list[Definiens] = Field([], max_length=MAX_DEFINIENTIA, description="They replace the old.")
    reason: str = Field("", max_length=MAX_TEXT)


class NewGoldVersion(Given):
    name: str = Field(min_length=1, max_length=models.MAX_VERSION_NAME)


class GoldVersion(Shown):
    """A name for the gold as it stood at one `revision`."""

    name: str
    revision: int
    author: str
    created_at: datetime

    @classmethod
    def of(cls, row: models.GoldVersion) -> Self:
        return cls(name=row.name, revision=row.sequence, author=row.author.name, created_at=row.created_at)


@router.in_project("GET", "/gold/formulae", *READERS)
def list_formulae(access: Access, filters: Query[FormulaFilters]) -> Page[Formula]:
    """List the formulae that have identifiers."""
    project = access.project
    document = (
        get_object_or_404(documents_visible(project), pk=filters.document) if filters.document else None
    )
    rows = Selection(project, document, filters.state or "", filters.q.strip()).formulae()
    return page_of(
        rows.select_related(None).select_related("sentence"), filters, partial(formulae_shown, project)
    )


@router.in_project("GET", "/gold/formulae/{formula}", *READERS)
def get_formula(access: Access, formula: Id) -> Formula:
    """Read a formula, with its identifiers, their meanings and the candidates."""
    return formulae_shown(access.project, [formula_or_404(access, formula)])[0]


def _as_the_screen_sends(edit: GoldEdit, formula: FormulaRow) -> dict[str, Any]:
    ledger = ledger_of(formula.document_id)
    known = dict.fromkeys([*ledger.identifiers(formula), *formula.identifiers])
    if edit.kind in ("decide", "share", "unshare") and edit.identifier not in known:
        raise Refusal(
            f"The formula has no identifier “{edit.identifier}”, only {', '.join(known)}. Add it first."
        )
    decision = ledger.effective(formula.pk, edit.identifier)
    standing = decision.definientia if decision else []
    # A definiens that is sent back unchanged keeps what the API does not show of it.
    definientia = [
        next((old for old in standing if definiens_shown(old).model_dump() == new), new)
        for new in (definiens.model_dump() for definiens in edit.definientia)
    ]
    return edit.model_dump(mode="json") | {
        "page": str(edit.id),
        "seen": edit.base,
        "definientia": definientia,
    }


@router.in_project("POST", "/gold/formulae/{formula}/edits", Role.EXPERT)
def edit_formula(access: Access, formula: Id, edit: GoldEdit) -> Formula:
    """Change a formula's gold.

    `decide` gives `identifier` a `state` and `definientia` in this formula, and `share` in the whole
    document; `unshare` withdraws the document's decision. `add` adds an `identifier` that was missed.
    `complete` and `reopen` concern the formula. If what you change has been changed since `base`, the
    status is 409 and nothing is stored.
    """
    row = formula_or_404(access, formula)
    if edit.base > gold_sequence(access.project):
        raise Refusal("The gold has no such revision. Give the formula's `revision` as `base`.")
    fields = Fields(_as_the_screen_sends(edit, row), "The edit", None, ignore)
    try:
        with suppress(AlreadySaved):
            edit_apply(formula=row, fields=fields, author=access.contributor)
    except Conflict as conflict:
        raise HttpError(409, str(conflict)) from conflict
    return formulae_shown(access.project, [row])[0]


@router.in_project("GET", "/gold/versions", *READERS)
def list_gold_versions(access: Access, paging: Query[Paging]) -> Page[GoldVersion]:
    """List the gold's versions, the newest first."""
    versions = versions_of(access.project).select_related("author")
    return page_of(versions, paging, lambda rows: map(GoldVersion.of, rows), newest_first=True)


@router.in_project("POST", "/gold/versions", *READERS, status=201)
def create_gold_version(access: Access, given: NewGoldVersion) -> GoldVersion:
    """Name the gold as it stands."""
    return GoldVersion.of(version_create(project=access.project, name=given.name, author=access.contributor))


@router.in_project("GET", "/gold/export/{format}", *READERS)
def export_gold(
    access: Access, format: Annotated[str, one_of(FILES)], version: str = ""
) -> StreamingHttpResponse:
    """Download the gold: today's, or the `version` of that name."""
    write, content_type = FILES[format]
    text = write(access.project, version_named(access.project, version) if version else None)
    return attachment(
        f"{access.project.slug}-gold.{format}", f"{content_type}; charset=utf-8", [text.encode()]
    )
