"""Every route, walked by every role, an outsider and a visitor."""

import re

import pytest
from django.db import transaction

from defreview.accounts.models import Project, Role
from tests.support.busy import fill, numbers_for
from tests.support.cast import make_user
from tests.support.routes import PROJECT, PUBLIC, SITE, address, routes_served


def statuses(client, url, **post):
    """What GET and POST get, apart from "method not allowed". Whatever they change is undone."""
    with transaction.atomic():
        found = {client.get(url).status_code, client.post(url, **post).status_code} - {405}
        transaction.set_rollback(True)
    return found


def site_address(route):
    return "/" + re.sub(r"<[^>]+>", "1", route)


def test_the_tables_know_every_route_and_no_other():
    known = [(True, route) for route in PROJECT] + [(False, route) for route in (*SITE, *PUBLIC)]
    assert sorted(routes_served()) == sorted(known)


def test_visitors_are_sent_to_sign_in_from_all_but_the_public_routes(client, project):
    def is_sent_away(url):
        return all(ask(url).get("Location", "").startswith("/sign-in/") for ask in (client.get, client.post))

    urls = [address(project, route) for route in PROJECT] + [
        site_address(route) for route in (*SITE, *PUBLIC)
    ]
    assert {url for url in urls if not is_sent_away(url)} == set(map(site_address, PUBLIC))


def test_an_outsider_finds_nothing_not_even_by_the_ids_under_their_own_project(
    client, settings, project, lead, outsider
):
    settings.PARSER = "none"
    ids, own = fill(project, lead), Project.objects.get(slug="elsewhere")
    client.force_login(outsider)
    # The editor's requests say whose they are, and are refused for that before anything is looked up.
    signed = {"data": {"user": str(outsider.key)}, "content_type": "application/json"}
    cases = [(route, number) for route in PROJECT for number in numbers_for(route, ids)]
    urls = [address(project, *case) for case in cases] + [address(own, *c) for c in cases if "N" in c[0]]
    assert [url for url in urls if statuses(client, url, **signed) != {404}] == []


@pytest.mark.parametrize("role", Role.values)
def test_a_role_opens_its_own_routes_only(client, project, role):
    member = make_user("member", project, role)
    urls = {address(project, route): roles for route, roles in PROJECT.items()}
    for url, roles in (urls | {site_address(route): roles for route, roles in SITE.items()}).items():
        client.force_login(member)
        assert (statuses(client, url) == {403}) == (role not in roles), url


@pytest.mark.parametrize("number", ["1", "9" * 30])
def test_no_route_crashes_on_an_empty_request_or_an_unknown_id(client, project, lead, number):
    client.force_login(lead)
    for route in PROJECT:
        assert max(statuses(client, address(project, route, number))) < 500, route


def test_pages_forbid_inline_and_foreign_code(client, db):
    policy = client.get("/sign-in/")["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self'; style-src 'self'" in policy
    assert "unsafe" not in policy


def test_a_nul_in_the_address_is_refused(client, project, lead):
    client.force_login(lead)
    assert client.get(f"/p/{project.slug}/documents/?q=a%00").status_code == 400
