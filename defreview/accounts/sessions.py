"""Django's own session store and sign-in, with the two queries that every request makes prepared."""

from datetime import datetime
from typing import Any

from django.contrib.auth import BACKEND_SESSION_KEY
from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from defreview.accounts.models import User
from defreview.prepared import prepared


@prepared
def _session_data(key: str, now: datetime) -> QuerySet[Session, str]:
    return Session.objects.filter(session_key=key, expire_date__gt=now).values_list("session_data", flat=True)


@prepared
def _active_user(pk: int) -> QuerySet[User]:
    return User.objects.filter(pk=pk, is_active=True)


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        if not (found := _session_data(self.session_key or "", timezone.now())):
            # Django's own way of dropping a key that is unknown.
            return super().load()
        data = self.decode(found[0])
        # A session from an earlier release names Django's backend, and stays good.
        if BACKEND_SESSION_KEY in data:
            data[BACKEND_SESSION_KEY] = f"{__name__}.Backend"
        return data


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(iter(_active_user(user_id)), None)
