from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from defreview.backups.archive import looks_like_backup
from defreview.backups.saving import backup_write, dated_name
from defreview.errors import Refusal
from defreview.jobs.commands import SiteCommand


class Command(SiteCommand):
    help = "Write the whole site, as it is at one moment, to one file. The site may be running."
    migrates = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", metavar="FILE", type=Path, help="or a folder, for a file with today's date"
        )

    def run(self, **options: Any) -> None:
        path = options["file"].resolve()
        if path.is_dir():
            path /= dated_name("defreview")
        if not path.parent.is_dir():
            raise Refusal(f"There is no folder {path.parent}.")
        is_empty = path.is_file() and not path.stat().st_size
        if path.exists() and not is_empty and not looks_like_backup(path):
            raise Refusal(f"{path} exists and is not a backup, so it stays. Choose another name.")
        try:
            manifest = backup_write(path, self.progress)
        except OSError as error:
            raise Refusal(f"No backup was written to {path}: {error}") from error
        for name in manifest.missing_files:
            self.remark(f"The stored file {name} is missing, so the backup lacks it too.")
        self.say(f"Backed up {manifest} to {path}")
        if manifest.missing_files:
            # So that a scheduled backup which looks in the wrong place does not pass for a good one.
            raise Refusal("The backup lacks the stored files named above. Check DEFREVIEW_FILES.")
