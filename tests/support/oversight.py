"""Helpers for the tests of agreement, progress, search, guidelines and threads."""

import csv
import io
import uuid

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.labels.services import flag_add
from defreview.accounts.access import Access
from defreview.accounts.models import Role
from defreview.accounts.selectors import roles_of
from tests.support.cast import make_user


def team(project, *names, answers=None):
    """Annotators, of whom each sentence that is added later asks `answers`: by default, all."""
    project.answers_per_sentence = answers or len(names)
    project.save()
    return [make_user(name, project, Role.ANNOTATOR) for name in names]


def access_of(user, project):
    return Access(project, user, roles_of(user, project))


def address(route, project, *arguments):
    return reverse(f"labels:{route}", args=[project.slug, *arguments])


def visit(client, user, route, project, *arguments, **query):
    client.force_login(user)
    return client.get(address(route, project, *arguments), query)


def submit(client, user, route, project, *arguments, **fields):
    client.force_login(user)
    return client.post(address(route, project, *arguments), fields)


def queries_of(client, user, route, project, *arguments, **query):
    client.force_login(user)
    with CaptureQueriesContext(connection) as queries:
        assert client.get(address(route, project, *arguments), query).status_code == 200
    return len(queries)


def rows_of(download):
    return list(csv.DictReader(io.StringIO(download.content.decode("utf-8-sig"))))


def flag(sentence, user, note="Look"):
    return flag_add(sentence=sentence, author=user.contributor, note=note, client_id=uuid.uuid4())
