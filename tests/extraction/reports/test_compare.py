"""Two runs compared, and the lenient score of terms."""

import json
from importlib import import_module
from urllib.parse import urljoin

import pytest
from django.apps import apps

from annotation.labels.disputes import dispute_of
from annotation.labels.services import answers_reject
from annotation.text.labels import Labels, Span
from defreview.accounts.models import Role
from defreview.jobs.progress import Progress
from extraction.reports import term_runs
from extraction.reports.identifier_runs import gold_pinned, run_upload
from extraction.reports.services import model_evaluate
from extraction.reports.tallies import overlap_counts
from tests.support.cast import make_user
from tests.support.commands import command
from tests.support.corpus import definition_row, gold_row, labelled_rows
from tests.support.documents import add_lines
from tests.support.in_process import compute_here

PAGE = "/p/algebra/evaluation/compare/"


@pytest.fixture
def evaluate(client, project, lead, settings, monkeypatch):
    settings.PARSER = "none"
    client.force_login(lead)
    compute_here(monkeypatch, term_runs)
    return lambda name: model_evaluate(project=project, name=name, folds=2, progress=Progress())


def labels(term, *definitions):
    return Labels((Span(*term, "term"), *(Span(*each, "definition") for each in definitions)))


@pytest.mark.parametrize(
    ("predicted", "counts"),
    [
        (labels((0, 4), (10, 20), (30, 40)), {"tp": 3}),
        (labels((2, 6), (19, 25), (40, 45)), {"tp": 2, "fp": 1, "fn": 1}),
        (labels((0, 4), (10, 40)), {"tp": 2, "fn": 1}),
        (labels((10, 20), (0, 4)), {"fp": 2, "fn": 3}),
        (labels((0, 4)), {"fn": 3}),
    ],
)
def test_a_span_finds_one_of_its_label_that_it_overlaps(predicted, counts):
    found = overlap_counts(labels((0, 4), (10, 20), (30, 40)), predicted)
    assert found == {f"overlap-{kind}": count for kind, count in counts.items()}


def test_a_run_of_the_first_release_gets_the_scores_that_it_lacks(client, project, evaluate):
    add_lines(project, *labelled_rows(12))
    run = evaluate("crf-single")
    whole = json.loads(json.dumps(run.scores))
    for outcome in run.sentence_outcomes.all():
        outcome.counts = {name: n for name, n in outcome.counts.items() if "overlap" not in name}
        outcome.save()
    run.scores = {key: value for key, value in whole.items() if key not in ("overlap", "f1_intervals")}
    run.save()
    for address in (f"../{run.pk}/", "../", f"?first={run.pk}&second={evaluate('rules').pk}"):
        assert client.get(urljoin(PAGE, address)).status_code == 200
    import_module("extraction.reports.migrations.0005_overlapping_spans").add_scores(apps, None)
    run.refresh_from_db()
    assert run.scores == whole and whole["counts"]["overlap-tp"] == 24


def test_term_runs_are_compared_on_the_sentences_that_both_have(
    client, project, lead, expert, evaluate, django_assert_max_num_queries
):
    assert "It takes two runs" in client.get(PAGE).text
    add_lines(project, *labelled_rows(12))
    rules = evaluate("rules")
    add_lines(project, definition_row("ring", "closed set", "Now"))
    crf = evaluate("crf-single")
    with django_assert_max_num_queries(14):
        page = client.get(PAGE)
    assert f"Run {crf.pk} is better than run {rules.pk}" in page.text
    assert page.context["counts"] == {"won": 12, "lost": 0}
    differences = page.context["exhibits"]["differences"]
    assert differences.rows[0] == ["Macro F1", 0, 1, 1, 1, 1] and differences.note.endswith("differ: 1.")
    assert client.get(page.context["lines"][0].address, follow=True).status_code == 200
    turned = client.get(PAGE, {"first": crf.pk, "second": rules.pk})
    assert "is worse than" in turned.text and turned.context["counts"] == {"won": 0, "lost": 12}

    sentence = crf.sentence_outcomes.earliest("pk").sentence
    answers_reject(
        sentence=sentence, lead=lead.contributor, reason="Again", version=dispute_of(sentence).version
    )
    client.force_login(expert)
    assert sentence.text in client.get(PAGE, {"download": "won.csv"}).text
    client.force_login(make_user("both", project, Role.ANNOTATOR, Role.EXPERT))
    assert sentence.text not in client.get(PAGE, {"download": "won.csv"}).text
    assert (
        sentence.text
        not in client.get(f"/p/algebra/evaluation/{crf.pk}/?show=span-tp&download=report.html").text
    )


def test_the_oracle_gets_no_credit_for_the_terms_that_it_is_told(client, project, evaluate):
    add_lines(project, *labelled_rows(12))
    crf, oracle = evaluate("crf-single"), evaluate("crf-oracle")
    crf.sentence_outcomes.update(counts={"term-fn": 1, "definition-tp": 2})
    oracle.sentence_outcomes.update(counts={"term-tp": 1, "definition-tp": 2})
    page = client.get(PAGE)
    assert "cannot be told from" in page.text and page.context["counts"] == {"won": 0, "lost": 0}
    listed = client.get("/p/algebra/evaluation/").context["exhibits"]["terms"]
    assert [row[listed.headings.index("Macro")] for row in listed.rows] == [None, 1]
    assert "oracle" not in listed.chart


def test_an_identifier_is_won_by_the_run_that_alone_finds_it(client, project, lead, evaluate):
    add_lines(
        project,
        gold_row("Motion", {"p": "momentum", "m": "mass"}),
        gold_row("Heat", {"q": "heat", "t": "time"}),
    )
    motion, heat = (
        each["formula"]["qID"]
        for each in json.loads(command("export", "algebra", "--format", "gold-json")[0])
    )

    def upload(*rows):
        data = "\n".join(rows).encode()
        return run_upload(gold=gold_pinned(project, ""), name="<b>.csv", data=data, by_title=False, user=lead)

    first = upload(f"{motion},Motion,m,mass", f"{heat},Heat,z,zeal")
    upload(f"{motion},Motion,m,masses", *(f"{heat},Heat,t,{word}" for word in ("time", "tea", "<b>")))
    page = client.get(PAGE)
    assert [line.cells[1] for line in page.context["lines"]] == ["t"]
    assert "cannot be told from" in page.text and "<b>" not in page.text
    (lost,) = client.get(PAGE, {"show": "lost"}).context["lines"]
    assert (lost.shown, client.get(lost.address).status_code) == (["mass", "mass", "masses"], 200)
    strict, lenient = page.context["exhibits"]["differences"].rows
    assert (strict[1:3], lenient[1:3]) == ([2 / 6, 2 / 8], [2 / 6, 4 / 8])

    add_lines(project, *labelled_rows(2))
    assert "two of one kind" in client.get(PAGE, {"first": first.pk, "second": evaluate("rules").pk}).text
    for wrong in ({"first": "x"}, {"second": "9" * 30}, {"second": "²"}, {"second": first.pk, "show": "x"}):
        assert client.get(PAGE, wrong).status_code == 404
