import json

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.corpora.models import Sentence
from annotation.exchange import export_records, exports
from annotation.exchange.exports import EXPORT_FORMATS, project_export
from annotation.formats.writing import WRITERS
from annotation.labels.models import Annotation
from annotation.labels.services import sentence_split
from defreview.accounts.selectors import project_named
from defreview.accounts.services import contributor_of, project_create
from tests.support.commands import command, json_lines
from tests.support.documents import add_lines
from tests.support.foreign import read_back, shown

HOSTILE = r"<script>x</script> =1+1 \href{javascript:x}{y}"
RING = {
    "document": "Rings",
    "text": "A ring over 𝔽 is a  set $R + 1$.",
    "spans": [{"start": 2, "end": 6, "label": "term"}, {"start": 17, "end": 31, "label": "definition"}],
    "links": [{"term": 0, "definition": 1}],
}
ROWS = [
    RING,
    {
        "document": "Rings",
        "text": "Take a field. It is a ring with division.",
        "spans": [
            {"start": 7, "end": 12, "label": "term"},
            {"start": 20, "end": 40, "label": "definition"},
            {"start": 22, "end": 26, "label": "term"},
        ],
        "links": [{"term": 0, "definition": 1}],
    },
    {"document": "Rings", "text": "We thank the referees.", "spans": []},
    {"document": "Rings", "text": "Nobody has opened this."},
    {"document": HOSTILE, "text": HOSTILE, "spans": [{"start": 19, "end": 23, "label": "term"}]},
]


def exported(project, format):
    return b"".join(project_export(project, format).parts)


@pytest.mark.parametrize("format", WRITERS)
def test_an_export_imports_into_an_empty_project_and_exports_the_same(project, format, tmp_path):
    add_lines(project, *ROWS)
    command("export", "algebra", "--format", format, "--out", tmp_path)
    [file] = tmp_path.glob("algebra*")
    command("import", "copy", file)
    assert exported(project_named("copy"), format) == file.read_bytes() == exported(project, format)
    rings, hostile = read_back(exported(project_named("copy"), "jsonl"), "jsonl")
    assert len(rings.labellings) == 4
    assert shown(hostile)[0].replace(" ", "") == HOSTILE.replace("=1+1", "[=1+1]").replace(" ", "")


@pytest.mark.parametrize("format", ["label-studio", "doccano", "prodigy", "conllu"])
def test_labels_made_elsewhere_come_home_to_their_sentences(project, format, tmp_path):
    elsewhere = project_create(name="Elsewhere")
    add_lines(elsewhere, *ROWS)
    add_lines(project, *({"document": row["document"], "text": row["text"]} for row in ROWS))
    command("export", "elsewhere", "--format", format, "--out", tmp_path)
    command("import", "algebra", *tmp_path.glob("elsewhere*"))
    assert project.documents.count() == 2
    assert exported(project, format) == exported(elsewhere, format)


def test_a_brat_span_after_a_windows_line_end_covers_its_word_before_and_after_export(project, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"Let x be real.\r\nA ring is a set.")
    (tmp_path / "a.ann").write_bytes(b"T1\tterm 18 22\tring\r\n")
    command("import", "algebra", tmp_path / "a.ann", tmp_path / "a.txt")
    for format in ("jsonl", "brat"):
        [record] = read_back(exported(project, format), format)
        assert shown(record) == ["Let x be real.", "A [ring] is a set."]


def test_neighbouring_terms_stay_two(project, tmp_path):
    (tmp_path / "a.conll").write_text("prime I-T\nideal I-T\nring B-T\n")
    command("import", "algebra", tmp_path / "a.conll")
    assert (
        "prime\tB-term\nideal\tI-term\nring\tB-term\n" in command("export", "algebra", "--format", "conll")[0]
    )


def test_several_annotators_of_one_file_are_exported_one_by_one(project, tmp_path):
    spans = [{"label": "T", "start_offset": 2, "end_offset": end, "user": end} for end in (6, 9)]
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "A ring is a set.", "annotations": spans}))
    command("import", "algebra", tmp_path / "a.jsonl")
    assert "spans" not in json_lines("export", "algebra")[0]
    for end in (6, 9):
        [line] = json_lines("export", "algebra", "--answers-of", f"Doccano user {end}")
        assert (line["origin"], line["spans"][0]["end"]) == ("answer", end)
    with pytest.raises(CommandError, match="Those who have: doccano user 6, doccano user 9"):
        command("export", "algebra", "--answers-of", "nobody")


def test_suggestions_are_exported_apart(project):
    add_lines(project, RING | {"origin": "model", "author": "crf", "confidence": 0.5})
    assert "spans" not in json_lines("export", "algebra")[0]
    [task] = json.loads(command("export", "algebra", "--format", "label-studio", "--suggestions")[0])
    [prediction] = task["predictions"]
    assert (prediction["model_version"], prediction["score"], len(prediction["result"])) == ("crf", 0.5, 3)


