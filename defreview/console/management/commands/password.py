from argparse import ArgumentParser
from typing import Any

from django.core.management import call_command

from defreview.errors import Refusal
from defreview.jobs.commands import SiteCommand


class Command(SiteCommand):
    help = "Set a user's password, which is asked for twice."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")

    def run(self, **options: Any) -> None:
        try:
            call_command("changepassword", options["name"], stdout=self.stdout)
        except EOFError:
            raise Refusal("The password must be typed at a terminal.") from None
