import io
import zipfile
from datetime import date

import openpyxl
import pytest

from annotation.formats import InputError, table_cells, table_rows, tables
from annotation.text import Link
from tests.support.markup import texts
from tests.support.sources import source_of

CLEAN = 'text,document\n"A ring, then, is a set.",Rings\nNA,Rings\nLet $x$ be real.,NA\n'


def read(content, format=tables.CSV, **options):
    return list(format.read(source_of(content, "rows.csv", **options)))


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Old" else "visible"
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def test_semicolons_a_title_row_empty_rows_and_na_give_what_the_clean_file_gives():
    notes = []
    messy = "My sentences, 2024;\n;\nSentence;Document\nA ring, then, is a set.;Rings\n"
    messy += "\n;\nNA;Rings\nLet $x$ be real.;NA\n"

    records = read(messy, notify=notes.append)

    assert records == read(CLEAN)
    assert [(r.document.title, texts(r.document)) for r in records] == [
        ("Rings", ["A ring, then, is a set.", "NA"]),
        ("NA", ["Let $x$ be real."]),
    ]
    assert records[1].document.formulae[0].tex == "x"
    assert [str(note) for note in notes] == [
        "rows.csv, line 1: skipped 'My sentences, 2024', which stands above the table"
    ]


@pytest.mark.parametrize(
    "content",
    [
        "sep=:\ntext:document\nA ring, then, is a set.:Rings\nNA:Rings\nLet $x$ be real.:NA",
        "TEXT \tDocument\r\nA ring, then, is a set.\tRings\r\nNA\tRings\r\nLet $x$ be real.\tNA".encode(
            "utf-16"
        ),
        CLEAN.replace("is a", "is\r\na"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("NA,Rings", "text,document\nNA, Rings"),
        "Sentences\n" + CLEAN,
    ],
)
def test_other_ways_to_save_it(content):
    assert read(content) == read(CLEAN)


@pytest.mark.parametrize(
    "content",
    [
        'Sentence\n"Rings", then, are sets.\nFields, too, are sets.',
        '"Rings", then, are sets.\nFields, too, are sets.',
        '1\t"Rings", then, are sets.\n2\tFields, too, are sets.',
        'Nr,Satz\n1,"""Rings"", then, are sets."\n2,"Fields, too, are sets."',
    ],
)
def test_the_only_prose_is_the_text(content):
    (record,) = read(content)
    assert texts(record.document) == ['"Rings", then, are sets.', "Fields, too, are sets."]
    assert (record.document.title, record.document.collection) == ("rows", True)


def test_an_ambiguity_is_named_and_settled_by_a_choice():
    content = "year,before,after\n2020,A ring is a set.,A ring is a group."
    source = source_of(content, "rows.csv")
    with pytest.raises(InputError, match="line 1: the text could be in any of the columns 'before', 'after'"):
        list(tables.CSV.read(source))
    assert source.findings.columns == ["year", "before", "after"]
    assert source.findings.chosen_columns == {"year": "year"}

    (record,) = read(content, columns={"text": "After", "year": ""})
    assert texts(record.document) == ["A ring is a group."]
    assert record.document.sentences[0].metadata == {"year": "2020", "before": "A ring is a set."}


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("", {}, "the table is empty"),
        ("a,b\n1,2", {}, "line 1: no column is clearly the text"),
        (CLEAN, {"text": "body"}, "there is no column 'body'"),
        (CLEAN, {"colour": "text"}, "cannot be the 'colour'"),
        ("text,venue,journal\nA.,B,C", {}, "the venue could be in any"),
        ("id,text\n1,A ring, then.\n2,A field, too.", {}, "line 2: the row has 3 cells"),
        ('id,text\n1,"Two\nlines."\n2,"Open\n3,Lost.', {}, "line 4: quotation marks do not pair"),
        ("id,text\n1,A.\n2," + "x" * 140_000, {}, "line 3: a cell is longer than the limit"),
        ("id,text\n1,A.\n2," + "x" * 21_000, {}, "line 3: the sentence that begins"),
        ("text" + ",a" * 1_000, {}, "line 1: the table is over the limit"),
    ],
    ids=range(10),
)
def test_refusals(content, columns, message):
    with pytest.raises(InputError, match=message):
        read(content, columns=columns)


