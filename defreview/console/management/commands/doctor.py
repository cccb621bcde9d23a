from typing import Any

from defreview.console.doctor import examine
from defreview.console.doctor.findings import Level
from defreview.errors import Refusal
from defreview.jobs.commands import SiteCommand
from defreview.wording import counted, printable


class Command(SiteCommand):
    help = "Say what is wrong with the site, and how to mend it. It changes nothing, and fails on a fault."
    migrates = False

    def run(self, **options: Any) -> None:
        faults = 0
        for topic, finding in examine():
            faults += finding.level is Level.FAULT
            self.say(f"{finding.level:<7}{topic:<13}{printable(' '.join(finding.text.split()))}")
            if finding.remedy:
                self.say(f"{'':<20}{finding.remedy}")
        if faults:
            raise Refusal(f"Found {counted(faults, 'fault')}.")
