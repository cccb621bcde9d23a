"""Files reach workers through Django's storage API alone, since they may be on other machines."""

import secrets
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

# Far longer than it takes to write a file and then its row.
STRAYS_KEPT_FOR = timedelta(days=1)


def file_store(stem: str, content: IO[bytes], suffix: str = "") -> str:
    """Return its name, which no other file has. If the disk is full, no part of it stays."""
    name = f"{stem}{secrets.token_hex(8)}{suffix}"
    try:
        return default_storage.save(name, File(content))
    except BaseException:
        with suppress(OSError):
            default_storage.delete(name)
        raise


def strays_delete(folder: str, named: Iterable[str]) -> None:
    """Delete the old files that no row names: their process was killed while it stored them."""
    try:
        files = {f"{folder}/{name}" for name in default_storage.listdir(folder)[1]}
    except FileNotFoundError:
        return
    for name in files.difference(named):
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(name) < timezone.now() - STRAYS_KEPT_FOR:
                default_storage.delete(name)