def test_rows_are_grouped_with_their_metadata():
    notes = []
    rings, fields = read(
        "doc_id,title,section,date,journal,keywords,text\n"
        "1,Rings,Start,03/01/1921,Annalen,ring; ideal,We have\n"
        "2,Fields,,someday,,,A field.\n"
        "1,,Start,1922,,,where all is well. It ends.\n"
        "1,,End,,,,\n",
        notify=notes.append,
    )

    assert rings.document.metadata == {"year": 1921, "venue": "Annalen", "categories": ["ring", "ideal"]}
    assert (rings.document.title, rings.document.sections) == ("Rings", ("Start",))
    assert texts(rings.document) == ["We have", "where all is well.", "It ends."]
    assert (fields.document.metadata, fields.document.collection) == ({}, False)
    assert sorted(note.line for note in notes) == [3, 4, 5]


def test_an_accent_matches_however_it_is_stored():
    (record,) = read("title,text,term\nGödel,One.,\nGo\u0308del,A Go\u0308del number.,Gödel number")
    assert record.labellings[1].labels.spans[0].text_in(texts(record.document)[1]) == "Go\u0308del number"


def test_a_long_collection_is_cut(monkeypatch):
    monkeypatch.setattr(table_rows, "ROWS_PER_COLLECTION", 2)
    documents = [record.document for record in read("text\nOne.\nTwo.\nThree.")]
    assert [(d.title, texts(d)) for d in documents] == [
        ("rows, part 1", ["One.", "Two."]),
        ("rows, part 2", ["Three."]),
    ]


def test_terms_and_definitions_become_spans_where_they_stand():
    notes = []
    (record,) = read(
        "text;term;definition\n"
        "Hello. A string, or ring, is a  set, and $m$ a mass.;Ring;a set\n"
        "Hello. A string, or ring, is a  set, and $m$ a mass.;$m$;a mass\n"
        "Let $x$ be a field.;x;a field\n"
        "Nothing here.;;\n",
        notify=notes.append,
    )
    found = {
        index: [(span.text_in(texts(record.document)[index]), span.label) for span in labelling.labels.spans]
        for index, labelling in record.labellings.items()
    }

    assert found == {
        1: [("ring", "term"), ("a set", "definition"), ("$m$", "term"), ("a mass", "definition")],
        2: [("a field", "definition")],
    }
    assert record.labellings[1].labels.links == (Link(0, 1), Link(2, 3))
    assert record.labellings[1].labels.spans[0].start == 13
    assert [str(note) for note in notes] == [
        "rows.csv, line 4: the term 'x' is not in the row's text, so it is not labelled"
    ]


def test_a_workbook_gives_what_the_clean_file_gives():
    rows = [["A title"], [], [None, "Sentence", "Document"]]
    rows += [
        [None, "A ring, then, is a set.", "Rings"],
        [None, "NA", "Rings"],
        [None, "Let $x$ be real.", "NA"],
    ]
    assert read(workbook(Rows=rows), tables.EXCEL) == read(CLEAN)


def test_sheets_dates_and_numbers():
    notes = []
    content = workbook(
        Notes=[["This sheet says how to label."]],
        First=[
            ["text", "date", "checked", "score"],
            ["A ring.", date(2020, 1, 2), date(2021, 3, 4), 0.1 + 0.2],
        ],
        Old=[["text"], ["Hidden."]],
        Second=[["text"], [12.0], ["Two_x000D_\nlines."]],
    )

    first, second = (record.document for record in read(content, tables.EXCEL, notify=notes.append))

    assert (first.title, second.title) == ("rows, First", "rows, Second")
    assert first.sentences[0].metadata == {"year": 2020, "checked": "2021-03-04", "score": "0.3"}
    assert texts(second) == ["12", "Two lines."]
    assert [note.message for note in notes] == [
        "skipped the hidden sheet 'Old'",
        "in the sheet 'Notes', no column is the text, so the sheet is skipped",
    ]


def test_workbooks_that_are_refused(monkeypatch):
    with pytest.raises(InputError, match=r"not a \.xlsx file"):
        read(b"PK\x05\x06" + bytes(18), tables.EXCEL)
    content = io.BytesIO(workbook(A=[["text"], ["One."]]))
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr("xl/more.xml", "<!DOCTYPE a [<!ENTITY b 'c'>]><a/>")
    with pytest.raises(InputError, match="entities are not expanded"):
        read(content.getvalue(), tables.EXCEL)
    monkeypatch.setattr(table_cells, "MAX_CHARACTERS", 50)
    with pytest.raises(InputError, match="over the limit"):
        read(workbook(A=[["text"], ["One."]], B=[["text"], ["Two."]]), tables.EXCEL)
