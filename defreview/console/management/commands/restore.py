from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from defreview.backups.restoring import backup_restore
from defreview.jobs.commands import SiteCommand


class Command(SiteCommand):
    help = "Fill a new site from a backup of this or an earlier release, whichever database it came from."
    migrates = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="also if the site has data, which is backed up first"
        )

    def run(self, **options: Any) -> None:
        manifest = backup_restore(
            options["file"], replace=options["replace"], progress=self.progress, tell=self.remark
        )
        for name in manifest.missing_files:
            self.remark(f"The stored file {name} was missing when the backup was made.")
        self.say(f"Restored {manifest}, as they were at {manifest.created_at}.")
