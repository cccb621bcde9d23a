"""What every `defreview` command shares."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock
from tqdm import tqdm

from defreview.errors import REFUSALS
from defreview.jobs.progress import Progress

POSTGRESQL_LOCK = int.from_bytes(b"DefRev")


@contextmanager
def _migration_lock() -> Iterator[None]:
    if connection.vendor != "postgresql":
        with FileLock(settings.HOME / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [POSTGRESQL_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [POSTGRESQL_LOCK])


def migrate_as_needed() -> None:
    with _migration_lock():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)


class TerminalProgress(Progress):
    """A bar on stderr, if that is a terminal."""

    def __init__(self) -> None:
        self.bar: tqdm[Any] | None = None

    def update(self, fraction: float | None, message: str) -> None:
        if self.bar is None:
            self.bar = tqdm(total=1, disable=None, leave=False, bar_format="{l_bar}{bar}| {elapsed}")
        self.bar.set_description(message, refresh=False)
        self.bar.update((fraction or 0) - self.bar.n)

    def clear(self) -> None:
        if self.bar is not None:
            self.bar.close()
            self.bar = None


class SiteCommand(BaseCommand):
    """Migrates first, and turns bad input into a message and an exit status."""

    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }
    uses_database = True

    def run(self, **options: Any) -> None:
        raise NotImplementedError

    def say(self, text: str) -> None:
        """A result, on stdout."""
        self.progress.clear()
        self.stdout.write(text)

    def remark(self, text: object) -> None:
        """Anything that is not the result, on stderr."""
        self.progress.clear()
        self.stderr.write(str(text), style_func=str)

    def run_from_argv(self, argv: list[str]) -> None:
        # Results are files for other programs, whatever the terminal's encoding.
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # type: ignore[union-attr]
        try:
            super().run_from_argv(argv)
        except KeyboardInterrupt:
            sys.exit(130)

    def handle(self, *args: Any, **options: Any) -> None:
        self.progress = TerminalProgress()
        try:
            if self.uses_database:
                migrate_as_needed()
            self.run(**options)
        except REFUSALS as error:
            raise CommandError(error) from error
        except DatabaseError as error:
            raise CommandError(f"The database cannot be used: {error}") from error
        except BrokenPipeError:
            # The reader, `head` say, has had enough; closing stderr spares a complaint at exit.
            sys.stderr.close()
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else error) from error
        finally:
            self.progress.clear()
