from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from defreview.accounts import throttling
from defreview.accounts.models import Membership, PasswordReset, SignInAttempt, User
from defreview.accounts.services import project_create
from tests.support.cast import PASSWORD

NEW = {"new_password1": "another long phrase", "new_password2": "another long phrase"}


def sign_in(name, password="wrong", address="127.0.0.1"):
    return Client().post("/sign-in/", {"username": name, "password": password}, REMOTE_ADDR=address)


def ask_for_link(client, lead, user):
    client.force_login(lead)
    member = Membership.objects.get(user=user, project__slug="algebra")
    page = client.post(f"/p/algebra/people/{member.pk}/reset/", follow=True)
    return page.context.get("reset_link") or page.text


def test_after_five_failures_even_the_right_password_waits(annotator, lead):
    spellings = ["annotator", " annotator ", "ａnnotator", "annotator", "annotator"]
    assert [sign_in(name).status_code for name in spellings] == [200] * 5
    refusal = sign_in("annotator", PASSWORD)
    assert (refusal.status_code, refusal["Retry-After"]) == (429, "900")
    assert "Too many failed attempts" in refusal.text
    assert sign_in("lead", PASSWORD).status_code == 302
    assert sign_in("annotator", PASSWORD, address="127.0.0.2").status_code == 302

    assert SignInAttempt.objects.update(created_at=timezone.now() - throttling.WINDOW) == 5
    assert sign_in("annotator", PASSWORD).status_code == 302
    assert not SignInAttempt.objects.exists()


@pytest.mark.parametrize("limit", ["by_name", "by_address"])
def test_spreading_the_attempts_does_not_escape_the_limits(db, monkeypatch, limit):
    monkeypatch.setitem(throttling.LIMITS, limit, 3)
    attempts = [
        sign_in("nobody", address=f"127.0.0.{n}") if limit == "by_name" else sign_in(f"name{n}\0")
        for n in range(1, 5)
    ]
    assert [attempt.status_code for attempt in attempts] == [200, 200, 200, 429]


def test_a_name_is_read_no_further_than_any_users_goes(db):
    assert [sign_in("a" * 200 + str(n)).status_code for n in range(6)] == [200] * 5 + [429]


def test_a_reset_link_works_once_and_ends_what_the_old_password_opened(client, lead, annotator):
    elsewhere = Client()
    elsewhere.force_login(annotator)
    token = annotator.api_tokens.create(name="script", token_hash="0")
    for _ in range(5):
        sign_in("annotator")
    replaced, link = (ask_for_link(client, lead, annotator) for _ in range(2))
    assert elsewhere.get("/p/algebra/").status_code == 200

    assert "too short" in Client().post(link, dict.fromkeys(NEW, "abc")).text
    assert [Client().post(each, NEW).status_code for each in (replaced, link, link)] == [410, 302, 410]
    assert sign_in("annotator", NEW["new_password1"]).status_code == 302
    assert elsewhere.get("/p/algebra/").status_code == 302
    token.refresh_from_db()
    assert token.revoked_at


def test_a_reset_link_ends_when_its_user_chooses_a_password(client, lead, annotator):
    link = ask_for_link(client, lead, annotator)
    client.force_login(annotator)
    assert client.post("/password/", NEW | {"old_password": PASSWORD}).status_code == 302
    assert Client().get(link).status_code == 410


def test_a_reset_link_runs_out(client, lead, annotator):
    link = ask_for_link(client, lead, annotator)
    PasswordReset.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert Client().get(link).status_code == 410


def test_a_lead_cannot_take_over_an_account_that_opens_more_than_they_lead(client, lead, annotator, expert):
    earlier = ask_for_link(client, lead, annotator)
    project_create(name="Another", lead=annotator)
    User.objects.filter(pk=expert.pk).update(is_superuser=True)
    assert Client().post(earlier, NEW).status_code == 410
    for user in (annotator, expert):
        assert "outside your projects" in ask_for_link(client, lead, user)
    assert "your own password" in ask_for_link(client, lead, lead)
    assert Client().post(ask_for_link(client, expert, annotator), NEW).status_code == 302
