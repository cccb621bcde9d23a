"""Reproducing the papers' tables."""

import csv
import json
from dataclasses import replace

import pytest
from django.core.management import CommandError
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules

from annotation.corpora.models import Sentence
from annotation.gold.services import version_create
from defreview.jobs import progress
from defreview.jobs.models import Job
from defreview.jobs.runner import job_run
from extraction.identifiers import cross_validate
from extraction.reports import identifier_runs, namespace_runs, reproducing, term_runs
from extraction.reports.merit import try_features
from extraction.reports.models import Run
from extraction.reports.papers import LINKING, SCHUBOTZ
from extraction.reports.published import JIN_3, SCHUBOTZ_1, SCHUBOTZ_2, Row
from extraction.reports.recipes import Recipe
from extraction.reports.selectors import run_to_doubt_by
from extraction.terms.features import feature_classes
from tests.support.commands import command
from tests.support.corpus import definition_row, gold_row, labelled_rows
from tests.support.documents import add_lines
from tests.support.identifier_articles import NOUNS, made_up_articles
from tests.support.in_process import compute_here
from tests.support.jobs import run_queued_jobs
from tests.support.pdflatex import compiled_text

PAGE = "/p/algebra/evaluation/papers/"


@pytest.fixture
def signed_in(client, lead, settings, monkeypatch):
    settings.PARSER = "none"
    client.force_login(lead)
    compute_here(monkeypatch, term_runs, identifier_runs, namespace_runs, reproducing)


def table_4(*options):
    out, _ = command("reproduce", "algebra", "jin-2013", "--table", 4, "--folds", 2, "--json", *options)
    return json.loads(out)["4"][0]


def test_each_row_of_table_3_adds_what_its_name_says():
    classes = [set(feature_classes(row.recipe.without, row.recipe.including)) for row in JIN_3]
    assert {kind for kind in classes[0] if kind.startswith("FC")} == {"FC1"}
    added = [classes[n] ^ classes[int(JIN_3[n].name.split()[1]) - 1] for n in range(1, 12)]
    singly = [{f"FC{number}"} for number in (2, 3, 4, 5, 8, 9, 7)]
    assert added == [*singly, {"FC6", "FC10", "FC11", "FC12"}, set(), set(), set()]


def test_the_published_figures_agree_with_each_other():
    for scores in (row.scores for row in SCHUBOTZ_2 if row.scores):
        assert scores["recall"] == pytest.approx(scores["tp"] / 310, abs=0.0001)
        assert scores["f1"] == pytest.approx(
            2 * scores["tp"] / (scores["tp"] + scores["fp"] + 310), abs=0.006
        )
    ranked = sorted(SCHUBOTZ_1[1:], key=lambda row: row.scores["rank"])
    assert [row.scores["rank"] for row in ranked] == list(range(1, 28))
    assert ranked == sorted(ranked, key=lambda row: -row.scores["merit"])


def test_a_run_is_reused_until_its_labels_or_features_change(client, project, signed_in):
    add_lines(project, *labelled_rows(12))
    command("evaluate", "algebra", "--model", "crf", "--folds", 2)
    first = Run.objects.get().pk
    for options in (["--folds", 3], ["--folds", 2, "--only-folds", 1], ["--folds", 2, "--without", "FC2"]):
        command("evaluate", "algebra", "--model", "crf", *options)
    assert run_to_doubt_by(project).pk == first + 1
    row = table_4()
    assert (row["run"], row["published"]["sentence"]["f1"]) == (first, 0.85)
    changes = [
        lambda: add_lines(project, definition_row("ring", "closed set", "Now", "More")),
        lambda: Sentence.objects.filter(pk=Sentence.objects.earliest("pk").pk).update(excluded=True),
        lambda: Run.objects.update(feature_version="0"),
        lambda: Run.objects.update(parser="Another 1.0"),
    ]
    for change in changes:
        before = Run.objects.count(), table_4()["run"]
        change()
        assert f"run {before[1]}, outdated" in client.get(PAGE, {"folds": 2}).text
        assert table_4()["run"] > before[1]
        assert Run.objects.count() == before[0] + 1


