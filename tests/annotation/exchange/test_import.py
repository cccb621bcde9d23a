import json
from dataclasses import replace

import pytest
from django.conf import settings
from django.core.management import CommandError

from annotation.corpora.models import Document, Sentence, SourceFile
from annotation.corpora.selectors import read_steadily
from annotation.exchange import readings
from annotation.exchange.export_records import record_of
from annotation.exchange.services import file_read, reading_store
from annotation.formats.registry import READERS
from annotation.gold.selectors import gold_counts
from annotation.labels.models import Annotation, Suggestion
from annotation.labels.selectors import label_counts
from annotation.labels.services import Save, answer_save, sentence_split
from annotation.text.labels import Labels, Span
from defreview.accounts.models import Project
from defreview.jobs.progress import Progress, Stopped
from tests.support.commands import command, json_lines
from tests.support.corpus import gold_row
from tests.support.documents import add_lines, add_text
from tests.support.packing import paper, zip_of

RING = {
    "document": "Rings",
    "text": "A ring is a set.",
    "spans": [{"start": 2, "end": 6, "label": "term"}, {"start": 10, "end": 15, "label": "definition"}],
    "links": [{"term": 0, "definition": 1}],
}


@pytest.fixture
def write(tmp_path):
    def make(name, *lines):
        texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
        (tmp_path / name).write_text("\n".join(texts) + "\n", encoding="utf-8")
        return tmp_path / name

    return make


def label_tokens(sentence, user, first, last):
    span = Span(sentence.tokens[first][0], sentence.tokens[last][1], "term")
    answer_save(sentence=sentence, contributor=user.contributor, save=Save(Labels((span,))))


def test_offsets_are_exported_in_code_points(project, annotator):
    """Case 1."""
    label_tokens(add_text(project, "Let 𝔽 be a field.").sentences.get(), annotator, 4, 4)
    assert json_lines("export", "algebra")[0]["spans"] == [{"start": 11, "end": 16, "label": "term"}]


def test_a_span_is_a_slice_of_the_exported_text(project, annotator):
    """Case 4."""
    [document] = add_lines(project, {"text": "An abelian  group commutes."})
    label_tokens(document.sentences.get(), annotator, 1, 2)
    [line] = json_lines("export", "algebra")
    assert line["text"][line["spans"][0]["start"] : line["spans"][0]["end"]] == "abelian  group"


def test_export_tells_no_definition_from_not_seen(project):
    add_lines(
        project,
        RING,
        {"document": "Rings", "text": "Thanks.", "spans": []},
        {"document": "Rings", "text": "Bye."},
    )
    assert [line.get("spans") for line in json_lines("export", "algebra")] == [RING["spans"], [], None]


def test_an_export_comes_back_the_same_through_an_empty_project(db, tmp_path):
    """Case 9, with labels, formulae and gold."""
    command("import", "first", settings.DEMO_FILE)
    command("export", "first", "--out", tmp_path / "first.jsonl")
    command("import", "second", tmp_path / "first.jsonl")
    assert command("export", "second")[0] == (tmp_path / "first.jsonl").read_text(encoding="utf-8")
    assert '"definiens"' in command("export", "second")[0]
    assert command("import", "first", tmp_path / "first.jsonl")[0].count("Nothing new.") == 1


def test_the_same_content_is_added_once_whatever_its_name_or_format(db, write):
    command("import", "New project", write("a.jsonl", RING))
    for path in (write("a.jsonl", RING), write("b.txt", "A ring", "is a set.")):
        assert "Nothing new. 1 document was there already." in command("import", "new-project", path)[0]
    command("import", "new-project", write("b.txt", "A field is a ring."))
    assert (Project.objects.count(), Document.objects.count(), Annotation.objects.count()) == (1, 2, 1)


def test_importing_again_undoes_neither_an_edit_nor_a_split(project, lead, write):
    path = write("a.jsonl", RING, {"document": "Rings", "text": "It has addition; it has a zero."})
    command("import", "algebra", path)
    first, second = Sentence.objects.order_by("start")
    shown = Annotation.objects.get().client_id
    answer_save(sentence=first, contributor=lead.contributor, save=Save(Labels(), base=shown, decides=True))
    sentence_split(sentence=second, token=4)
    before = command("export", "algebra")[0]
    assert "Nothing new" in command("import", "algebra", path)[0]
    assert command("export", "algebra")[0] == before


def test_labels_join_the_text_that_is_there_and_split_its_tokens(project, write):
    add_text(project, "A σ-algebra is a family.")
    row = {"text": "A σ-algebra is a family.", "spans": [{"start": 4, "end": 11, "label": "NAME"}]}
    command("import", "algebra", write("a.jsonl", row), "--map", "NAME=term")
    [line] = json_lines("export", "algebra")
    assert [4, 11] in line["tokens"]
    assert line["spans"] == [{"start": 4, "end": 11, "label": "term"}]


