from collections.abc import Iterator
from datetime import datetime
from typing import IO, Annotated, cast

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import File, Form, Query, UploadedFile
from pydantic import Field

from annotation.exchange import batches
from annotation.exchange.exports import EXPORT_FORMATS, labels_selected, project_export
from annotation.exchange.models import Batch
from annotation.exchange.plans import Plan
from annotation.exchange.selectors import batches_of, totals_of
from annotation.exchange.undoing import batch_undo
from annotation.formats.decoding import encoding_named
from annotation.formats.reading import FORMATS
from annotation.formats.tables import PARTS
from annotation.formats.uploads import Choices
from defreview.accounts.access import Access
from defreview.accounts.api_access import Operations
from defreview.accounts.models import Role
from defreview.accounts.services import contributor_named
from defreview.api_shapes import Given, Id, Page, Paging, Shown, attachment, one_of, page_of
from defreview.errors import Refusal
from defreview.jobs.api import Job

router = Operations(tags=["Import and export"])


class ImportOptions(Given):
    format: Annotated[str, one_of(FORMATS)] | None = Field(None, description="Detected if it is not given.")
    encoding: str = Field(
        "", description="UTF-8 if it is not given, or Windows-1252 where that does not fit."
    )
    map: list[Annotated[str, Field(pattern=r"^.+=(term|definition|ignore)$")]] = Field(
        [], description="`OLD=term`, `OLD=definition` or `OLD=ignore`. `*` stands for every other label."
    )
    column: list[Annotated[str, Field(pattern=rf"^({'|'.join(PARTS)})=.+$")]] = Field(
        [], description=f"`PART=NAME`: the table column that holds one of {', '.join(PARTS)}."
    )
    author: str = Field("", alias="as", description="The labels are this person's answers, not curated ones.")


class Added(Shown):
    documents: int
    sentences: int
    labelled: int = Field(description="Sentences that got labels.")
    decisions: int = Field(description="Changes to the gold.")
    duplicates: int = Field(description="Documents that were there already.")


class ImportedFile(Shown):
    name: str
    format: str
    error: str = Field(description="Why it was not read to its end; empty if it was.")
    added: Added
    notes: list[str] = Field(description="All that was skipped or adjusted, each with its line.")


class Import(Shown):
    """Files that were given together."""

    id: int
    name: str
    state: Annotated[str, one_of(Batch.State.values)] = Field(
        description="It stays `importing` if its job is cancelled or breaks off."
    )
    job: Job | None = Field(description="Null for a command's import, and once an old job is forgotten.")
    files: int
    failed: int = Field(description="Files that could not be read. The others are imported all the same.")
    added: Added
    notes: list[str] = Field(description="About the files that were skipped.")
    created_at: datetime


class ExportOptions(Given):
    answers_of: str = Field("", description="That person's answers, in place of the curated labels.")
    suggestions: bool = Field(False, description="The suggestions, in place of the curated labels.")


def _imports(rows: list[Batch]) -> Iterator[Import]:
    totals = totals_of(rows)
    for row in rows:
        whole = totals[row.pk]
        yield Import.model_validate(
            vars(row) | vars(whole) | {"added": whole, "job": row.job and Job.of(row.job)}
        )


def _plan(options: ImportOptions) -> Plan:
    try:
        encoding = options.encoding and encoding_named(options.encoding)
    except LookupError as error:
        raise Refusal(f"encoding: {error}.") from error
    if options.author:
        contributor_named(options.author)
    columns = dict(each.split("=", 1) for each in options.column)
    label_map = dict(each.rsplit("=", 1) for each in options.map)
    return Plan(Choices(options.format or "", encoding, columns, label_map), answers_of=options.author)


@router.in_project("POST", "/imports", Role.LEAD, status=202)
def start_import(access: Access, files: File[list[UploadedFile]], options: Form[ImportOptions]) -> Import:
    """Import files or archives.

    The options are those of `defreview import`. Repeat `files`, `map` and `column` for several.
    """
    plan = _plan(options)
    given = [batches.Given(file.name or "upload", cast(IO[bytes], file), file.size or 0) for file in files]
    batch = batches.batch_upload(project=access.project, files=given, user=access.user)
    batches.batch_start(batch=batch, plan=plan, user=access.user)
    return get_import(access, batch.pk)


@router.in_project("GET", "/imports", Role.LEAD)
def list_imports(access: Access, paging: Query[Paging]) -> Page[Import]:
    """List the imports, the newest first."""
    return page_of(batches_of(access.project).defer("plan", "preview"), paging, _imports, newest_first=True)


@router.in_project("GET", "/imports/{id}", Role.LEAD)
def get_import(access: Access, id: Id) -> Import:
    """Read an import."""
    return next(_imports([get_object_or_404(batches_of(access.project), pk=id)]))


@router.in_project("GET", "/imports/{id}/files", Role.LEAD)
def list_imported_files(access: Access, id: Id, paging: Query[Paging]) -> Page[ImportedFile]:
    """Read an import's report, file by file."""
    reports = get_object_or_404(access.project.batches, pk=id).reports.all()
    return page_of(
        reports,
        paging,
        lambda rows: (ImportedFile.model_validate(vars(row) | {"added": row}) for row in rows),
    )


@router.in_project("POST", "/imports/{id}/undo", Role.LEAD)
def undo_import(access: Access, id: Id) -> Import:
    """Undo an import.

    It is refused once somebody has worked on what the import added.
    """
    batch_undo(batch=get_object_or_404(batches_of(access.project), pk=id))
    return get_import(access, id)


@router.in_project("GET", "/export/{format}", Role.LEAD)
def export_project(
    access: Access, format: Annotated[str, one_of(EXPORT_FORMATS)], options: Query[ExportOptions]
) -> StreamingHttpResponse:
    """Download the project, as `defreview export` writes it."""
    selection = labels_selected(access.project, **options.model_dump(), access=access)
    download = project_export(access.project, format, selection)
    return attachment(download.name, download.content_type, download.parts)