def test_the_job_makes_way_after_each_run_and_ends_while_labels_come_in(
    client, project, signed_in, monkeypatch, tmp_path
):
    monkeypatch.setattr(progress, "SECONDS_PER_TURN", -1)
    add_lines(project, *labelled_rows(12))
    client.post(PAGE + "start/", {"paper": "jin-2013", "folds": 2})
    job = Job.objects.get(kind="reproduce")
    autodiscover_modules("tasks")
    job_run(job.pk)
    job.refresh_from_db()
    assert (job.status, Run.objects.get().model) == ("queued", "crf")
    add_lines(project, definition_row("ring", "closed set", "Now", "More"))
    run_queued_jobs(only="reproduce")
    assert Run.objects.count() == 12
    assert "11 of 12 runs are up to date" in client.get(PAGE, {"folds": 2}).text

    def download(name):
        return client.get(PAGE, {"folds": 2, "download": name}).content.decode("utf-8-sig")

    *_, oracle, printed = csv.DictReader(download("jin-3.csv").splitlines())
    assert (oracle["T F1"], oracle["Macro"], printed["D F1"]) == ("", "", "0.8")
    assert float(oracle["D F1"]) > 0.9
    tables = download("jin-3.tex") + download("jin-4.tex")
    assert "Navigli and Velardi" in compiled_text(tmp_path, tables, r"\usepackage{longtable}")
    assert "do not hold for other text" in download("report.html")


def test_rows_that_cannot_be_made_are_named_and_the_others_open(
    client, project, signed_in, django_assert_max_num_queries
):
    add_lines(project, *(gold_row(noun, {"p": noun, "m": "weight"}) for noun in NOUNS[:3]))
    client.post(PAGE + "start/", {"paper": "schubotz-2017"})
    run_queued_jobs(only="reproduce")
    assert (
        "Some rows could not be made. svm-st-pm needs at least 5" in Job.objects.get(kind="reproduce").message
    )
    with django_assert_max_num_queries(22):
        exhibits = client.get(PAGE).context["exhibits"]
    rows = {
        row[0].text: row for table in exhibits.values() for row in table.shown_rows if row[1].text != "paper"
    }
    assert (rows["PM"][2].text, rows["SVM"][1].text) == ("6", "not run")
    assert not any("published" in name for name in rows)
    for cell in (rows["PM"][0], rows["PM"][-1], rows["6: x is the meaning"][0]):
        assert client.get(cell.address).status_code == 200
    assert "alone" not in client.get("/p/algebra/evaluation/").text
    # Three documents fill only three of the ten folds.
    count = Run.objects.count()
    assert "PM" in command("reproduce", "algebra", "schubotz-2017")[0]
    assert Run.objects.count() == count


def test_runs_against_another_gold_do_not_count_however_new(project, lead, signed_in):
    add_lines(project, *(gold_row(noun, {"p": noun, "m": "mass"}) for noun in NOUNS[:2]))
    version_create(project=project, name="first", author=lead.contributor)
    add_lines(project, gold_row(NOUNS[2], {"p": "weight", "m": "mass"}))
    table = replace(LINKING, rows=[Row("PM", Recipe("pm", tuned=False), {})])
    given = {"paper": replace(SCHUBOTZ, tables=[table]), "folds": 2, "since": timezone.now()}
    for versions in (("first", ""), ("", "first")):
        Run.objects.all().delete()
        for version in versions:
            reproducing.paper_reproduce(
                project=project, gold_version=version, progress=progress.Progress(), **given
            )
        assert sorted(Run.objects.values_list("size", flat=True)) == [2, 3]


def test_merit_finds_the_features_that_tell_and_all_of_them_are_the_papers_svm():
    articles = made_up_articles(12)
    wanted = [range(1, 30), (17, 18), (3,)]
    everything, words, unseen = try_features(articles, wanted, folds=3, seed=0, progress=lambda done: None)
    assert everything.rows == cross_validate("svm", articles, folds=3, tuned=False)
    assert (words.merit > 0.3, unseen.merit, unseen.rows) == (True, 0, [])
    shuffled = made_up_articles(40, shuffled=True)
    taken = try_features(shuffled, [(17, 18)], folds=3, seed=0, progress=lambda done: None)[0].verdicts
    assert taken[True, True] / (taken[True, True] + taken[False, True]) == pytest.approx(1 / 4, abs=0.06)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("jin-2013", "no curated labels"),
        ("schubotz-2017", "no complete formula"),
        ("jin-2013 --table 2", "Choose 3 or 4"),
        ("jin-2013 --gold first", "a gold version holds identifiers"),
        ("jin-2013 --folds 1", "from 2 to 50"),
    ],
)
def test_what_cannot_be_reproduced_is_a_message(project, options, message):
    with pytest.raises(CommandError, match=message):
        command("reproduce", "algebra", *options.split())


@pytest.mark.parametrize(
    "given", [{"paper": "other"}, {"folds": "9" * 30}, {"paper": "schubotz-2017", "gold": "x"}]
)
def test_a_malformed_request_is_a_message(client, project, signed_in, given):
    assert client.get(PAGE, given).status_code == client.post(PAGE + "start/", given).status_code == 302
    assert not Job.objects.exists()