def test_answers_and_suggestions_are_not_curated(project, write):
    command("import", "algebra", write("a.jsonl", RING), "--as", "Second reader")
    add_lines(project, RING | {"text": "A ball is a set.", "origin": "model"})
    assert label_counts(project).curated == 0
    assert Annotation.objects.get().contributor.name == "Second reader"
    assert Suggestion.objects.get().labels["spans"] == RING["spans"]


def test_a_bad_file_stores_nothing_and_does_not_sink_the_others(db, write):
    """Case 22."""
    outside = {"document": "Other", "text": "Short.", "spans": [{"start": 2, "end": 60, "label": "term"}]}
    bad = write("bad.jsonl", RING, outside)
    with pytest.raises(CommandError, match=r"bad\.jsonl, line 2: "):
        command("import", "new", bad)
    assert not Project.objects.exists()
    with pytest.raises(CommandError, match=r"(?s)missing\.txt: cannot be read.*1 of 3 files were imported"):
        command("import", "new", bad, write("good.txt", "A field is a ring."), bad.with_name("missing.txt"))
    assert [document.title for document in Document.objects.all()] == ["good"]


def test_a_cancelled_import_leaves_no_half_document(project):
    class StopsAtTheEnd(Progress):
        def confirm(self):
            assert Sentence.objects.exists()
            raise Stopped

    reading = file_read(json.dumps(RING).encode(), "a.jsonl", progress=Progress())
    with pytest.raises(Stopped):
        reading_store(project=project, reading=reading, source=None, progress=StopsAtTheEnd())
    assert not (Document.objects.exists() or Sentence.objects.exists())


def test_what_a_killed_import_left_is_replaced(project):
    [leftover] = add_lines(project, RING | {"id": "kept"})
    Document.objects.update(state=Document.State.IMPORTING)
    [document] = add_lines(project, RING | {"id": "kept"})
    assert document.pk != leftover.pk
    assert Sentence.objects.get().public_id == "kept"


def test_a_link_to_another_sentence_follows_it_when_its_id_is_taken(project):
    add_lines(project, {"id": "b", "text": "Something else."})
    term = {
        "id": "a",
        "document": "D",
        "text": "Rings matter.",
        "spans": [{"start": 0, "end": 5, "label": "term"}],
    }
    far_link = {"far_links": [{"span": 0, "sentence": "b", "start": 9, "end": 13}]}
    add_lines(project, term | far_link, {"id": "b", "document": "D", "text": "They are sets."})
    _, first, second = json_lines("export", "algebra")
    assert first["far_links"][0]["sentence"] == second["id"] != "b"


def test_every_encoding_gives_the_same_text_and_a_nul_is_reported(db, tmp_path):
    """Case 3."""
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        (tmp_path / f"{encoding}.txt").write_bytes("A Gödel number.".encode(encoding))
    (tmp_path / "z.jsonl").write_bytes(b'{"text": "One."}\n{"text": "Tw\0o."}\n')
    out, notes = command("import", "new", tmp_path)
    assert out.count("1 document was there already") == 2
    assert "z.jsonl, line 2: removed a NUL" in notes
    assert [line["text"] for line in json_lines("export", "new")] == ["A Gödel number.", "One.", "Two."]


def test_the_command_takes_an_encoding_and_columns(db, tmp_path):
    (tmp_path / "a.csv").write_bytes("text;фраза\nNot this one.;Кольцо есть множество.\n".encode("cp1251"))
    command("import", "new", tmp_path / "a.csv", "--encoding", "cp1251", "--column", "text=фраза")
    assert Sentence.objects.get().text == "Кольцо есть множество."
    for option in ("--encoding=klingon", "--column=colour=red"):
        with pytest.raises(CommandError, match=r"no encoding|not PART=NAME"):
            command("import", "new", tmp_path / "a.csv", option)


def test_a_bad_member_or_a_crashing_reader_does_not_sink_an_archive(project, tmp_path, monkeypatch):
    monkeypatch.setitem(READERS, "jsonl", replace(READERS["jsonl"], read=lambda source: iter([1 / 0])))
    (tmp_path / "a.zip").write_bytes(zip_of({"1.txt": b"\0" * 99, "2.jsonl": "A", "3.txt": "A ring."}))
    with pytest.raises(CommandError, match=r"(?s)a.zip/1.txt: this is a binary.*ZeroDivision.*1 of 3 files"):
        command("import", "algebra", tmp_path / "a.zip")
    assert Document.objects.get().source.name == "a.zip"
    assert project.batches.get().reports.exclude(error="").count() == 2


