import pytest

from annotation.labels.disputes import dispute_of
from annotation.labels.services import answers_reject
from extraction.reports.diagnosis.errors import misread_identifiers
from extraction.reports.identifier_runs import gold_pinned, run_upload
from extraction.reports.models import Run
from tests.support.commands import command
from tests.support.corpus import gold_row, labelled_rows
from tests.support.documents import add_lines
from tests.support.marked import labelled

SHORT = "A [field] is defined as {a commutative ring} with <inverses>."
PAIRS = "A [ring] is defined as {a set with addition}; a [group] is defined as {a monoid with inverses}."


def row(marked_text, **changes):
    sentence, labels = labelled(marked_text)
    return {"document": "Notes", "text": sentence.text, **labels.to_json(), **changes}


@pytest.fixture
def address(project):
    crossed = [{"term": 0, "definition": 3}, {"term": 2, "definition": 1}]
    spurious = row("A monoid is defined as a semigroup with identity.")
    add_lines(project, *labelled_rows(3), row(SHORT), row(PAIRS, links=crossed), spurious)
    command("evaluate", project.slug, "--model", "rules", "--folds", 2)
    return f"/p/algebra/evaluation/{Run.objects.get().pk}/errors/"


def counts(page):
    return {kind.value: tuple(rest) for kind, *rest in page.context["exhibits"]["kinds"].rows}


def test_a_term_runs_errors_are_counted_listed_and_saved(
    client, project, lead, address, django_assert_max_num_queries
):
    client.force_login(lead)
    with django_assert_max_num_queries(14):
        page = client.get(address)
    assert counts(page) == {
        "Missed": (3, 3, 3),
        "Spurious": (1, 1, 1),
        "Boundary": (0, 1, 1),
        "Wrong pairing": (0, 2, 1),
    }
    field = project.sentences.get(text__contains="inverses>")
    page = client.get(address, {"kind": "boundary"})
    assert f"/sentences/{field.pk}/" in page.text
    assert client.get(address + "review/", {"kind": "boundary"}).context["sentences"] == [field.pk]
    for name in ("boundary.csv", "boundary.tex", "report.html"):
        saved = client.get(address, {"kind": "boundary", "download": name}).getvalue().decode()
        assert "a commutative ring with" in saved
        assert ("<inverses>" in saved) == name.endswith("csv")
    assert client.get(address, {"kind": "unstated"}).status_code == 404


def test_pairings_are_not_scored_on_w00(client, project, lead, address):
    client.force_login(lead)
    project.documents.update(metadata={"corpus": "w00"})
    assert counts(client.get(address))["Wrong pairing"] == (0, 0, 0)
    project.runs.update(corpus="w00")
    assert "Wrong pairing" not in counts(client.get(address))


def test_nobody_sees_the_labels_of_a_sentence_that_they_may_be_asked_for(
    client, project, lead, expert, address
):
    field = project.sentences.get(text__contains="inverses>")
    answers_reject(sentence=field, lead=lead.contributor, reason="Again", version=dispute_of(field).version)
    for user, sees in ((lead, False), (expert, True)):
        client.force_login(user)
        for download in ({}, {"download": "boundary.csv"}, {"download": "report.html"}):
            assert (
                b"commutative" in client.get(address, {"kind": "boundary", **download}).getvalue()
            ) == sees
    client.force_login(lead)
    assert "1 more is not listed" in client.get(address, {"kind": "boundary"}).text
    assert client.get(address + "review/", {"kind": "boundary"}).context["sentences"] == []


def test_an_identifier_runs_errors_add_up_to_its_scores(
    client, project, expert, django_assert_max_num_queries
):
    unstated = gold_row("Heat", {"q": "heat", "t": "time"})
    unstated["identifiers"][0]["definiens"] = "thermal energy"
    add_lines(project, gold_row("Motion", {"p": "linear momentum", "m": "mass"}), unstated)
    gold = gold_pinned(project, "")
    qids = {formula.title: formula.qid for formula in gold.formulae.values()}
    answers = [("Motion", "p", "momentum"), ("Motion", "m", "linear momentum"), ("Heat", "q", "heat")]
    data = "".join(f"{qids[answer[0]]},{','.join(answer)}\n" for answer in answers).encode()
    run = run_upload(gold=gold, name="mine.csv", data=data, by_title=False, user=expert)

    client.force_login(expert)
    with django_assert_max_num_queries(14):
        page = client.get(f"/p/algebra/evaluation/{run.pk}/errors/", {"kind": "unstated"})
    assert counts(page) == {
        "Missed": (0, 1, 1),
        "Spurious": (1, 0, 1),
        "Boundary": (1, 1, 1),
        "Wrong pairing": (1, 1, 1),
        "Not stated": (0, 1, 1),
    }
    assert (run.scores["fp"], run.scores["fn"]) == (3, 4)
    assert page.context["listed"].rows == [("q", "thermal energy", "heat", "Heat")]
    heat = next(formula for formula in gold.formulae if formula.document.title == "Heat")
    assert f"/gold/formulae/{heat.pk}/?identifier=q" in page.text


def test_a_meaning_that_the_expert_inferred_is_not_stated_though_the_text_has_its_words(project, expert):
    heat = gold_row("Heat", {"q": "heat", "t": "time"})
    heat["identifiers"][1]["evidence"] = "inferred"
    add_lines(project, heat)
    gold = gold_pinned(project, "")
    data = "".join(f"{formula.qid},Heat,q,cold\n" for formula in gold.formulae.values()).encode()
    run = run_upload(gold=gold, name="mine.csv", data=data, by_title=False, user=expert)
    assert {each.identifier: each.miss for each in misread_identifiers(run)} == {
        "q": "missed",
        "t": "unstated",
    }
