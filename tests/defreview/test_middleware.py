import errno
import gzip

import pytest
from django.db import OperationalError, connection
from django.test import Client
from django.urls import reverse

from annotation.labels.models import Annotation
from tests.support.labelling import RING, add_sentences, send, wire

STRICT = "default-src 'none'; script-src 'self'; style-src 'self';"


def failing(error, words=""):
    """While it lasts, the queries that hold these words raise the error."""

    def wrapper(execute, sql, *rest):
        if words in sql:
            raise error
        return execute(sql, *rest)

    return connection.execute_wrapper(wrapper)


@pytest.fixture
def browser_of_lead(lead):
    client = Client(raise_request_exception=False)
    client.force_login(lead)
    return client


@pytest.mark.parametrize(
    ("error", "words", "status"),
    [
        (OperationalError("connection refused"), "django_session", 503),
        (OperationalError("database or disk is full"), "INSERT INTO labels_tally", 503),
        (OSError(errno.ENOSPC, "No space left on device"), "INSERT INTO labels_tally", 503),
        (ValueError("a fault of ours"), "INSERT INTO labels_tally", 500),
    ],
)
def test_a_save_during_an_outage_is_told_to_come_again(browser_of_lead, project, lead, error, words, status):
    (ring,) = add_sentences(project, RING)
    with failing(error, words):
        assert send(browser_of_lead, lead, "save", ring, labels=wire()).status_code == status
    assert not Annotation.objects.exists()
    assert send(browser_of_lead, lead, "save", ring, labels=wire()).status_code == 200


@pytest.mark.parametrize(
    ("address", "headers", "kind"),
    [
        ("/", {}, "text/html"),
        ("/", {"HX-Request": "true"}, "text/plain"),
        ("/api/v1/projects", {"Authorization": "Bearer any"}, "application/json"),
    ],
)
def test_an_outage_is_named_in_the_form_that_was_asked_for(browser_of_lead, address, headers, kind):
    with failing(OperationalError("connection refused")):
        response = browser_of_lead.get(address, headers=headers)
    assert (response.status_code, response["Retry-After"]) == (503, "5")
    assert response["Content-Type"].startswith(kind)
    assert "The database cannot be used" in response.text


def test_every_kind_of_answer_has_the_strict_policy(browser_of_lead, project, annotator):
    client, member, page = browser_of_lead, Client(), reverse("console:settings", args=[project.slug])
    member.force_login(annotator)
    with failing(ValueError("a fault of ours")):
        crashed = client.get(page)
    with failing(OperationalError("connection refused")):
        unavailable = client.get(page)
    answers = [
        (200, client.get(page)),
        (200, client.get("/api/v1/docs")),
        (200, client.get("/static/icon.svg")),
        (301, client.get(page.removesuffix("/"))),
        (302, Client().get(page)),
        (400, client.get(page, headers={"Host": "elsewhere.example"})),
        (400, client.get(f"{page}?q=%00")),
        (401, client.get("/api/v1/projects")),
        (403, member.get(page)),
        (403, Client(enforce_csrf_checks=True).post("/sign-in/")),
        (404, client.get("/nowhere/")),
        (405, client.put(page)),
        (500, crashed),
        (503, unavailable),
    ]
    for status, response in answers:
        assert (response.status_code, response["Content-Security-Policy"].startswith(STRICT)) == (
            status,
            True,
        )


def test_scripts_are_compressed_and_sent_once_and_pages_are_not_compressed(client, db):
    address, accepts = "/static/js/outbox.js", {"Accept-Encoding": "gzip"}
    plain, packed = client.get(address), client.get(address, headers=accepts)
    assert gzip.decompress(packed.getvalue()) == plain.getvalue()
    assert client.get(address, headers=accepts | {"If-None-Match": packed["ETag"]}).status_code == 304
    assert "Content-Encoding" not in client.get("/sign-in/", headers=accepts)
