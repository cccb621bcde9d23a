import re

import pytest
from django.core.management import CommandError
from django.forms.models import model_to_dict

from defreview.accounts.models import ApiToken, User
from tests.support.commands import command


def status_with(client, token):
    return client.get("/api/v1/projects", headers={"Authorization": f"Bearer {token}"}).status_code


def test_a_token_is_shown_once_notes_its_use_and_ends_when_revoked(client, annotator, lead):
    assert client.get("/tokens/").status_code == client.post("/tokens/").status_code == 302
    client.force_login(annotator)
    page = client.post("/tokens/", {"name": "<b>Laptop"}).text
    token = re.search(r'value="(defreview_[^"]+)"', page)[1]
    stored = ApiToken.objects.get()
    assert "never used" in page and "&lt;b&gt;Laptop" in page
    assert token not in str(model_to_dict(stored))
    assert (status_with(client, token), status_with(client, stored.token_hash)) == (200, 401)
    page = client.get("/tokens/").text
    assert token not in page and "last used" in page

    client.force_login(lead)
    assert "Laptop" not in client.get("/tokens/").text
    assert client.post(f"/tokens/{stored.pk}/revoke/").status_code == 404
    client.force_login(annotator)
    assert "no longer works" in client.post(f"/tokens/{stored.pk}/revoke/", follow=True).text
    assert status_with(client, token) == 401


def test_a_token_needs_a_name(client, annotator):
    client.force_login(annotator)
    for name in (" ", "a\0", "a" * 101):
        assert "1 to 100 printable" in client.post("/tokens/", {"name": name}, follow=True).text
    assert not ApiToken.objects.exists()


def test_the_command_sets_up_a_site_without_users_and_makes_no_second_user(client, db):
    for user, name, cause in (("a b", "cron", "valid username"), ("ada", " ", "token's name")):
        with pytest.raises(CommandError, match=cause):
            command("token", user, name)
    token, remark = command("token", "admin", "cron")
    assert status_with(client, token.strip()) == 200 and "is the site's admin" in remark
    assert User.objects.get().is_superuser and not User.objects.get().has_usable_password()
    assert command("token", "admin", "laptop")[1] == ""
    with pytest.raises(CommandError, match=r"no user “admn”\. There are: admin"):
        command("token", "admn", "cron")
