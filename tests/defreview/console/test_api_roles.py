"""Every operation of the API, called by everybody."""

import pytest
from django.db import transaction
from django.utils import timezone

from defreview.accounts.models import Membership, Role, User
from defreview.accounts.tokens import token_revoke
from defreview.console.api import api
from defreview.console.services import project_archive
from extraction.ondemand.models import Extraction
from tests.support.api import Caller, answer_of, furnish, new_id
from tests.support.cast import make_user

A, E, L = Role.values
# Who may, and what they get.
TABLE = {
    "GET /projects": ({A, E, L}, 200),
    "POST /projects": ({L}, 201),
    "GET /projects/{project}": ({A, E, L}, 200),
    "POST imports": ({L}, 202),
    "GET imports": ({L}, 200),
    "GET imports/{id}": ({L}, 200),
    "GET imports/{id}/files": ({L}, 200),
    "POST imports/{id}/undo": ({L}, 200),
    "GET export/{format}": ({L}, 200),
    "GET documents": ({A, E, L}, 200),
    "GET documents/{document}": ({A, E, L}, 200),
    "GET glossary": ({A, E, L}, 200),
    "GET sentences": ({A, E, L}, 200),
    "GET sentences/{sentence}": ({A, E, L}, 200),
    "POST next": ({A}, 200),
    "POST answers": ({A, L}, 200),
    "POST skips": ({A, L}, 204),
    "GET agreement": ({L}, 200),
    "GET gold/formulae": ({E, L}, 200),
    "GET gold/formulae/{formula}": ({E, L}, 200),
    "POST gold/formulae/{formula}/edits": ({E}, 200),
    "GET gold/versions": ({E, L}, 200),
    "POST gold/versions": ({E, L}, 201),
    "GET gold/export/{format}": ({E, L}, 200),
    "GET models/{task}": ({L}, 200),
    "POST models/{task}/train": ({L}, 202),
    "PUT models/{task}/live": ({L}, 204),
    "POST extractions": ({E, L}, 202),
    "GET extractions/{extraction}": ({E, L}, 200),
    "POST evaluations": ({E, L}, 202),
    "GET evaluations": ({E, L}, 200),
    "GET evaluations/{evaluation}": ({E, L}, 200),
    "GET jobs": ({L}, 200),
    "GET jobs/{job}": ({E, L}, 200),
    "POST jobs/{job}/cancel": ({L}, 200),
    "POST jobs/{job}/retry": ({L}, 200),
}
ON_SITE = {"GET /projects": 200, "POST /projects": 201}


@pytest.fixture
def ids(project, lead):
    return furnish(project, lead)


def walk(caller, ids):
    """Each operation's status, with what it wrote taken back."""
    bodies = {
        "POST /projects": {"name": "New"},
        "POST imports": {"files": {"a.txt": b"A ring is a set."}},
        "POST next": {},
        "POST answers": {"id": new_id(), "sentence": ids.sentence, "labels": {"spans": []}},
        "POST skips": {"sentence": ids.sentence},
        "POST gold/formulae/{formula}/edits": {"id": new_id(), "base": 0, "kind": "add", "identifier": "z"},
        "POST gold/versions": {"name": "second"},
        "POST models/{task}/train": {},
        "PUT models/{task}/live": {"version": 1},
        "POST extractions": {"text": "A ring is a set."},
        "POST evaluations": {"model": "rules"},
    }
    statuses = {}
    for operation in TABLE:
        method, path = operation.split()
        path = path.format(**vars(ids), format="json" if "gold" in path else "jsonl")
        with transaction.atomic():
            response = caller.send(method, path, bodies.get(operation))
            answer_of(response, response.status_code)
            statuses[operation] = response.status_code
            transaction.set_rollback(True)
    return statuses


def test_the_table_knows_every_operation_and_the_schema_names_its_roles():
    declared = {
        f"{method.upper()} {path.removeprefix('/api/v1').removeprefix('/projects/{project}/')}": operation
        for path, methods in api.get_openapi_schema(path_prefix="/api/v1/")["paths"].items()
        for method, operation in methods.items()
    }
    served = [pattern for pattern in api.urls[0] if pattern.name not in ("openapi-json", "api-root")]
    assert len(served) == len(TABLE)
    assert {name: set(operation["x-roles"]) for name, operation in declared.items()} == {
        name: set() if name in ON_SITE else roles for name, (roles, _) in TABLE.items()
    }


@pytest.mark.parametrize("role", Role.values)
def test_a_role_opens_its_own_operations_only(project, ids, role):
    member = make_user("member", project, role)
    Extraction.objects.update(user=member)
    expected = {name: status if role in roles else 403 for name, (roles, status) in TABLE.items()}
    assert walk(Caller(member, project), ids) == expected


def test_an_outsider_finds_nothing_not_even_through_a_project_of_their_own(project, ids, outsider):
    assert walk(Caller(outsider, project), ids) == dict.fromkeys(TABLE, 404) | ON_SITE
    Extraction.objects.update(user=outsider)
    statuses = walk(Caller(outsider, outsider.memberships.get().project), ids)
    without_id = [name for name in TABLE if "{" not in name or "{task}" in name or "{format}" in name]
    naming_ours = {*TABLE}.difference(without_id) | {"POST answers", "POST skips", "PUT models/{task}/live"}
    assert {name for name, status in statuses.items() if status == 404} == naming_ours


def test_no_token_a_revoked_one_and_a_session_open_nothing(project, ids, lead):
    visitor, revoked = Caller(None, project), Caller(lead, project)
    token_revoke(token=lead.api_tokens.get())
    assert walk(visitor, ids) == walk(revoked, ids) == dict.fromkeys(TABLE, 401)
    visitor.client.force_login(lead)
    assert walk(visitor, ids) == dict.fromkeys(TABLE, 401)
    assert visitor.send("GET", "jobs")["WWW-Authenticate"] == "Bearer"


def test_an_archived_project_takes_no_writes(project, ids, lead):
    project_archive(project=project, archived=True)
    allowed = ("GET", "POST /projects", "POST jobs/{job}/cancel")
    expected = {name: status if name.startswith(allowed) else 400 for name, (_, status) in TABLE.items()}
    caller = Caller(lead, project)
    assert walk(caller, ids) == expected
    assert "is archived" in caller.post("next", {}, 400)


def test_a_token_follows_its_users_standing(project, lead, annotator):
    caller = Caller(annotator, project)
    caller.get("jobs", 403)
    Membership.objects.filter(user=annotator).delete()
    caller.get("documents", 404)
    User.objects.filter(pk=annotator.pk).update(is_superuser=True)
    caller.get("jobs")
    project.deleted_at = timezone.now()
    project.save()
    caller.get("jobs", 404)
    User.objects.filter(pk=annotator.pk).update(is_active=False)
    caller.get("/projects", 401)
