"""Projects, paging, errors and the reference."""

import re

import httpx
import pytest
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.gold.services import version_create
from defreview.accounts.services import project_create
from defreview.console.api import api
from defreview.middleware import always_utf8
from tests.support.api import Caller, add_model_version, add_run, answer_of, furnish, new_id
from tests.support.corpus import definition_row
from tests.support.documents import add_lines
from tests.support.gold_article import WIKITEXT, add_article, add_candidates, decide
from tests.support.jobs import run_queued_jobs
from tests.support.labelling import save, suggest


@pytest.fixture
def caller(lead, project):
    return Caller(lead, project)


def test_a_lead_makes_a_project_and_lists_their_own(caller, project, annotator, outsider):
    made = caller.post("/projects", {"name": " Gödel  numbers ", "description": r"\u0000"}, 201)
    roles = ["annotator", "expert", "lead"]
    assert made == {
        "slug": "godel-numbers",
        "name": "Gödel numbers",
        "description": r"\u0000",
        "archived": False,
        "roles": roles,
    }
    assert [each["slug"] for each in caller.items("/projects")] == ["algebra", "godel-numbers"]
    assert [each["roles"] for each in Caller(annotator).items("/projects")] == [["annotator"]]
    save(add_article(project).sentences[0], annotator)
    counts = {key: value for key, value in caller.get("/projects/algebra").items() if key not in made}
    assert counts == {
        "sentences": 4,
        "sentences_open": 3,
        "sentences_curated": 1,
        "formulae": 4,
        "formulae_complete": 0,
    }


def test_every_list_is_paged_in_a_fixed_number_of_queries(caller, project, lead):
    ids = furnish(project, lead)
    for number in range(2, 5):
        text = add_article(project, f"Take {number} bodies.\n\n{WIKITEXT}", f"Article {number}")
        add_candidates(text)
        decide(text, lead, 0, "m", "mass")
        save(text.sentences[0], lead, "bodies")
        suggest(text.sentences[1], "energy")
        add_model_version(project, number)
        add_run(project)
        project_create(name=f"Project {number}", lead=lead)
        version_create(project=project, name=f"v{number}", author=lead.contributor)
    three = caller.post(
        "imports", {"files": {f"{n}.txt": f"It has {n} parts.".encode() for n in range(3)}}, 202
    )
    run_queued_jobs(only="import")
    add_lines(project, *(definition_row(term, "closed set", "Sets") for term in ("ring", "field", "group")))
    caller.get("glossary")
    run_queued_jobs(only="build-glossary")
    lists = [
        path.removeprefix("/api/v1").format(**vars(ids) | {"id": three["id"]})
        for path, methods in api.get_openapi_schema(path_prefix="/api/v1/")["paths"].items()
        if any(each["name"] == "cursor" for each in methods.get("get", {}).get("parameters", ()))
    ]
    assert len(lists) == 11
    for path in lists:
        with CaptureQueriesContext(connection) as queries:
            first = caller.get(path, limit=2)
        for_two = len(queries)
        with CaptureQueriesContext(connection) as queries:
            whole = caller.get(path, limit=200)
        assert len(queries) == for_two, path
        rest = caller.get(path, limit=len(whole["items"]) - 2, cursor=first["next"])
        assert first["items"] + rest["items"] == whole["items"], path
        assert rest["next"] is whole["next"] is None
        assert "200" in caller.get(path, 400, limit=201)


