"""API tokens. Only a hash of each is stored."""

import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from defreview.accounts.models import ApiToken, User
from defreview.accounts.selectors import token_hash
from defreview.accounts.services import checked_name

# It lets people, and scanners for leaked secrets, tell what the string is.
PREFIX = "defreview_"
MAX_NAME = 100
# Noting every use would make each read wait for SQLite's one writer.
USE_NOTED_EVERY = timedelta(minutes=1)


def tokens_of(user: User) -> QuerySet[ApiToken]:
    return user.api_tokens.filter(revoked_at=None).order_by("-pk")


def token_create(*, user: User, name: str) -> str:
    name = checked_name(name, "token", MAX_NAME)
    token = PREFIX + secrets.token_urlsafe(32)
    ApiToken.objects.create(user=user, name=name, token_hash=token_hash(token))
    return token


def token_revoke(*, token: ApiToken) -> None:
    token.revoked_at = timezone.now()
    token.save(update_fields=["revoked_at"])


def token_use(token: str) -> User | None:
    """Whose it is, if it is good."""
    good = ApiToken.objects.filter(token_hash=token_hash(token), revoked_at=None, user__is_active=True)
    found, now = good.select_related("user").first(), timezone.now()
    if found and not (found.last_used_at and found.last_used_at > now - USE_NOTED_EVERY):
        ApiToken.objects.filter(pk=found.pk).update(last_used_at=now)
    return found.user if found else None
