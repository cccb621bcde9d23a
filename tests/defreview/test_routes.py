"""Every route of a project, walked by those who must not get in."""

import re

import pytest
from django.urls import URLResolver, get_resolver

from defreview.accounts.models import Membership, Role
from defreview.console.services import project_archive
from tests.support.cast import make_user

SITE_ROUTES = {
    "",
    "corpora/",
    "sign-in/",
    "sign-out/",
    "password/",
    "join/<str:token>/",
    "reset/<str:token>/",
}


def routes(patterns=None, prefix=""):
    for pattern in patterns or get_resolver().url_patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern), pattern.callback


PROJECT_ROUTES = [(route, view) for route, view in routes() if route not in SITE_ROUTES]


def statuses(client, project, route, number="1"):
    """What GET and POST get, apart from "method not allowed"."""
    address = "/" + re.sub(r"<[^>]+>", number, route.replace("<slug:slug>", project.slug))
    return {client.get(address).status_code, client.post(address).status_code} - {405}


def test_every_other_route_checks_project_and_role():
    assert [route for route, view in PROJECT_ROUTES if not hasattr(view, "roles")] == []


def test_visitors_are_sent_to_sign_in(client, project):
    assert {route: statuses(client, project, route) for route, _ in PROJECT_ROUTES} == {
        route: {302} for route, _ in PROJECT_ROUTES
    }


def test_an_outsider_finds_nothing(client, project, outsider):
    client.force_login(outsider)
    assert [route for route, _ in PROJECT_ROUTES if statuses(client, project, route) != {404}] == []


@pytest.mark.parametrize("role", Role.values)
def test_a_role_opens_its_own_routes_only(client, project, role):
    client.force_login(make_user("member", project, role))
    for route, view in PROJECT_ROUTES:
        assert (statuses(client, project, route) == {403}) == (role not in view.roles), route


def test_an_annotator_has_no_route_to_other_peoples_labels_or_to_the_settings():
    closed = ("export", "import", "settings", "people", "models", "evaluation", "jobs", "source", "delete")
    for route, view in PROJECT_ROUTES:
        if any(f"/{word}/" in route for word in closed):
            assert Role.ANNOTATOR not in view.roles, route


@pytest.mark.parametrize("number", ["1", "9" * 30])
def test_no_route_crashes_on_an_empty_request_or_an_unknown_id(client, project, lead, number):
    client.force_login(lead)
    for route, _ in PROJECT_ROUTES:
        assert max(statuses(client, project, route, number)) < 500, route
        project_archive(project=project, archived=False)
        Membership.objects.update_or_create(project=project, user=lead, defaults={"roles": Role.values})


def test_pages_forbid_inline_and_foreign_code(client, db):
    policy = client.get("/sign-in/")["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self'; style-src 'self'" in policy
    assert "unsafe" not in policy


def test_a_nul_in_the_address_is_refused(client, project, lead):
    client.force_login(lead)
    assert client.get(f"/p/{project.slug}/documents/?q=a%00").status_code == 400
