import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from annotation.corpora.models import Document
from annotation.gold.services import version_create
from extraction.reports.models import Run
from tests.support.commands import command
from tests.support.corpus import definition_row, gold_row, labelled_rows
from tests.support.documents import add_lines
from tests.support.jobs import run_queued_jobs
from tests.support.parsers import spacy_parser

KINDS = ("tp", "fp", "ignored", "fn")


@pytest.fixture(autouse=True)
def signed_in(client, lead, settings):
    settings.PARSER = "none"
    client.force_login(lead)


@pytest.fixture
def gold(project, lead):
    """Two formulae, and their ids in a run."""
    add_lines(
        project,
        gold_row("Motion", {"p": "momentum", "m": "mass"}),
        gold_row("Heat", {"q": "heat", "t": "time"}),
    )
    version_create(project=project, name="first", author=lead.contributor)
    exported = json.loads(command("export", "algebra", "--format", "gold-json")[0])
    return [entry["formula"]["qID"] for entry in exported]


def upload(client, *lines):
    file = SimpleUploadedFile("theirs.csv", "\n".join(lines).encode())
    return client.post("/p/algebra/evaluation/upload/", {"file": file}, follow=True)


def counts(run):
    return [run.scores[kind] for kind in KINDS]


def test_token_scores_are_counted_and_each_count_opens_its_sentences(client, project):
    found = definition_row("ring", "closed set", "A") | {
        "text": "A ring is defined as a closed set of points."
    }
    found["spans"][1] |= {"start": 21, "end": 43}
    wrong = {"document": "Notes", "text": "A marker is defined as a tag like <b> here.", "spans": []}
    add_lines(project, found, definition_row("field", "linear map"), wrong)
    client.post("/p/algebra/evaluation/start/", {"model": "rules", "folds": 2})
    run_queued_jobs(only="evaluate")
    run = Run.objects.get()
    assert [run.scores["counts"][f"sentence-{kind}"] for kind in ("tp", "fp", "fn")] == [1, 1, 1]
    assert (run.scores["counts"]["definition-tp"], run.scores["definition"]["recall"]) == (5, 5 / 8)
    for name, count in run.scores["counts"].items():
        page = client.get(f"/p/algebra/evaluation/{run.pk}/?show={name}")
        assert sum(item.count for item in page.context["items"]) == count
        assert "<b>" not in page.text
    assert client.get(f"/p/algebra/evaluation/{run.pk}/?show=other").status_code == 404


def test_the_command_prints_the_documented_json_and_the_page_shows_the_run(client, project):
    add_lines(project, *labelled_rows(20))
    Document.objects.update(metadata={"corpus": "w00"})
    scores = json.loads(command("evaluate", "algebra", "--model", "crf", "--folds", "3", "--json")[0])
    assert all(
        set(scores[level]) == {"precision", "recall", "f1"} for level in ("term", "definition", "sentence")
    )
    assert min(scores["macro_f1"], scores["micro_f1"]) > 0.9
    page = client.get("/p/algebra/evaluation/").text
    assert "3 folds" in page and "Jin et al. 2013, two stages" in page


def test_an_uploaded_run_is_scored_and_each_count_opens_its_rows(client, gold):
    motion, heat = gold
    rows = [
        f"{motion},Motion,m,mass",
        f"{motion},Motion,m,[[Mass]]",
        f"{heat},Heat,t,times",
        f"{heat},Heat,z,=1+1",
    ]
    run = upload(client, *rows).context["run"]
    assert (counts(run), run.scores["lenient"]["tp"], run.gold_version) == ([1, 2, 1, 3], 2, "first")
    for prefix, scores in (("", run.scores), ("lenient-", run.scores["lenient"])):
        for kind in KINDS:
            page = client.get(f"/p/algebra/evaluation/{run.pk}/?show={prefix}{kind}")
            assert len(page.context["page"]) == scores[kind]


def test_a_bad_upload_names_its_line_and_stores_nothing(client, gold):
    assert "theirs.csv, line 2" in upload(client, f"{gold[0]},Motion,m,mass", "77,Motion,m,mass").text
    assert not Run.objects.exists()


def test_a_synonym_raises_the_score_on_the_new_version_only(client, gold):
    run = upload(client, f"{gold[0]},Motion,p,impulse").context["run"]
    wrong = run.identifier_outcomes.get(kind="fp", lenient=False)
    assert "accepted since" in client.post(f"/p/algebra/evaluation/synonym/{wrong.pk}/", follow=True).text

    def again(version):
        return client.post(f"/p/algebra/evaluation/{run.pk}/rescore/", {"gold": version}, follow=True)

    corrected, original = again(""), again("first")
    assert counts(corrected.context["run"]) == [1, 0, 0, 3]
    assert f"corrected against run {run.pk} (theirs.csv)" in corrected.text
    assert counts(original.context["run"]) == counts(run) == [0, 1, 0, 4]
    assert "corrected against" not in original.text


def test_a_model_is_evaluated_with_the_parser_and_the_gold_named(gold):
    spacy_parser()
    out, err = command(
        "evaluate", "algebra", "--model", "pm", "--parser", "spacy", "--gold", "first", "--json"
    )
    assert [json.loads(out)[kind] for kind in KINDS] == [4, 0, 0, 0]
    assert "parser spaCy" in err and "gold “first”" in err


def test_the_linker_is_evaluated_with_the_share_that_an_expert_sees_first(gold):
    scores = json.loads(command("evaluate", "algebra", "--model", "linker", "--paper-settings", "--json")[0])
    assert (scores["tp"], scores["first_five"]) == (4, 1)
    assert Run.objects.latest("pk").model == "linker, untrained"


def test_with_the_papers_settings_every_answer_that_passes_is_given(gold):
    tuned, paper = (
        json.loads(command("evaluate", "algebra", "--model", "st", "--json", *option)[0])
        for option in ([], ["--paper-settings"])
    )
    assert tuned["tp"] + tuned["fp"] == 4 < paper["tp"] + paper["fp"]
    assert Run.objects.latest("pk").model == "st, paper's settings"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "crf"], "no curated labels"),
        (["--model", "pm"], "no complete formula"),
        (["--model", "pm", "--gold", "second"], "no gold version “second”"),
        (["--model", "crf", "--folds", "1"], "from 2 to 50"),
    ],
)
def test_what_cannot_be_evaluated_is_a_message(project, options, message):
    with pytest.raises(CommandError, match=message):
        command("evaluate", "algebra", *options)
