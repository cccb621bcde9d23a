"""Resetting a member's password by a link."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from defreview.accounts.models import PasswordReset, Role, User
from defreview.accounts.selectors import projects_of, token_hash
from defreview.accounts.throttling import attempts_clear
from defreview.errors import Refusal

RESET_LIFE = timedelta(days=1)


def _may_reset(lead: User, user: User) -> bool:
    """Whoever holds the link holds the account, so it must open nothing that the lead does not lead."""
    if lead.is_superuser:
        return True
    led = {membership.project_id for membership in lead.memberships.all() if Role.LEAD in membership.roles}
    theirs = set(projects_of(user).values_list("pk", flat=True))
    return not user.is_superuser and bool(theirs) and theirs <= led


def _link_hash(token: str, user: User) -> str:
    """With the password in it, so that the link ends however the password is changed."""
    return token_hash(token + user.password)


def reset_create(*, user: User, issued_by: User) -> str:
    """Return the link's token, of which only a hash is stored."""
    if user == issued_by:
        raise Refusal("Change your own password from the menu under your name.")
    if not _may_reset(issued_by, user):
        raise Refusal(f"{user} also has a role outside your projects. Ask the site's admin for the link.")
    token = secrets.token_urlsafe(24)
    link = {
        "token_hash": _link_hash(token, user),
        "issued_by": issued_by,
        "expires_at": timezone.now() + RESET_LIFE,
    }
    PasswordReset.objects.update_or_create(user=user, defaults=link)
    return token


def reset_open(token: str) -> PasswordReset | None:
    links = PasswordReset.objects.filter(expires_at__gt=timezone.now()).select_related("user")
    link = next((link for link in links if link.token_hash == _link_hash(token, link.user)), None)
    return link if link and _may_reset(link.issued_by, link.user) else None


@transaction.atomic
def password_reset(*, link: PasswordReset, password: str) -> None:
    """The old password's sessions and the API tokens end with it."""
    # Of two people who open one link together, only one deletes its row.
    if not PasswordReset.objects.filter(token_hash=link.token_hash).delete()[0]:
        raise Refusal("This link has been used already.")
    link.user.set_password(password)
    link.user.save(update_fields=["password"])
    link.user.api_tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
    attempts_clear(name=link.user.username)
