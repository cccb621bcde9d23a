import csv
from dataclasses import replace

import pytest

from annotation.formats.problems import InputError
from annotation.formats.run_csv import read_run, write_run
from annotation.text.meanings import RunRow

ROWS = [RunRow("1", "Gödel", "h_{r,s}", "NA"), RunRow("2", "Ring", "R", "ring")]


def read(data):
    return [replace(row, line=0) for row in read_run(data, "run.csv")]


@pytest.mark.parametrize(
    "data",
    [
        '1,Gödel,"h_{r,s}",NA\n2,Ring,R,ring'.encode(),
        '1, Gödel, "h_{r,s}", NA,,\r\n\r\n,,,\r\n2,Ring ,R,ring\r\n'.encode("cp1252"),
        "1\tGödel\th_{r,s}\tNA\r2\tRing\tR\tring\r".encode("utf-16"),
        "Run 3, May;;;\n\nQID;Title;Identifier;Definiens\n1;Gödel;h_{r,s};NA\n2;Ring;R;ring".encode(
            "utf-8-sig"
        ),
        "sep=;\n1.0;Gödel;h_{r,s};NA\n2;Ring;R;ring".encode(),
        "score|definiens|identifier|title|q_id\n.9|NA|h_{r,s}|Gödel|1\n|ring|R|Ring|2".encode(),
    ],
)
def test_a_run_reads_the_same_however_it_was_saved(data):
    assert read(data) == ROWS


def test_rows_know_their_first_line():
    assert [row.line for row in read_run(b'\n1,A,x,"two\nlines"\n1,A,y,one', "run.csv")] == [2, 4]


def test_an_empty_file_is_a_run_without_answers():
    assert read(b"") == read(b"qId,title,identifier,definiens\n") == []


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"1,A,x,y\n1,A,h_{r,s},y", "line 2: 5 cells, not 4"),
        (b"1,A,x,y\n1,A,x", "line 2: a row needs"),
        (b"1,A\n1,A,x,y", "line 1: a row needs"),
        (b"Just some words.", "line 1: a row needs"),
        (b'1,A,x,y\n1,A,x,"open\n1,A,z,y', "line 2: not valid CSV"),
        (b"qId,title,identifier,meaning\n1,A,x,y", "line 1: the header must name"),
    ],
)
def test_a_bad_row_is_named(data, message):
    with pytest.raises(InputError, match=f"run.csv, {message}"):
        read(data)


@pytest.mark.parametrize("text", ["=1+1", "+x", "-x", "@x", " =x", "\tx", "'=x", "'tis", 'a "b", c\nd'])
def test_cells_stay_text_in_a_spreadsheet_and_read_back(text):
    rows = [RunRow("1", "=A", "x", text)]
    written = write_run(rows)
    assert not any(cell.lstrip(" ")[0] in "=+-@\t" for cell in next(csv.reader([written])))
    assert read(written.encode()) == rows
