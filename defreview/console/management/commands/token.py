from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from defreview.accounts.models import User
from defreview.accounts.services import contributor_of
from defreview.accounts.tokens import token_create
from defreview.errors import Refusal
from defreview.jobs.commands import SiteCommand
from defreview.wording import printable


def _first_user(name: str) -> User:
    user = User(username=name, is_superuser=True)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise Refusal(error.messages[0]) from error
    user.save()
    contributor_of(user)
    return user


class Command(SiteCommand):
    help = "Print a new API token of a user. On a site that has no user yet, USER becomes its admin."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", metavar="USER", type=printable)
        parser.add_argument("name", metavar="NAME", help="what the token is for")

    def run(self, **options: Any) -> None:
        name = options["user"]
        with transaction.atomic():
            is_first = not User.objects.exists()
            user = _first_user(name) if is_first else User.objects.filter(username=name).first()
            if user is None:
                known = ", ".join(User.objects.order_by("username").values_list("username", flat=True))
                raise Refusal(f"There is no user “{name}”. There are: {known}.")
            token = token_create(user=user, name=options["name"])
        if is_first:
            self.remark(f"{user} is the site's admin. To sign in, first run `defreview password {user}`.")
        self.say(token)
