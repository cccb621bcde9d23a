import json
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.corpora.models import Document, Flag
from annotation.corpora.selectors import DocumentText
from annotation.corpora.services import document_set_state
from annotation.gold.models import Change
from annotation.gold.services import candidates_replace, version_create
from annotation.labels.services import sentence_split
from annotation.text import Candidate
from annotation.text.meanings import Definiens
from defreview.accounts.models import Role
from defreview.accounts.services import contributor_of
from tests.support.cast import make_user
from tests.support.gold_article import add_article, add_candidates, complete, decide, gold_of, wordings

PAGES = ["formulae", "formula", "sheet", "history", "versions", "compare", "export", "health"]
EXPERTS_ONLY = [("get", "items"), ("get", "links"), ("post", "edit"), ("post", "revert"), ("post", "settle")]
MASS = {"kind": "decide", "identifier": "m", "state": "defined", "definientia": [{"text": "mass"}]}


@pytest.fixture
def url(project, text):
    def make(name, fid=0):
        pk = text.formulae[fid].pk
        more = {"formula": [pk], "sheet": [pk], "edit": [pk], "notation": [text.row.pk], "export": ["json"]}
        return reverse(f"gold:{name}", args=[project.slug, *more.get(name, [])])

    return make


@pytest.fixture
def send(client, url, expert):
    client.force_login(expert)

    def post(edit, fid=0):
        body = {"id": str(uuid4()), "page": str(uuid4()), "seen": 10**6, "user": str(expert.key), **edit}
        return client.post(url("edit", fid), body, "application/json", headers={"Accept": "application/json"})

    return post


def statuses(client, user, url, requests):
    client.force_login(user)
    return {getattr(client, method)(url(name)).status_code for method, name in requests}


def test_who_may_do_what(client, project, url, expert, annotator, outsider):
    reads = [("get", name) for name in PAGES]
    for_both = [("post", "name_version"), ("post", "refresh")]
    only_lead = make_user("only lead", project, Role.LEAD)
    assert statuses(client, expert, url, reads) == statuses(client, only_lead, url, reads) == {200}
    assert statuses(client, only_lead, url, for_both) == {302}
    assert statuses(client, only_lead, url, EXPERTS_ONLY) == {403}
    assert statuses(client, annotator, url, reads + for_both + EXPERTS_ONLY) == {403}
    assert statuses(client, annotator, url, [("get", "notation")]) == {200}
    assert statuses(client, outsider, url, [*reads, *for_both, *EXPERTS_ONLY, ("get", "notation")]) == {404}
    assert statuses(client, expert, url, [("get", "edit"), ("get", "revert"), ("post", "formula")]) == {405}


def test_another_projects_rows_cannot_be_reached_through_ones_own(client, project, text, expert, outsider):
    decide(text, expert, 0, "m", "mass")
    version = version_create(project=project, name="one", author=contributor_of(expert))
    client.force_login(outsider)
    pk = text.formulae[0].pk
    paths = [
        f"formulae/{pk}/",
        f"notation/{text.row.pk}/",
        f"?document={text.row.pk}",
        f"history/?formula={pk}",
    ]
    paths += [f"export.json?version={version.pk}", f"versions/compare/?old={version.pk}"]
    assert {client.get(f"/p/elsewhere/gold/{path}").status_code for path in paths} == {404}
    assert client.post("/p/elsewhere/gold/history/revert/", {"revert": 1}).status_code == 404


@pytest.mark.parametrize("value", ["x", "-1", "9" * 30, "²", "%"])
def test_malformed_addresses_and_forms_are_no_server_error(client, url, expert, value):
    client.force_login(expert)
    names = [
        "document",
        "formula",
        "version",
        "old",
        "page",
        "show",
        "q",
        "go",
        "kind",
        "target",
        "revert",
        "mend",
    ]
    for page in [*PAGES, "items", "links"]:
        for data in (dict.fromkeys(names, value), dict.fromkeys(names[4:], value)):
            assert client.get(url(page), data).status_code in (200, 404)
    for form in ("revert", "settle", "name_version"):
        assert client.post(url(form), {"name": "\0", **dict.fromkeys(names, value)}).status_code in (302, 404)