def test_the_command_says_what_is_lost_and_wants_a_file_for_a_zip(project):
    add_lines(project, *ROWS)
    errors = command("export", "algebra", "--format", "conll")[1]
    assert "CoNLL BIO: cannot hold links between a term and its definition: 2\n" in errors
    assert command("export", "algebra")[1] == ""
    with pytest.raises(CommandError, match=r"Add --out algebra-brat\.zip"):
        command("export", "algebra", "--format", "brat")
    with pytest.raises(CommandError, match="holds no answers or suggestions"):
        command("export", "algebra", "--format", "gold-csv", "--suggestions")


def test_more_documents_take_no_more_queries(project, django_assert_num_queries):
    add_lines(project, *ROWS)
    with CaptureQueriesContext(connection) as few:
        exported(project, "jsonl")
    add_lines(project, *({"document": f"Text {n}", "text": f"Ring $x_{n}$.", "spans": []} for n in range(8)))
    with django_assert_num_queries(len(few)):
        assert exported(project, "jsonl").count(b"\n") == 14


def test_batches_change_nothing_and_a_split_meanwhile_is_seen(project, monkeypatch):
    add_lines(project, *ROWS)
    whole = exported(project, "jsonl")
    monkeypatch.setattr(export_records, "BATCH_SENTENCES", 1)
    assert exported(project, "jsonl") == whole
    parts = project_export(project, "jsonl").parts
    next(parts)
    sentence_split(sentence=Sentence.objects.get(text=HOSTILE), token=3)
    assert next(parts).count(b"\n") == 2


def test_the_page_counts_the_losses_and_keeps_names_as_text(client, project, lead):
    client.force_login(lead)
    assert "no text to export yet" in client.get("/p/algebra/export/").text
    add_lines(project, *ROWS, {"text": "More.", "spans": [], "author": HOSTILE})
    page = client.get("/p/algebra/export/").text
    assert "6 of 7 sentences labelled" in page
    assert page.count("links between a term and its definition: 2") == 2
    assert "&lt;Labels name=" in page
    page = client.get("/p/algebra/export/", {"answers_of": HOSTILE}).text
    assert "1 of 7 sentences labelled" in page
    assert "/export/brat/?answers_of=%3Cscript%3E" in page
    assert "<script>x" not in page
    response = client.get("/p/algebra/export/conll/", {"answers_of": HOSTILE})
    assert response["Content-Disposition"].endswith('"algebra-scriptxscript-11-hrefjavascriptxy.conll"')
    assert response.getvalue() == b"-DOCSTART-\tO\n\nMore\tO\n.\tO\n\n"


def test_a_large_project_is_read_for_the_page_only_on_request(client, project, lead, monkeypatch):
    add_lines(project, *ROWS)
    client.force_login(lead)
    monkeypatch.setattr(exports, "SENTENCES_SURVEYED", 5)
    assert "5 of 6 sentences labelled" in client.get("/p/algebra/export/?count=1").text
    monkeypatch.delattr(exports, "project_records")
    page = client.get("/p/algebra/export/?suggestions=1").text
    assert 'href="/p/algebra/export/?suggestions=1&count=1"' in page.replace("&amp;", "&")
    assert page.count("links between a term and its definition</li>") == 2


def test_every_format_downloads_for_a_lead_alone(client, project, lead, annotator, outsider):
    add_lines(project, *ROWS)
    client.force_login(lead)
    for format in EXPORT_FORMATS:
        mark = "\ufeff".encode() if format in ("glossary", "notation") else b""
        assert client.get(f"/p/algebra/export/{format}/").getvalue() == mark + exported(project, format)
    assert client.get("/p/algebra/export/docx/").status_code == 404
    for query in ({"answers_of": "nobody"}, {"answers_of": "Imported", "suggestions": "1"}):
        assert client.get("/p/algebra/export/brat/", query).status_code == 302
    for user, status in ((annotator, 403), (outsider, 404)):
        client.force_login(user)
        assert {client.get(f"/p/algebra/export/{path}").status_code for path in ("", "brat/")} == {status}


def test_a_lead_does_not_see_answers_to_a_sentence_that_they_may_be_asked_for(
    client, project, lead, annotator
):
    add_lines(project, {"text": "A ring."})
    labels = {"spans": RING["spans"][:1], "links": []}
    Annotation.objects.create(
        sentence=Sentence.objects.get(), contributor=contributor_of(annotator), labels=labels
    )
    client.force_login(lead)
    assert b"spans" not in client.get("/p/algebra/export/jsonl/?answers_of=annotator").getvalue()
    assert "1 more answer is held back" in client.get("/p/algebra/export/?answers_of=annotator").text
    assert json_lines("export", "algebra", "--answers-of", "annotator")[0]["spans"] == labels["spans"]