def test_a_paper_on_disk_reads_nothing_outside_its_folder(db, tmp_path):
    (tmp_path / "secret.tex").write_text("A secret.")
    (folder := tmp_path / "paper").mkdir()
    (folder / "part.tex").write_text("A ring is a set.")
    (folder / "link.tex").symlink_to(tmp_path / "secret.tex")
    inputs = ("part", "link", "../secret", tmp_path / "secret")
    (folder / "main.tex").write_text(paper("\n\n".join(f"\\input{{{path}}}" for path in inputs)))
    assert "link.tex: skipped" in command("import", "whole", folder)[1]
    command("import", "alone", folder / "main.tex")
    assert [sentence.text for sentence in Sentence.objects.all()] == ["A ring is a set."] * 2


def test_a_dump_is_checked_first_and_then_stored_without_being_kept(project, write, monkeypatch):
    monkeypatch.setattr(readings, "SENTENCES_KEPT", 2)
    rows = [{"document": f"D{n}", "text": f"Sentence {n}."} for n in range(30)]
    with pytest.raises(CommandError, match="line 31"):
        command("import", "algebra", write("a.jsonl", *rows, RING | {"text": "Short."}))
    assert not (Document.objects.exists() or SourceFile.objects.exists())
    assert "Added 30 documents" in command("import", "algebra", write("a.jsonl", *rows))[0]
    assert [document.title for document in Document.objects.order_by("pk")] == [f"D{n}" for n in range(30)]


@pytest.mark.parametrize("other_author", ["", "Somebody else"])
@pytest.mark.parametrize("options", [(), ("--as", "Second reader")])
def test_the_labels_imported_last_count(project, write, other_author, options):
    first, second = (
        write("a.jsonl", RING),
        write("b.jsonl", {**RING, "spans": [], "links": [], "author": other_author}),
    )
    for path in (first, second, first):
        assert "1 labelled sentence" in command("import", "algebra", path, *options)[0]
    assert "Nothing new" in command("import", "algebra", first, *options)[0]
    assert Annotation.objects.filter(status="current").latest("pk").labels["spans"] == RING["spans"]
    assert json_lines("export", "algebra")[0].get("spans") == (None if options else RING["spans"])


def test_a_projects_own_export_adds_nothing_to_it_after_edits(project, annotator, tmp_path):
    first, second = add_text(project, "A ring is a set. It has addition; it has a zero.").sentences.order_by(
        "start"
    )
    label_tokens(first, annotator, 1, 1)
    sentence_split(sentence=second, token=3)
    command("export", "algebra", "--out", tmp_path / "own.jsonl")
    assert "Nothing new" in command("import", "algebra", tmp_path / "own.jsonl")[0]


def test_accents_composed_or_not_are_the_same_content(project, write):
    command("import", "algebra", write("a.txt", "A Gödel number is a code."))
    assert "Nothing new" in command("import", "algebra", write("b.txt", "A Go\u0308del number is a code."))[0]


def test_stray_spaces_make_no_second_project_or_document(db, write):
    rows = write("a.jsonl", RING, {"document": " Rings ", "text": "It has a zero."})
    command("import", "My  corpus", rows, write("b.txt", "A field."))
    assert [d.title for d in Project.objects.get().documents.order_by("pk")] == ["Rings", "b"]


def test_two_formulae_never_share_an_id(project, write):
    formulae = [{"fid": 0, "token": 0, "external_id": "eq1"}]
    rows = [
        {"document": tex, "text": tex, "tokens": [[0, 3]], "formulae": formulae} for tex in ("$x$", "$y$")
    ]
    assert "another formula has the id “eq1”" in command("import", "algebra", write("a.jsonl", *rows))[1]
    assert [line["formulae"][0].get("external_id") for line in json_lines("export", "algebra")] == [
        "eq1",
        None,
    ]


def test_an_authors_invisible_character_stops_nothing(project):
    add_lines(project, RING | {"author": "A\u200bB"})
    assert Annotation.objects.get().contributor.name == "A\ufffdB"


def test_somebodys_answers_never_enter_the_gold(project, write):
    path = write("a.jsonl", gold_row("Motion", {"p": "momentum", "m": "mass"}))
    assert "identifiers were skipped" in command("import", "algebra", path, "--as", "Second reader")[1]
    assert gold_counts(project).decided == 0


def test_a_document_that_is_split_while_it_is_read_is_read_again(project):
    [document] = add_lines(project, RING)

    def read_while_it_is_split(text):
        if not document.sentences.exclude(retired_at=None).exists():
            sentence_split(sentence=document.sentences.get(), token=2)
            return None
        return record_of(text)

    assert len(read_steadily(document, read_while_it_is_split).labellings) == 2


def test_a_document_that_a_file_brings_for_each_annotator_was_not_there_already(project, write):
    rows = [RING | {"document_start": {}, "origin": "answer", "author": name} for name in ("One", "Two")]
    assert command("import", "algebra", write("a.jsonl", *rows))[0].endswith("2 labelled sentences.\n")
