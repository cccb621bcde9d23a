import json

import pytest

from annotation.labels.models import Suggestion
from annotation.labels.selectors import queue_open, suggester_of
from annotation.text.labels import Labels
from defreview.jobs.progress import Progress
from extraction.learning.models import ModelVersion
from extraction.learning.parsing import syntax_of
from extraction.learning.services import version_activate
from extraction.learning.thresholds import threshold_of, threshold_set
from extraction.learning.training import version_fit
from extraction.reports.diagnosis.curve import points_of, points_over
from extraction.reports.models import Run, SentenceOutcome
from extraction.scoring.tokens import TermScores, compare
from extraction.terms import Prediction
from extraction.terms.examples import THRESHOLDS
from tests.support.documents import add_lines
from tests.support.jobs import run_queued_jobs
from tests.support.labelling import RING, add_sentences
from tests.support.marked import labelled
from tests.support.needs import ROOT

PAGE = "/p/algebra/threshold/"


def test_the_curve_is_what_each_threshold_does_to_the_predictions():
    sentence, gold = labelled("A [ring] is {a set with two operations}.")
    _, short = labelled("A [ring] is {a set} with two operations.")
    items = [
        (sentence, expected, found)
        for expected in (gold, Labels())
        for chance in (0.02, 0.05, 0.3, 0.5, 0.77, 0.99)[bool(expected.spans) :]
        for found in (
            Prediction(short, chance),
            Prediction(Labels(), 1 - chance, gold),
            Prediction(Labels(), 1 - chance),
        )
    ]
    assert points_over(items) == {
        percent: TermScores.pool(
            compare(sentence, wanted, found.at(percent).labels) for _, wanted, found in items
        )
        for percent in (None, *THRESHOLDS)
    }


def add_demo(project):
    """Its labelled sentences, every other one without its labels."""
    lines = (ROOT / "fixtures" / "demo.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [row for row in map(json.loads, lines) if "spans" in row][:100]
    kept = (("document", "text", "spans", "links"), ("document", "text"))
    project.retrain_after = 0
    project.save()
    add_lines(project, *({key: row[key] for key in kept[n % 2] if key in row} for n, row in enumerate(rows)))


def go_live(project):
    version = version_fit(
        project=project, name="crf", syntax=syntax_of(project, Progress()), progress=Progress()
    )
    version_activate(project=project, task="terms", version=version)


def test_the_setting_changes_the_suggestions_both_ways_outlasts_training_and_resets(client, project, lead):
    def marked(threshold=None):
        if threshold:
            client.post(PAGE + "set/", {"threshold": threshold})
        run_queued_jobs()
        rows = Suggestion.objects.filter(sentence__in=queue_open(project).values("pk"))
        assert {row.stamp for row in rows} == {suggester_of(project).stamp}
        return {row.pk: row.confidence for row in rows if row.labels["spans"]}

    client.force_login(lead)
    add_demo(project)
    go_live(project)
    own, low, high = marked(), marked("5"), marked("80")
    assert set(low) > set(own) > set(high)
    assert high == {pk: pytest.approx(chance) for pk, chance in low.items() if chance >= 0.8}

    withheld = min(set(own) - set(high))
    client.post(f"/p/algebra/sentences/{withheld}/why/start/")
    run_queued_jobs()
    why = client.get(f"/p/algebra/sentences/{withheld}/why/")
    assert list(why.context["exhibits"]) == ["sentence", "term", "definition"]
    assert (why.context["explanation"].chance, why.context["differing"]) == (
        pytest.approx(own[withheld]),
        None,
    )
    assert "what it would suggest at a lower one" in why.text

    go_live(project)
    assert (marked(), ModelVersion.objects.get(is_live=True).number) == (high, 2)
    assert "It holds for crf v2" in client.get(PAGE).text
    assert (marked("own"), threshold_of(project)) == (own, None)


def test_the_page_draws_the_curve_of_a_run_that_it_starts(
    client, project, lead, expert, django_assert_max_num_queries
):
    add_demo(project)
    client.force_login(expert)
    assert "Draw the curve" in client.get(PAGE).text
    client.post(PAGE + "start/")
    assert "Evaluate crf" in client.get(PAGE, headers={"HX-Request": "true"}).text
    run_queued_jobs()
    assert client.get(PAGE, headers={"HX-Request": "true"})["HX-Refresh"] == "true"

    run = Run.objects.get()
    points = points_of(run)
    assert points[None].to_json().items() <= run.scores.items()
    assert points[5].sentence.recall > points[None].sentence.recall > points[95].sentence.recall
    with django_assert_max_num_queries(20):
        page = client.get(PAGE, {"at": "35"})
    assert ">35%</text>" in page.text
    assert "Set the threshold" not in page.text
    assert len(client.get(PAGE, {"download": "thresholds.csv"}).getvalue().splitlines()) == 21
    assert client.get(PAGE, {"at": "36"}).status_code == 404

    SentenceOutcome.objects.update(withheld=None)
    assert "Draw the curve" in client.get(PAGE).text


def test_the_rules_take_no_threshold(project):
    threshold_set(project=project, percent=95)
    add_sentences(project, RING)
    run_queued_jobs()
    assert Suggestion.objects.get().labels["spans"]


@pytest.mark.parametrize("given", ["", "0", "100", "33", "0.5", "half"])
def test_another_threshold_is_refused(client, project, lead, given):
    threshold_set(project=project, percent=40)
    client.force_login(lead)
    assert "is wrong" in client.post(PAGE + "set/", {"threshold": given}, follow=True).text
    assert threshold_of(project) == 40
