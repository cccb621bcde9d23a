import json

import pytest
from django.core.management import CommandError

from extraction.learning.methods import TERMS
from extraction.reports import curve_runs
from extraction.reports.curves import Point, learning_curve, verdict
from tests.support.commands import command
from tests.support.corpus import definition_row, gold_row, labelled_rows
from tests.support.documents import add_lines
from tests.support.identifier_articles import NOUNS, made_up_articles
from tests.support.in_process import compute_here
from tests.support.jobs import run_queued_jobs

PAGE = "/p/algebra/evaluation/curves/"


@pytest.mark.parametrize(
    ("gain", "interval", "words"),
    [
        (0.05, (0.01, 0.09), "still pays"),
        (0.015, (0.005, 0.03), "pays little"),
        (0.005, (0.001, 0.015), "no longer pays"),
        (-0.02, (-0.04, 0.0), "no longer pays"),
        (0.05, (-0.01, 0.11), "may or may not"),
    ],
)
def test_the_verdict_follows_the_interval_of_the_last_gain(gain, interval, words):
    assert words in verdict(Point(100, 0.5, (0.4, 0.6), gain, interval))


def test_a_model_that_finds_nothing_yet_is_no_reason_to_stop():
    assert "may or may not" in verdict(Point(20, 0.0, (0.0, 0.0), 0.0, (0.0, 0.0)))


def test_the_job_draws_a_curve_and_the_page_notices_new_labels(client, project, lead, settings):
    settings.PARSER = "none"
    add_lines(project, *labelled_rows(20))
    client.force_login(lead)
    client.post(PAGE + "start/", {"model": "crf-single"})
    run_queued_jobs(only="learning-curve")
    page = client.get(PAGE)
    assert [row[0] for row in page.context["exhibits"]["crf-single"].rows] == [16, 32]
    assert "More labelling no longer pays" in page.text and "labels have changed" not in page.text
    add_lines(project, definition_row("ring", "closed set", "Now", "More"))
    assert "labels have changed since the curve of crf-single" in client.get(PAGE).text


def test_shares_are_nested_and_never_tested_on(project, settings, monkeypatch):
    settings.PARSER = "none"
    compute_here(monkeypatch, curve_runs)
    add_lines(project, *labelled_rows(16))
    seen = []
    monkeypatch.setattr(TERMS, "fit", lambda name, items, *others: {each.sentence.text for each in items})

    def tally(trained, items):
        seen.append((trained, {each.sentence.text for each in items}))
        return [[(len(trained), 0, 1)] * len(items)] * 2

    monkeypatch.setattr(TERMS, "tally", tally)
    points = json.loads(command("curve", "algebra", "--model", "crf", "--folds", 2, "--json")[0])["points"]
    assert [(point["labels"], point["f1"]) for point in points] == [
        (n, 2 * n / (2 * n + 1)) for n in (1, 2, 4, 8, 16)
    ]
    assert points[1]["gain_interval"] == pytest.approx([4 / 5 - 2 / 3] * 2)
    assert all(trained.isdisjoint(tested) for trained, tested in seen)
    assert all(half < whole and a == b for (whole, a), (half, b) in zip(seen, seen[2:], strict=False))


def test_an_identifier_curve_stops_where_the_gold_gets_too_small():
    points = learning_curve("svm-st-pm", made_up_articles(8), folds=2, seed=0, progress=lambda done: None)
    assert [point.labels for point in points] == [6, 12]


@pytest.mark.parametrize(
    ("model", "message"),
    [("rules", "learns nothing"), ("crf", "no curated labels"), ("svm", "train on half"), ("x", "no model")],
)
def test_what_has_no_curve_is_a_message(project, settings, monkeypatch, model, message):
    settings.PARSER = "none"
    compute_here(monkeypatch, curve_runs)
    add_lines(project, gold_row(NOUNS[0], {"p": "momentum", "m": "mass"}))
    with pytest.raises(CommandError, match=message):
        command("curve", "algebra", "--model", model)
