"""Evaluating with feature classes switched, on some folds, or with the oracle."""

import json

import pytest
from django.core.management import CommandError

from extraction.reports.models import Run
from tests.support.commands import command
from tests.support.corpus import labelled_rows
from tests.support.documents import add_lines


@pytest.fixture(autouse=True)
def no_parser(settings):
    settings.PARSER = "none"


def test_the_output_and_the_run_say_what_was_varied(project):
    add_lines(project, *labelled_rows(20))
    options = ("--folds", 4, "--only-folds", 1, "--without", "fc1,FC3", "Rules", "--with", "FC5")
    out, err = command("evaluate", "algebra", "--model", "crf-oracle", *options)
    assert "crf-oracle without FC1, FC3, rules with FC5, the first 1 of 4 folds" in err
    assert "Scored on the first 1 of 4 folds alone: 10 sentences." in out
    run = Run.objects.get()
    assert (run.without, run.including, run.only_folds) == (["FC1", "FC3", "rules"], ["FC5"], 1)
    assert (run.size, run.sentence_outcomes.count(), run.scores["folds_scored"]) == (10, 10, 1)
    assert f"Brier score {run.scores['brier']:.3f}, expected calibration error" in out


def test_calibration_is_of_the_chance_that_a_sentence_defines(project):
    """The rules find none of these definitions, and are 0.9 sure of every sentence."""
    add_lines(project, *labelled_rows(5))
    scores = json.loads(command("evaluate", "algebra", "--model", "rules", "--only-folds", 10, "--json")[0])
    assert (scores["brier"], scores["calibration_error"]) == pytest.approx((0.41, 0.4))
    assert (scores["folds"], scores["folds_scored"], Run.objects.get().only_folds) == (10, 10, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("crf --without FC13", "no feature class 'FC13'. Choose from FC1, FC2"),
        ("crf --without FC5 --with FC5", "both on and off"),
        ("rules --without FC1", "no feature classes"),
        ("svm --with FC5", "no feature classes"),
        ("crf --only-folds 0", "from 1 to 10"),
        ("crf --only-folds 11", "from 1 to 10"),
        ("svm --only-folds 1", "Only term models"),
    ],
)
def test_a_variation_that_means_nothing_is_refused(project, options, message):
    with pytest.raises(CommandError, match=message):
        command("evaluate", "algebra", "--model", *options.split())


def test_the_oracle_neither_trains_nor_extracts(client, project, lead, tmp_path):
    add_lines(project, *labelled_rows(10))
    (tmp_path / "rings.txt").write_text("A ring is a set with two operations.")
    for arguments in (("train", "algebra"), ("extract", tmp_path / "rings.txt")):
        with pytest.raises(CommandError, match="crf-oracle"):
            command(*arguments, "--model", "crf-oracle")
    client.force_login(lead)
    assert "crf-oracle" not in client.get("/p/algebra/models/").text
    jobs = project.jobs.count()
    client.post("/p/algebra/models/terms/train/", {"model": "crf-oracle"})
    assert project.jobs.count() == jobs
