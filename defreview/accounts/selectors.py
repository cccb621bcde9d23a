import hashlib
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from defreview.accounts.models import Invitation, Membership, Project, Role, User
from defreview.errors import Refusal
from defreview.prepared import prepared


def projects_existing() -> QuerySet[Project]:
    return Project.objects.filter(deleted_at=None).order_by("name", "pk")


def projects_of(user: User) -> QuerySet[Project]:
    return projects_existing() if user.is_superuser else projects_existing().filter(memberships__user=user)


def roles_of(user: User, project: Project) -> frozenset[str]:
    if user.is_superuser:
        return frozenset(Role.values)
    membership = Membership.objects.filter(project=project, user=user).first()
    return frozenset(membership.roles if membership else ())


@prepared
def _with_roles(slug: str, user: int) -> QuerySet[Any]:
    membership = Membership.objects.filter(project=OuterRef("pk"), user=user)
    return projects_existing().filter(slug=slug).annotate(member_roles=Subquery(membership.values("roles")))


def project_and_roles(user: User, slug: str) -> tuple[Project, frozenset[str]] | None:
    """As `projects_of` and `roles_of` have them, in one query. None for an outsider."""
    for project in _with_roles(slug, user.pk):
        roles = Role.values if user.is_superuser else project.member_roles
        if roles is not None:
            return project, frozenset(roles)
    return None


def may_create_projects(user: User) -> bool:
    return user.is_superuser or any(Role.LEAD in membership.roles for membership in user.memberships.all())


def project_find(name: str) -> Project | None:
    """The project that a command's PROJECT means: by its slug, or else by its name, in any letter case."""
    wanted = " ".join(name.split()).casefold()
    projects = list(projects_existing())
    found = [project for project in projects if project.slug == wanted]
    found = found or [project for project in projects if project.name.casefold() == wanted]
    if len(found) > 1:
        slugs = ", ".join(project.slug for project in found)
        raise Refusal(f"Several projects are named “{name}”. Give one of: {slugs}.")
    return found[0] if found else None


def project_named(name: str) -> Project:
    if project := project_find(name):
        return project
    slugs = ", ".join(projects_existing().values_list("slug", flat=True))
    raise Refusal(
        f"There is no project “{name}”. " + (f"There are: {slugs}." if slugs else "There are none yet.")
    )


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def invitations_open() -> QuerySet[Invitation]:
    return Invitation.objects.filter(used_at=None, expires_at__gt=timezone.now(), project__deleted_at=None)


def invitation_open(token: str) -> Invitation | None:
    invitation = invitations_open().filter(token_hash=token_hash(token)).select_related("project").first()
    if invitation and invitation.project is None and User.objects.exists():
        return None
    return invitation
