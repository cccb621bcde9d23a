import pytest
from django.urls import reverse

from annotation.gold.health import findings_of
from annotation.gold.services import gold_import
from annotation.gold.vocabulary import Vocabulary
from annotation.text.meanings import Definiens, GoldFormula, Meaning
from defreview.accounts.services import contributor_of
from tests.support.gold_article import add_candidates, decide, gold_of, wordings
from tests.support.jobs import run_queued_jobs


def found(project):
    return [(finding.kind, finding.identifier) for finding in findings_of(project)]


@pytest.fixture
def settle(client, project, expert):
    client.force_login(expert)
    return lambda **data: client.post(reverse("gold:settle", args=[project.slug]), data)


def mend_all(project, settle):
    for finding in findings_of(project):
        settle(mend=finding.key)
    assert found(project) == []


def test_sound_entries_give_no_finding(project, text, expert):
    add_candidates(text, version=1)
    decide(text, expert, 0, "m", "Masses")
    decide(text, expert, 0, "E", Definiens("energy (never said words)", "Q11379"))
    decide(text, expert, 3, "x", Definiens("abscissa", evidence="inferred"))
    assert found(project) == []


def test_faults_of_wording_are_found_and_mended_in_one_step(project, text, expert, settle):
    decide(text, expert, 0, "m", "rest  mass ", shared=True)
    decide(text, expert, 2, "v", "velocity", "combonent of the velocity")
    decide(text, expert, 3, "x", "abscissa")
    assert found(project) == [("typo", "v"), ("spaces", "m"), ("absent", "x")]

    mend_all(project, settle)
    assert wordings(text, 2) == {
        "p": "open",
        "m": ["rest mass"],
        "v": ["velocity", "component of the velocity"],
    }


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        ("velocty", "velocity"),
        ("vleocity", "velocity"),
        ("veloocity", "velocity"),
        ("celerity", ""),
        ("mess", ""),
    ],
)
def test_a_typo_is_one_slip_in_a_longer_word(typed, right):
    assert Vocabulary(["velocity", "mass"]).correction(typed) == right


def test_identifiers_are_checked_against_the_tex(project, text, expert, settle):
    meanings = tuple(Meaning(name, "meaningless") for name in ("E", r"\mathrm{m}", "k"))
    gold_import(text=text, gold=[GoldFormula("1", "", 0, "", meanings)], contributor=contributor_of(expert))
    assert found(project) == [("stranger", "k"), ("unentered", "c")]
    mend_all(project, settle)
    assert gold_of(text, 0).complete


def test_only_a_trained_and_confident_model_disagrees(project, text, expert):
    decide(text, expert, 0, "E", "momentum")
    decide(text, expert, 2, "v", "body")
    add_candidates(text, version=0)
    assert found(project) == []
    add_candidates(text, version=1)
    assert found(project) == [("model", "E")]


def test_a_job_finds_merged_deleted_and_relabelled_items(client, project, text, expert, settle, wikimedia):
    wikimedia.merged["Q99"] = "Q11423"
    decide(text, expert, 0, "m", Definiens("mass", "Q99"))
    decide(text, expert, 0, "E", Definiens("energy (gone)", "Q98"))
    decide(text, expert, 0, "c", Definiens("light", "Q2111"))
    project.jobs.all().delete()
    assert found(project) == []

    client.post(reverse("gold:refresh", args=[project.slug]))
    assert client.get(reverse("gold:refreshed", args=[project.slug])).status_code == 204
    run_queued_jobs()
    assert client.get(reverse("gold:refreshed", args=[project.slug]))["HX-Refresh"] == "true"
    assert [finding.message for finding in findings_of(project)] == [
        "Q99 was merged into Q11423, “mass”.",
        "Q98 has been deleted from Wikidata.",
        "Q2111 is now called “speed of light”.",
    ]

    mend_all(project, settle)
    assert [
        (each.definientia[0].text, each.definientia[0].wikidata) for each in gold_of(text, 0).meanings
    ] == [
        ("energy", ""),
        ("mass", "Q11423"),
        ("speed of light", "Q2111"),
    ]


def test_a_dismissal_holds_until_the_entry_changes_and_a_stale_remedy_does_nothing(
    project, text, expert, settle
):
    decide(text, expert, 3, "x", "abscissa")
    [finding] = findings_of(project)
    settle(dismiss=finding.key)
    assert found(project) == []
    settle(restore="")
    assert found(project) == [("absent", "x")]
    settle(dismiss=finding.key)

    decide(text, expert, 3, "x", "coordinate")
    settle(mend=finding.key)
    assert found(project) == [("absent", "x")]


def test_trimming_is_not_offered_where_nothing_would_be_left(project, text, expert):
    decide(text, expert, 0, "m", "\u200b")
    assert ("spaces", "m") not in found(project)
