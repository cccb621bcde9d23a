"""An import says when labels are left out or give way to others."""

import json

import pytest

from annotation.labels.models import Annotation, Curation
from tests.support.commands import command
from tests.support.documents import add_lines
from tests.support.packing import zip_of

TEXT = "A ring is a set."


def doccano(*spans):
    return json.dumps({"text": TEXT, "label": spans, "Comments": []})


@pytest.mark.parametrize(
    ("options", "note"),
    [
        ((), "these labels replace other curated ones from an earlier file"),
        (("--as", "Team"), "these labels replace other answers of Team"),
    ],
)
def test_a_second_members_file_says_what_it_replaced(project, tmp_path, options, note):
    files = {"ada.jsonl": doccano([2, 6, "term"]), "bob.jsonl": doccano([12, 15, "term"])}
    (tmp_path / "all.zip").write_bytes(zip_of(files))
    [told] = command("import", "algebra", tmp_path / "all.zip", *options)[1].splitlines()
    assert f"bob.jsonl, “bob”: in 1 sentence, {note}" in told


def test_labels_that_do_not_displace_a_decision_say_so(project, tmp_path):
    add_lines(project, {"text": TEXT, "spans": []})
    Curation.objects.update(method=Curation.Method.DECIDED)
    (tmp_path / "a.jsonl").write_text(doccano([2, 6, "term"]))
    told = command("import", "algebra", tmp_path / "a.jsonl")[1]
    assert told.endswith(
        "in 1 sentence, the labels that people curated here stay, and these are one more answer\n"
    )


def test_a_slip_in_the_map_shows_among_the_ignored_labels(project, tmp_path):
    (tmp_path / "a.jsonl").write_text(doccano([2, 6, "Concept"], [12, 15, "Concept"]))
    told = command("import", "algebra", tmp_path / "a.jsonl", "--map", "Concpet=term", "--map", "*=ignore")[1]
    assert told.endswith("ignored the spans labelled 'Concept' (2), as mapped\n")


def test_candidates_for_a_document_that_is_there_are_reported(project, tmp_path):
    add_lines(project, {"text": "The mass $m$."})
    candidate = {"identifier": "m", "fid": 0, "definiens": "mass", "score": 0.5}
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "The mass $m$.", "identifiers": [candidate]}))
    assert "the file's candidates were skipped" in command("import", "algebra", tmp_path / "a.jsonl")[1]


def test_the_command_can_leave_a_column_out(project, tmp_path):
    (tmp_path / "a.csv").write_text(f"text,term\n{TEXT},ring\n")
    command("import", "algebra", tmp_path / "a.csv", "--column", "term=")
    assert (project.sentences.count(), Annotation.objects.count()) == (1, 0)
