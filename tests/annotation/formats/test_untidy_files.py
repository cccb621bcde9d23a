"""Files that are not quite what their format's documentation shows."""

import json

import pytest

from annotation.formats import archives, read_records, uploads
from annotation.formats.problems import InputError, ignore
from annotation.formats.uploads import Choices, Folder, walk
from tests.support.foreign import shown
from tests.support.packing import paper, zip_of

SPAN = {"start": 2, "end": 6, "label": "T"}
LINES = [{"text": "A ring.", "spans": [SPAN]}, {"text": "A set."}]
PAPERS = [{"title": name, "sections": [{"sentences": [f"A {name}."] * 9_000}]} for name in ("ring", "set")]
TABLE = "id\tsentence\tlabel\n1\tA ring is a set.\tD\n2\tWe thank the referees.\tO\n3\tSo it is.\tO\n"


def read(content, name):
    notes = []
    data = content.encode() if isinstance(content, str) else content
    records = list(read_records(data, name, notify=notes.append))
    return [line for record in records for line in shown(record)], [note.message for note in notes]


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_reads_as_its_lines_do(indent):
    assert read(json.dumps(LINES, indent=indent).encode("utf-16"), "a.json") == (
        ["A [ring].", "? A set."],
        [],
    )
    assert read(json.dumps(LINES[0], indent=indent), "a.json") == (["A [ring]."], [])


def test_an_array_of_long_papers_is_not_taken_for_label_studios():
    first = next(read_records(json.dumps(PAPERS).encode(), "a.json"))
    assert (first.document.title, len(first.document.sentences)) == ("ring", 9_000)


def test_indented_json_is_no_dump(monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 500)
    with pytest.raises(InputError, match="larger than the limit"):
        read(zip_of({"a.json": json.dumps(LINES[1], indent=1) * 100}), "a.zip")


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (TABLE, "a.tsv"),
        (f"My table\t\t\r\n{TABLE}".encode("utf-16"), "a.TXT"),
        (TABLE.replace("\t", ";"), "a"),
    ],
)
def test_a_table_is_neither_prose_nor_conll(content, name):
    assert read(content, name)[0] == ["? A ring is a set.", "? We thank the referees.", "? So it is."]


@pytest.mark.parametrize(
    ("content", "sentences"),
    [
        ("Text, in short,\nis words, mostly.", ["? Text, in short, is words, mostly."]),
        ("\\usepackage{url,abstract,bm}\n\\usepackage{a,b}\n" + paper("A ring."), ["? A ring."]),
    ],
)
def test_commas_make_no_table(content, sentences):
    assert read(content, "a")[0] == sentences


@pytest.mark.parametrize(
    ("content", "name", "note"),
    [
        (
            "A\tO\tO\nring\tB-T\tO\nset\tO\tB-D\n",
            "a.tsv",
            "skipped the tags in column 2, and read those in column 3",
        ),
        (
            'text,label\nA ring.,"[{""start"":2,""end"":6}]"\n',
            "a.csv",
            "spans in a cell are not read as labels",
        ),
        (json.dumps({"text": "A ring.", "tokens": [{}], "ents": [SPAN]}), "a.json", "the spans under 'ents'"),
    ],
)
def test_labels_that_are_not_read_get_a_note(content, name, note):
    assert any(message.startswith(note) for message in read(content, name)[1])


def test_entities_may_have_spacys_keys():
    assert read(json.dumps({"text": "A ring.", "entities": [SPAN]}), "a.jsonl") == (["A [ring]."], [])


def test_a_brat_folder_zipped_on_a_mac():
    litter = ["annotation.conf", ".stats_cache", ".DS_Store", "Icon\r"]
    files = {"A.ANN": "T1\tterm 2 6\tring\n", "A.TXT": "A ring.", **dict.fromkeys(litter, "")}
    packed = zip_of({f"D/{name}": content for name, content in files.items()} | {"__MACOSX/D/._A.TXT": b"\0"})
    assert read(packed, "D.zip")[0] == ["A [ring]."]


def test_a_failure_while_a_format_is_told_stops_only_that_file(monkeypatch):
    detect = uploads.detect
    monkeypatch.setattr(uploads, "detect", lambda entry, *rest: detect(entry, *rest) if entry.size else [][0])
    folder = Folder.of(zip_of({"a.txt": "", "b.txt": "A ring."}), "both.zip")
    bad, good = walk([folder], lambda _: Choices(), ignore)
    assert str(bad.error).startswith("both.zip/a.txt: cannot be read (IndexError")
    assert good.format.name == "text"
