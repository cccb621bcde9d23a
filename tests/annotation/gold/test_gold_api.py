import json

import pytest

from annotation.gold.models import CandidateList, Change
from annotation.gold.services import candidates_replace
from annotation.text.meanings import Candidate, Definiens
from tests.support.api import Caller, new_id
from tests.support.gold_article import add_article, add_candidates, decide


@pytest.fixture
def text(project):
    text = add_article(project)
    add_candidates(text)
    return text


@pytest.fixture
def me(expert, project):
    return Caller(expert, project)


def edit(caller, formula, kind, status=200, **fields):
    body = {"id": new_id(), "base": formula["revision"], "kind": kind} | fields
    return caller.post(f"gold/formulae/{formula['id']}/edits", body, status)


def row(formula, name):
    return next(each for each in formula["identifiers"] if each["identifier"] == name)


def test_a_candidate_says_from_what_it_was_inferred(me, text):
    sources = [each["inferred_from"] for each in row(me.items("gold/formulae")[2], "p")["candidates"]]
    assert sources == ["", "the letter's usual meaning in physics"]


def test_a_formulas_own_candidates_overrule_the_documents(me, text):
    candidates = [Candidate("m", "mass", 0.9), Candidate("m", "slope", 0.1, answer=False, fid=3)]
    candidates_replace(text=text, candidates=candidates, model="linker", version=0)
    # As an earlier release stored them.
    stored = CandidateList.objects.get()
    stored.offers = [{key: offer[key] for key in offer if key != "inferred_from"} for offer in stored.offers]
    stored.save()
    first, *_, last = (row(formula, "m")["candidates"] for formula in me.items("gold/formulae")[::3])
    assert [(each["text"], each["answer"]) for each in first] == [("mass", True)]
    assert [(each["text"], each["answer"]) for each in last] == [("slope", False), ("mass", False)]


def test_an_expert_decides_a_formula_and_names_the_version(me, text):
    formula = me.items("gold/formulae")[0]
    best = row(formula, "m")["candidates"][0]
    sentence = me.get(f"sentences/{formula['sentence']}")
    start, end = (offset - sentence["start"] for offset in best["place"])
    assert (formula["tex"], best["text"], sentence["text"][start:end]) == (
        "E = m c^2",
        "rest mass",
        "rest mass",
    )

    mass = {
        "text": "mass",
        "wikidata": "Q11423",
        "evidence": "located",
        "place": best["place"],
        "aliases": [],
    }
    formula = edit(me, formula, "share", identifier="m", definientia=[mass])
    formula = edit(me, formula, "decide", identifier="E", definientia=[{"text": "energy"}])
    assert "Still open: c" in edit(me, formula, "complete", 400)
    formula = edit(me, edit(me, formula, "decide", identifier="c", state="meaningless"), "complete")
    assert me.items("gold/formulae", state="complete") == me.items("gold/formulae", q="energy") == [formula]
    inherited = row(me.items("gold/formulae", document=text.row.pk)[2], "m")
    assert (inherited["state"], inherited["shared"], inherited["definientia"]) == ("defined", True, [mass])

    assert me.post("gold/versions", {"name": "first"}, 201)["revision"] == formula["revision"]
    edit(me, formula, "reopen")
    assert [each["name"] for each in me.items("gold/versions")] == ["first"]
    assert (
        len(json.loads(me.get("gold/export/json", version="first"))),
        json.loads(me.get("gold/export/json")),
    ) == (1, [])
    assert "no gold version" in me.get("gold/export/csv", 400, version="second")


def test_a_stale_edit_is_refused_and_a_retry_is_stored_once(me, text, lead):
    formula = me.items("gold/formulae")[0]
    decide(text, lead, 0, "m", "mass")
    assert "lead changed this" in edit(me, formula, "decide", 409, identifier="m", state="struck")
    retried = {"id": new_id(), "identifier": "c", "state": "struck"}
    assert edit(me, formula, "decide", **retried) == edit(me, formula, "decide", **retried)
    assert Change.objects.count() == 2


def test_an_edit_that_cannot_be_meant_stores_nothing(me, text):
    formula = me.items("gold/formulae")[0]
    for fields, cause in [
        ({"identifier": "M", "state": "struck"}, "only E, m, c"),
        ({"identifier": "m"}, "a defined identifier has 1 to"),
        ({"identifier": "m", "definientia": [{"wikidata": "mass"}]}, "QID"),
        ({"identifier": "m", "definientia": [{"text": "mass", "place": [9000, 9004]}]}, "no stretch"),
        ({"identifier": "m", "state": "struck", "base": 1}, "no such revision"),
    ]:
        assert cause in edit(me, formula, "decide", 400, **fields)
    assert not Change.objects.exists()


def test_a_definiens_that_is_sent_back_unchanged_stays_as_it_was_stored(me, text, lead):
    decide(text, lead, 0, "m", "mass ", Definiens("weight (force)", "Q25288", joined=True))
    formula = me.items("gold/formulae")[0]
    edit(
        me,
        formula,
        "decide",
        identifier="m",
        definientia=[*row(formula, "m")["definientia"], {"text": "load"}],
    )
    before, after = Change.objects.order_by("sequence")
    assert after.definientia[:2] == before.definientia and after.definientia[2]["text"] == "load"
