import pytest
from django.core.management import CommandError

from annotation.corpora.models import Document
from annotation.labels.models import Suggestion
from tests.support.commands import command, json_lines
from tests.support.corpus import labelled_rows
from tests.support.documents import add_lines
from tests.support.parsers import spacy_parser


@pytest.fixture
def article(tmp_path):
    spacy_parser()
    path = tmp_path / "Rings.txt"
    path.write_text(
        "A ring is defined as a set with two operations. Here widget ~ any closed set. "
        "In $F = m a$, $m$ is the mass."
    )
    return path


def terms(lines):
    return [
        line["text"][s["start"] : s["end"]] for line in lines for s in line["spans"] if s["label"] == "term"
    ]


def test_without_a_project_the_rules_extract_and_nothing_is_stored(db, article):
    lines = json_lines("extract", article)
    assert {(line["document"], line["origin"]) for line in lines} == {("Rings", "model")}
    assert len({line["id"] for line in lines}) == 3
    assert "ring" in terms(lines) and "widget" not in terms(lines)
    found = {(entry["identifier"], entry["fid"], entry["definiens"]) for entry in lines[2]["identifiers"]}
    assert ("m", 0, "mass") in found
    assert not Document.objects.exists()


def test_the_linker_needs_no_training_and_says_what_it_inferred(db, article):
    article.write_text(r"Let $w_j$ be the weight. So $1 = \sum_j w_j$.")
    found = {
        each["identifier"]: each
        for each in json_lines("extract", article, "--model", "linker")[1]["identifiers"]
    }
    assert (found["j"]["definiens"], found["j"]["inferred_from"]) == (
        "index",
        "its place under a sum or product",
    )
    assert "place" in found["w_{j}"] and "inferred_from" not in found["w_{j}"]


def test_its_output_imports_as_suggestions(project, article):
    article.with_suffix(".jsonl").write_text(command("extract", article)[0], encoding="utf-8")
    command("import", "algebra", article.with_suffix(".jsonl"))
    assert Suggestion.objects.filter(model="rules").count() == 3


def test_a_project_lends_its_live_model_or_the_one_named(project, article):
    add_lines(project, *labelled_rows(15))
    with pytest.raises(CommandError, match="crf must be trained first"):
        command("extract", article, "--project", "algebra", "--model", "crf")
    assert "crf v1 is live" in command("train", "algebra")[0]
    assert "widget" in terms(json_lines("extract", article, "--project", "algebra"))
    assert "widget" not in terms(json_lines("extract", article, "--project", "algebra", "--model", "rules"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "oracle"], "no model “oracle”"),
        (["--model", "pm", "--model", "st"], "one model for identifiers"),
        (["--project", "none"], "no project “none”"),
    ],
)
def test_bad_options_are_messages(db, article, options, message):
    with pytest.raises(CommandError, match=message):
        command("extract", article, *options)
