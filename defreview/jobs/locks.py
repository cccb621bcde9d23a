"""A lock that holds across all the machines of a site, and that a dead process lets go."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error, connection
from filelock import FileLock, Timeout


class Taken(Exception):
    """Somebody else holds the lock."""


@contextmanager
def site_lock(name: str, *, wait: bool = True) -> Iterator[None]:
    if connection.vendor != "postgresql":
        # SQLite has one machine, and a lock in the database would hold up everybody's saves.
        try:
            held = FileLock(settings.HOME / f"{name}.lock").acquire(timeout=-1 if wait else 0)
        except Timeout:
            raise Taken from None
        with held:
            yield
        return
    number = int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)" if wait else "SELECT pg_try_advisory_lock(%s)", [number])
        if cursor.fetchone() == (False,):
            raise Taken
    try:
        yield
    finally:
        # A connection that broke has let go already.
        with suppress(Error), connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [number])
