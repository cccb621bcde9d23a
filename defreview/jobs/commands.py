"""What every `defreview` command shares."""

import sys
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError
from tqdm import tqdm

from defreview.backups.upgrading import site_upgrade
from defreview.errors import REFUSALS
from defreview.jobs.progress import Progress


def migrate_as_needed() -> None:
    """For a script that is no command."""
    site_upgrade(Progress(), tell=lambda text: print(text, file=sys.stderr))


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
    # Off for a command that takes the database as it finds it.
    migrates = True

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
            if self.uses_database and self.migrates:
                site_upgrade(self.progress, tell=self.remark)
            self.run(**options)
        except REFUSALS as error:
            raise CommandError(error) from error
        except DatabaseError as error:
            raise CommandError(
                f"The database cannot be used: {str(error).strip()}\n`defreview doctor` says more."
            ) from error
        except BrokenPipeError:
            # The reader, `head` say, has had enough; closing stderr spares a complaint at exit.
            sys.stderr.close()
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else error) from error
        finally:
            self.progress.clear()
