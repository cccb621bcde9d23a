"""Limits on failed sign-ins. They are rows, so that they hold across processes and restarts."""

import ipaddress
import unicodedata
from datetime import timedelta

from django.db.models import Count, Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from defreview.accounts.models import SignInAttempt

WINDOW = timedelta(minutes=15)
# The tightest limit is per address too, so that a stranger cannot easily lock a user out.
LIMITS = {"both": 5, "by_name": 30, "by_address": 100}
# Longer than any user's name.
NAME_READ = 200
ADDRESS_READ = 64


def _hash(name: str) -> str:
    # Every spelling that the sign-in form reads as one name. Cut first: normalising can take quadratic time.
    name = unicodedata.normalize("NFKC", name.strip()[:NAME_READ])
    return salted_hmac("sign-in", name, algorithm="sha256").hexdigest()


def _place(address: str) -> str:
    """An IPv6 client has a whole network of addresses to choose from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address[:ADDRESS_READ]
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


def attempt_admit(*, name: str, address: str) -> bool:
    """Whether the password may be checked. The attempt then counts as failed until it is cleared."""
    SignInAttempt.objects.filter(created_at__lt=timezone.now() - WINDOW).delete()
    # Written before the count, so that attempts sent at the same moment see each other.
    attempt = SignInAttempt.objects.create(name_hash=_hash(name), address=_place(address))
    named, here = Q(name_hash=attempt.name_hash), Q(address=attempt.address)
    counts = SignInAttempt.objects.filter(named | here).aggregate(
        both=Count("pk", filter=named & here),
        by_name=Count("pk", filter=named),
        by_address=Count("pk", filter=here),
    )
    if all(counts[kind] <= limit for kind, limit in LIMITS.items()):
        return True
    attempt.delete()
    return False


def attempts_clear(*, name: str, address: str | None = None) -> None:
    attempts = SignInAttempt.objects.filter(name_hash=_hash(name))
    (attempts if address is None else attempts.filter(address=_place(address))).delete()
