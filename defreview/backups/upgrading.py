"""Bringing the database up to this release."""

import hashlib
from collections.abc import Callable, Collection

from django.conf import settings
from django.core.management import call_command

from defreview.backups.saving import UNFINISHED, backup_write, dated_name, own_backups
from defreview.backups.schema import (
    SCHEMA_LOCK,
    Migration,
    holds_data,
    migrations_applied,
    migrations_known,
    tables_after,
)
from defreview.errors import Refusal
from defreview.jobs.locks import site_lock
from defreview.jobs.progress import Progress

PREFIX = "before-upgrade"


def site_upgrade(progress: Progress, tell: Callable[[str], None]) -> None:
    with site_lock(SCHEMA_LOCK):
        applied = migrations_applied()
        if applied == migrations_known():
            return
        backs_up = settings.UPGRADE_BACKUPS and holds_data(tables_after(applied))
        if backs_up:
            _back_up(applied, progress, tell)
        call_command("migrate", verbosity=0, interactive=False)
        if backs_up:
            # Not sooner: tries that each fail further on would push out the copy from before the first.
            for old in sorted(own_backups().glob(f"{PREFIX}-*.zip"))[: -settings.UPGRADE_BACKUPS]:
                old.unlink()


def _back_up(applied: Collection[Migration], progress: Progress, tell: Callable[[str], None]) -> None:
    schema = hashlib.sha256(repr(sorted(applied)).encode()).hexdigest()[:8]
    try:
        folder = own_backups()
        for leftover in folder.glob(f".*{UNFINISHED}"):
            leftover.unlink()
        path = (folder / dated_name(PREFIX)).with_suffix(f".{schema}.zip")
        tell(f"This release changes the database. Backing the site up first, to {path}")
        backup_write(path, progress)
    except OSError as error:
        raise Refusal(
            f"The site was not upgraded, because it could not be backed up first: {error}. Mend that, or "
            "make a backup elsewhere with `defreview backup FILE` and set DEFREVIEW_UPGRADE_BACKUPS=0."
        ) from error
    # One for each schema, so that an upgrade that fails again and again does not fill the disk.
    for other in set(folder.glob(f"{PREFIX}-*.{schema}.zip")) - {path}:
        other.unlink()
