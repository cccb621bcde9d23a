from collections.abc import Collection, Iterator
from typing import Annotated

from ninja import Query
from ninja.errors import HttpError
from pydantic import Field

from annotation.gold.selectors import gold_counts
from annotation.labels.selectors import label_counts
from defreview.accounts import models
from defreview.accounts.access import Access
from defreview.accounts.api_access import Operations
from defreview.accounts.models import Role, User
from defreview.accounts.selectors import may_create_projects, projects_of
from defreview.accounts.services import MAX_NAME, project_create
from defreview.api_shapes import Given, Page, Paging, Shown, one_of, page_of

router = Operations(tags=["Projects"])
MAX_DESCRIPTION = 2000


class NewProject(Given):
    name: str = Field(min_length=1, max_length=MAX_NAME)
    description: str = Field("", max_length=MAX_DESCRIPTION)


class Project(Shown):
    slug: str = Field(description="It names the project in addresses, and stays when the project is renamed.")
    name: str
    description: str
    archived: bool
    roles: list[Annotated[str, one_of(Role.values)]] = Field(description="Yours.")


class ProjectProgress(Project):
    """A project, and how far its work has come. Archived documents and excluded sentences do not count."""

    sentences: int
    sentences_open: int = Field(description="Those that wait for an answer.")
    sentences_curated: int
    formulae: int = Field(description="Those that have an identifier.")
    formulae_complete: int


def _project(row: models.Project, roles: Collection[str]) -> Project:
    held = [role for role in Role.values if role in roles]
    return Project.model_validate(vars(row) | {"archived": bool(row.archived_at), "roles": held})


@router.on_site("GET", "/projects")
def list_projects(user: User, paging: Query[Paging]) -> Page[Project]:
    """List your projects, the oldest first."""

    def show(rows: list[models.Project]) -> Iterator[Project]:
        roles = dict(user.memberships.filter(project__in=rows).values_list("project", "roles"))
        return (_project(row, Role.values if user.is_superuser else roles.get(row.pk, ())) for row in rows)

    return page_of(projects_of(user), paging, show)


@router.on_site("POST", "/projects", status=201)
def create_project(user: User, given: NewProject) -> Project:
    """Make a project, in which you hold every role.

    Only the admin and the leads of other projects may.
    """
    if not may_create_projects(user):
        raise HttpError(403, "Only leads make projects.")
    return _project(project_create(name=given.name, description=given.description, lead=user), Role.values)


@router.in_project("GET", "")
def get_project(access: Access) -> ProjectProgress:
    """Read a project and its progress."""
    labels, gold = label_counts(access.project), gold_counts(access.project)
    return ProjectProgress(
        **_project(access.project, access.roles).model_dump(),
        sentences=labels.sentences,
        sentences_open=labels.open,
        sentences_curated=labels.curated,
        formulae=gold.formulae,
        formulae_complete=gold.complete,
    )