def test_malformed_edits_are_refused_whole(client, url, send):
    definientia = [{}, {"text": " "}, {"text": 3}, {"text": "x" * 3000}, {"wikidata": "Q0"}, "mass"]
    definientia += [{"text": "x", "evidence": "guessed"}, {"text": "x", "aliases": [1]}]
    definientia += [
        {"text": "x", "place": place} for place in ([5], [9, 2], [-1, 4], [10**6, 10**6 + 1], "a")
    ]
    edits = [{"kind": "other"}, {"id": "7"}, {"seen": "1"}, {"identifier": ""}, {"identifier": "x" * 400}]
    edits += [
        {"state": "complete"},
        {"state": "struck"},
        {"definientia": []},
        {"kind": "share", "state": "open"},
    ]
    edits += [{"kind": "complete"}, {"kind": "undo"}, {"kind": "revert", "sequence": 2**70}]
    edits += [{"kind": "add", "identifier": "$"}, *({"definientia": [each]} for each in definientia)]
    assert [edit for edit in edits if send(MASS | edit).status_code != 400] == []
    for body in (b"", b"[]", b"\xff", b"[" * 100_000):
        response = client.post(url("edit"), body, "application/json", headers={"Accept": "application/json"})
        assert response.status_code == 400
    assert send(MASS | {"user": "someone else"}).status_code == 401
    assert not Change.objects.exists()


def test_characters_that_no_database_stores_are_replaced(text, send):
    assert send(MASS | {"reason": "\0", "definientia": [{"text": "a\0b\ud800"}]}).status_code == 200
    assert len(wordings(text, 0)["m"]) == 1


def test_an_edit_that_is_sent_again_is_saved_once(text, send):
    first = MASS | {"id": str(uuid4())}
    flag = {"kind": "flag", "note": "Is it the rest mass?", "id": str(uuid4())}
    for edit in (first, flag, MASS | {"definientia": [{"text": "matter"}]}, first, flag):
        assert send(edit).status_code == 200
    assert wordings(text, 0)["m"] == ["matter"]
    assert Flag.objects.get().formula == text.formulae[0]


def test_saving_asks_nothing_of_wikidata(text, send, wikimedia):
    send(MASS | {"definientia": [{"wikidata": "Q11423"}]})
    assert gold_of(text, 0).meanings[1].definientia == (Definiens("", "Q11423"),)
    assert wikimedia.requests == []


def test_an_archived_document_is_read_only(client, url, text, send):
    document_set_state(document=text.row, state=Document.State.ARCHIVED)
    assert "is archived" in send(MASS).json()["error"]
    assert client.get(url("sheet")).json()["sheet"]["editable"] is False


def test_the_sheet_ranks_other_formulaes_decisions_before_the_models_candidates(client, url, text, expert):
    add_candidates(text)
    decide(text, expert, 3, "m", "slope")
    client.force_login(expert)
    sheet = client.get(url("sheet", 2)).json()["sheet"]

    row = sheet["rows"][1]
    assert [each["definiens"]["text"] for each in row["candidates"]] == ["slope", "rest mass", "body"]
    assert [piece for piece in sheet["pieces"] if piece[1]] == [["p", "p"], ["m", "m"], ["v", "v"]]
    [mention] = row["evidence"][0]["mentions"]
    assert sheet["sentences"]["0"]["tokens"][mention]["html"] == "<i>m</i>"


def test_going_on_skips_complete_formulae_unless_the_list_shows_them(client, url, text, expert, send):
    decide(text, expert, 1, "c", "speed")
    complete(text, expert, 1)
    send({"kind": "flag"}, fid=3)

    def reached(fid=0, **query):
        sheet = client.get(url("sheet", fid), query).json()["sheet"]
        return sheet and sheet["fid"]

    assert [reached(go="on"), reached(go="next"), reached(2, go="previous"), reached(3, go="on")] == [
        2,
        1,
        1,
        None,
    ]
    assert [
        reached(go="on", show="complete"),
        reached(go="on", show="flagged"),
        reached(go="on", q="SPEED"),
    ] == [1, 3, 1]
    assert client.get(url("formulae")).context["next"].fid == 2


