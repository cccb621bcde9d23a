from datetime import timedelta

import pytest
from django.utils import timezone

from defreview.accounts.models import Invitation, Membership, User
from defreview.accounts.selectors import project_named, projects_of, roles_of
from defreview.accounts.services import invitation_create, membership_set, project_create
from defreview.errors import Refusal
from tests.support.cast import PASSWORD
from tests.support.commands import command


def join(client, token, name):
    return client.post(f"/join/{token}/", {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def test_the_first_user_leads_every_project_and_the_link_works_once(client, project):
    token, spare = invitation_create(), invitation_create()
    assert join(client, token, "first").url == "/p/algebra/"
    later = project_create(name="Made by a command")
    user = User.objects.get()
    assert list(projects_of(user)) == [project, later]
    assert roles_of(user, later) == {"annotator", "expert", "lead"}
    client.logout()
    assert [join(client, link, "second").status_code for link in (token, spare)] == [410, 410]


def test_a_weak_password_leaves_the_link_unused(client, db):
    token = invitation_create()
    response = client.post(f"/join/{token}/", {"username": "first", "password1": "abc", "password2": "abc"})
    assert "too short" in response.text
    assert join(client, token, "first").status_code == 302


def test_an_invitation_gives_its_roles_in_its_project_alone(client, project, lead, outsider):
    client.force_login(lead)
    link = client.post("/p/algebra/people/", {"roles": ["expert"]}).context["link"]
    client.logout()
    join(client, link.split("/")[-2], "invited")
    user = User.objects.get(username="invited")
    assert (list(projects_of(user)), roles_of(user, project)) == ([project], {"expert"})


def test_a_member_keeps_their_roles_when_invited_to_more(client, project, annotator):
    client.force_login(annotator)
    client.post(f"/join/{invitation_create(project=project, roles=['expert'])}/")
    assert roles_of(annotator, project) == {"annotator", "expert"}


def test_an_old_link_is_refused(client, project):
    token = invitation_create(project=project, roles=["lead"])
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert join(client, token, "late").status_code == 410


def test_a_lead_changes_roles_and_removes_members_but_never_the_last_lead(client, project, lead, annotator):
    client.force_login(lead)
    own, other = (f"/p/algebra/people/{Membership.objects.get(user=user).pk}/" for user in (lead, annotator))
    assert "needs a lead" in client.post(own, {"roles": ["expert"]}, follow=True).text
    client.post(other, {"roles": ["expert"]})
    assert roles_of(annotator, project) == {"expert"}
    client.post(other, {"roles": ["expert"], "remove": ""})
    assert not projects_of(annotator)


def test_scripts_are_told_that_the_login_ran_out(client, project):
    assert client.get("/p/algebra/", headers={"Accept": "application/json"}).status_code == 401
    headers = {"HX-Request": "true", "HX-Current-URL": "http://testserver/p/algebra/models/?page=2"}
    response = client.get("/p/algebra/", headers=headers)
    assert response["HX-Redirect"] == "/sign-in/?next=/p/algebra/models/%3Fpage%3D2"


def test_commands_find_a_project_by_slug_or_by_name(db):
    physics = project_create(name="Физика")
    twins = [project_create(name="Ring theory") for _ in range(2)]
    assert project_named("физика") == project_named("project") == physics
    assert project_named("ring-theory-2") == twins[1]
    with pytest.raises(Refusal, match="ring-theory, ring-theory-2"):
        project_named("Ring theory")
    with pytest.raises(Refusal, match="no project “nothing”"):
        project_named("nothing")


def test_a_forgotten_password_is_set_by_a_command(client, annotator, monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: "another long phrase")
    command("password", "annotator")
    assert client.login(username="annotator", password="another long phrase")


def test_a_link_ends_when_it_is_withdrawn_or_its_maker_is_no_lead_any_more(client, project, lead, annotator):
    membership_set(project=project, user=annotator, roles=["lead"])
    links = [
        invitation_create(project=project, roles=["lead"], invited_by=by) for by in (lead, annotator, lead)
    ]
    client.force_login(lead)
    client.post(f"/p/algebra/people/invitations/{Invitation.objects.earliest('pk').pk}/withdraw/")
    membership_set(project=project, user=annotator, roles=[])
    assert client.get("/p/algebra/people/").text.count(">Withdraw<") == 1
    assert [client.get(f"/join/{link}/").status_code for link in links] == [410, 410, 200]
