import secrets
from collections.abc import Collection
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify

from defreview.accounts.models import Contributor, Invitation, Membership, Project, Role, User
from defreview.accounts.selectors import token_hash
from defreview.errors import Refusal
from defreview.prepared import execute, prepared

INVITATION_LIFE = timedelta(days=7)
MAX_NAME = 200


def checked_name(name: str, whose: str, longest: int = MAX_NAME) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= longest or not name.isprintable():
        raise Refusal(f"A {whose}'s name takes 1 to {longest} printable characters.")
    return name


@prepared
def _contributors_of(user: int) -> QuerySet[Contributor]:
    return Contributor.objects.filter(user=user)


def contributor_of(user: User) -> Contributor:
    found = _contributors_of(user.pk) or Contributor.objects.get_or_create(
        user=user, defaults={"name": user.username}
    )
    return found[0]


def contributor_named(name: str) -> Contributor:
    """A contributor without an account. A file cannot speak for a user, even one of the same name."""
    return Contributor.objects.get_or_create(user=None, name=checked_name(name, "contributor"))[0]


def project_lock(project_id: int) -> None:
    """Make other writers of this project wait until the transaction ends. On SQLite they do anyway."""
    if connection.vendor == "postgresql":
        if not connection.in_atomic_block:
            raise transaction.TransactionManagementError("A project is locked inside a transaction.")
        execute("SELECT 1 FROM accounts_project WHERE id = %s FOR NO KEY UPDATE", [project_id])


def project_require_active(project: Project) -> None:
    if project.archived_at:
        raise Refusal(f"“{project.name}” is archived. A lead can restore it in its settings.")


@transaction.atomic
def project_create(*, name: str, lead: User | None = None, slug: str = "", description: str = "") -> Project:
    name = checked_name(name, "project")
    stem = slug or slugify(name)[:60].strip("-") or "project"
    taken = set(Project.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    choices = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2)))
    free = next(choice for choice in choices if choice not in taken)
    project = Project.objects.create(slug=free, name=name, description=description)
    if lead:
        Membership.objects.create(project=project, user=lead, roles=Role.values)
    return project


def project_update(*, project: Project, name: str, description: str, retrain_after: int) -> None:
    project.name = checked_name(name, "project")
    project.description = description
    project.retrain_after = retrain_after
    project.save(update_fields=["name", "description", "retrain_after"])


@transaction.atomic
def membership_set(*, project: Project, user: User, roles: Collection[str]) -> None:
    """With no roles the user leaves the project; their work stays."""
    project_lock(project.pk)
    leads = [member.user_id for member in project.memberships.all() if Role.LEAD in member.roles]
    if leads == [user.pk] and Role.LEAD not in roles:
        raise Refusal("A project needs a lead. Make someone else a lead first.")
    if Role.LEAD not in roles:
        # With a link of their own making, a former lead could let themselves back in.
        project.invitations.filter(invited_by=user, used_at=None).delete()
    if roles:
        ordered = [role for role in Role.values if role in roles]
        Membership.objects.update_or_create(project=project, user=user, defaults={"roles": ordered})
    else:
        Membership.objects.filter(project=project, user=user).delete()


def invitation_create(
    *, project: Project | None = None, roles: Collection[str] = (), invited_by: User | None = None
) -> str:
    """Return the link's token, of which only a hash is stored."""
    token = secrets.token_urlsafe(24)
    Invitation.objects.create(
        token_hash=token_hash(token),
        project=project,
        roles=list(roles),
        invited_by=invited_by,
        expires_at=timezone.now() + INVITATION_LIFE,
    )
    return token


def invitation_withdraw(*, invitation: Invitation) -> None:
    if not Invitation.objects.filter(pk=invitation.pk, used_at=None).delete()[0]:
        raise Refusal("That link has been used already. You can remove the member who came by it.")


@transaction.atomic
def invitation_accept(*, invitation: Invitation, user: User) -> None:
    """`user` may be new and not yet saved."""
    # Of two people who open one link together, the filter lets one in.
    if not Invitation.objects.filter(pk=invitation.pk, used_at=None).update(used_at=timezone.now()):
        raise Refusal("This link has been used already.")
    user.is_superuser = user.is_superuser or invitation.project is None
    user.save()
    contributor_of(user)
    if invitation.project:
        held = invitation.project.memberships.filter(user=user).first()
        roles = {*invitation.roles, *(held.roles if held else ())}
        membership_set(project=invitation.project, user=user, roles=roles)