def test_a_version_is_named_compared_and_exported(client, project, url, text, expert):
    client.force_login(expert)
    decide(text, expert, 1, "c", "speed")
    complete(text, expert, 1)
    client.post(url("name_version"), {"name": 'First "draft"'})
    decide(text, expert, 1, "c", "celerity")
    version = project.gold_versions.get()

    assert "1 change since" in client.get(url("versions")).text
    [difference] = client.get(url("compare"), {"old": version.pk}).context["page"]
    assert (difference.removed[0].text, difference.added[0].text) == ("speed", "celerity")
    response = client.get(url("export"), {"version": version.pk})
    assert response["Content-Disposition"] == 'attachment; filename="algebra-gold-first-draft.json"'
    assert json.loads(response.text)[0]["definitions"] == {"c": ["speed"]}

    client.post(url("revert"), {"revert": 3})
    assert not client.get(url("compare"), {"old": version.pk}).context["page"]


def test_users_text_stays_text_on_every_page(client, project, url, text, expert):
    version = version_create(project=project, name="<script>x", author=contributor_of(expert))
    decide(text, expert, 0, "<script>x", "<script>x ", reason="<script>x")
    client.force_login(expert)
    for page in ("formulae", "formula", "history", "versions", "compare", "health"):
        html = client.get(url(page), {"old": version.pk}).text
        assert "script&gt;x" in html or r"script\u003Ex" in html
        assert "<script>x" not in html


def test_notation_says_what_an_answer_is_inferred_from(client, url, text, annotator):
    usual = Candidate("m", "mass", 0.5, inferred_from="its usual meaning")
    candidates_replace(
        text=text, candidates=[usual, Candidate("E", "energy", 0.9)], model="linker", version=0
    )
    client.force_login(annotator)
    notes = client.get(url("notation")).json()["sentences"][str(text.sentences[0].pk)]["formulae"][0]
    assert [note["inferredFrom"] for note in notes[:2]] == ["", "its usual meaning"]


def test_notation_gives_decisions_else_suggestions_and_links_for_experts_only(
    client, url, text, expert, annotator
):
    add_candidates(text)
    decide(text, expert, 0, "m", "mass")
    decide(text, expert, 0, "c", state="struck")

    def notes(user):
        client.force_login(user)
        return client.get(url("notation")).json()["sentences"][str(text.sentences[0].pk)]

    sentence = notes(annotator)
    assert [(note["state"], note["meanings"], note["url"]) for note in sentence["formulae"][0]] == [
        ("suggested", ["energy"], ""),
        ("defined", ["mass"], ""),
    ]
    [mention] = notes(expert)["mentions"]
    assert text.sentences[0].text[mention["start"] : mention["end"]] == "m"
    elsewhere = client.get(url("notation")).json()["sentences"][str(text.sentences[2].pk)]["formulae"][0][1]
    assert (elsewhere["state"], elsewhere["meanings"]) == ("suggested", ["mass"])
    assert mention["notes"][0]["url"] == f"{url('formula')}?document={text.row.pk}&identifier=m"


def test_pages_take_no_more_queries_as_the_gold_grows(client, project, url, text, expert):
    client.force_login(expert)
    version = version_create(project=project, name="empty", author=contributor_of(expert))

    def fill(article):
        for fid, identifier in [(0, "E"), (0, "m"), (2, "p")]:
            for wording in ("one", "other"):
                decide(article, expert, fid, identifier, Definiens(wording + str(article.row.pk), "Q1"))

    def counts():
        found = {}
        for page in [*(page for page in PAGES if page != "export"), "notation"]:
            with CaptureQueriesContext(connection) as queries:
                client.get(url(page), {"old": version.pk})
            found[page] = len(queries)
        return found

    fill(text)
    few = counts()
    for number in range(3):
        fill(
            add_article(
                project, f"Article {number} has " + "<math>E = m p</math> and " * 5, f"Other {number}"
            )
        )
    decide(text, expert, 0, "c", "speed")
    assert counts() == few


def test_meanings_are_read_again_if_a_sentence_is_split_meanwhile(client, project, text, expert, monkeypatch):
    waiting, read = [text.formulae[0].sentence], DocumentText.formulae.func

    def after_a_split(document_text):
        if waiting:
            sentence_split(sentence=waiting.pop(), token=2)
        return read(document_text)

    monkeypatch.setattr(DocumentText, "formulae", property(after_a_split))
    client.force_login(expert)
    reply = client.get(reverse("gold:notation", args=[project.slug, text.row.pk])).json()
    assert list(reply["sentences"]) == [str(row.pk) for row in DocumentText(text.row).sentences]