def test_bad_requests_get_an_error_that_names_the_cause(caller):
    answer = {"id": new_id(), "sentence": "s_1"}
    for method, path, body, status, cause in [
        ("POST", "/projects", '{"name": "a\\u0000"}', 400, "NUL"),
        ("POST", "/projects", '{"name": "a\\\\\\u0000"}', 400, "NUL"),
        ("POST", "/projects", '{"name": "\\ud800"}', 400, "not valid JSON"),
        ("POST", "/projects", b'{"name": "\xff"}', 400, "not valid JSON"),
        ("POST", "/projects", '{"name": ' + "[" * 100_000, 400, "not valid JSON"),
        (
            "POST",
            "/projects",
            '{"name": ' + "[" * 500 + "]" * 500 + "}",
            400,
            "name: Input should be a valid string",
        ),
        ("POST", "/projects", "[]", 400, "not a JSON object"),
        ("POST", "/projects", None, 400, "The body: Field required"),
        ("POST", "/projects", {"name": "a", "nome": "b"}, 400, "nome: Extra"),
        ("POST", "/projects", {"name": "a" * 3_000_000}, 413, "2,621,440 bytes"),
        ("POST", "next", '{"count": ' + "9" * 5000 + "}", 400, "not valid JSON"),
        ("POST", "next", '{"count": NaN}', 400, "count: Input should be a valid integer"),
        (
            "POST",
            "answers",
            answer | {"labels": {"spans": [{}]}},
            400,
            "labels.spans.0.start: Field required",
        ),
        ("POST", "imports", {"files": {"a.txt": b"A."}, "as": "a\0"}, 400, "NUL"),
        ("POST", "imports", {"files": {"a.txt": b"A."}, "ass": "Ada"}, 400, "no parameter “ass”"),
        ("POST", "imports", {"files": {f"{n}.txt": b"A." for n in range(101)}}, 413, "100 files"),
        ("POST", "imports", {}, 400, "files: Field required"),
        ("GET", "sentences?q=%00", None, 400, "NUL"),
        ("GET", "sentences?lable=term", None, 400, "no parameter “lable”"),
        ("GET", "sentences?min_confidence=nan", None, 400, "min_confidence"),
        ("GET", "sentences?cursor=" + "9" * 30, None, 400, "cursor"),
        ("GET", "sentences?" + "q=a&" * 1001, None, 413, "1,000 fields"),
        ("GET", "sentences/%ED%A0%80", None, 404, "no such sentence"),
        ("GET", "jobs/" + "9" * 30, None, 400, "job: Input should be less"),
        ("GET", "imports/1", None, 404, "no such import"),
        ("GET", "/nowhere", None, 404, "/api/v1/docs"),
        ("GET", "/", None, 404, "/api/v1/docs"),
        ("DELETE", "/projects", None, 405, "Method Not Allowed"),
    ]:
        assert cause in answer_of(caller.send(method, path, body), status), (path, cause)


def test_a_broken_multipart_body_crashes_nothing(caller):
    def sent(content_type, body):
        return caller.client.generic("POST", caller.address("imports"), body, content_type)

    assert "multipart" in answer_of(sent("multipart/form-data", b"x"), 400)
    cut_short = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.txt"\r\n'
    answer_of(sent("multipart/form-data; boundary=b", cut_short), 400)
    for codec in (b"hex", b"nothing"):
        strange_name = cut_short.replace(b'filename="a.txt"', b"filename*=%s''%%41" % codec)
        assert sent("multipart/form-data; boundary=b", strange_name + b"\r\nA.\r\n--b--").status_code < 500


@pytest.mark.parametrize("parameter", ["charset=hex", "a*=nothing''%41"])
def test_a_content_types_charset_is_passed_over(transactional_db, parameter):
    transport = httpx.WSGITransport(always_utf8(get_wsgi_application()))
    with httpx.Client(transport=transport, headers={"Content-Type": f"text/plain; {parameter}"}) as client:
        assert client.get("http://localhost/api/v1/projects?limit=1").status_code == 401


def test_the_reference_is_open_to_all_and_its_links_lead_somewhere(client):
    schema, page = client.get("/api/v1/openapi.json").json(), client.get("/api/v1/docs").text
    anchors = set(re.findall(r' id="([^"]+)"', page))
    operations = {each["operationId"] for methods in schema["paths"].values() for each in methods.values()}
    assert operations | set(re.findall(r'href="#([^"]+)"', page)) <= anchors
    assert (
        set(re.findall(r"#/components/schemas/(\w+)", str(schema))) <= schema["components"]["schemas"].keys()
    )
    assert not re.search(r'(src|href)="(https?:)?//|<style|style=|<script>', page)
