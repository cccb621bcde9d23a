from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from defreview.backups.restoring import backup_restore
from defreview.backups.schema import migrations_known
from defreview.jobs.commands import SiteCommand


class Command(SiteCommand):
    help = "Fill a new site from a backup of this or an earlier release, whichever database it came from."
    migrates = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="also if the site has data, which is backed up first"
        )
        parser.add_argument(
            "--no-upgrade", action="store_true", help="leave it for the release that the backup is from"
        )

    def run(self, **options: Any) -> None:
        manifest = backup_restore(
            options["file"],
            replace=options["replace"],
            upgrade=not options["no_upgrade"],
            progress=self.progress,
            tell=self.remark,
        )
        for name in manifest.missing_files:
            self.remark(f"The stored file {name} was missing when the backup was made.")
        if set(manifest.migrations) != migrations_known() and options["no_upgrade"]:
            self.remark("Install the earlier release now. Starting this one would upgrade the site again.")
        self.say(f"Restored {manifest}, as they were at {manifest.created_at}.")
