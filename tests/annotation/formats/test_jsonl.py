import copy
import json
import random

import pytest

from annotation.formats.jsonl import write_record
from annotation.formats.problems import InputError
from annotation.formats.reading import read_records
from annotation.text.labels import FarLink, Labels, Link, Span
from annotation.text.meanings import Candidate, Definiens, Meaning, Place

RING = "A ring is a set, and $m$ is the mass."


def span(start, end, label="term", **more):
    return {"start": start, "end": end, "label": label, **more}


def read(*rows, notes=None, **options):
    data = "\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows).encode()
    return list(read_records(data, "batch.jsonl", notify=([] if notes is None else notes).append, **options))


def covered(record, index=0):
    text = record.document.sentences[index].text
    return [each.text_in(text) for each in record.labellings[index].labels.spans]


def exported(record):
    return [json.loads(line) for line in write_record(record)]


def test_lines_without_a_document_are_a_collection_and_no_spans_is_not_labelled():
    (record,) = read({"text": "We thank the referees.", "spans": [], "id": 7}, "", {"text": "Unseen."})
    assert (record.document.title, record.document.collection) == ("batch", True)
    assert [sentence.id for sentence in record.document.sentences] == ["7", ""]
    assert {index: each.labels for index, each in record.labellings.items()} == {0: Labels()}


def test_lines_are_grouped_by_title():
    records = read(*({"text": text, "document": title} for title, text in ["AX", "BY", "AZ"]))
    assert [[s.text for s in record.document.sentences] for record in records] == [["X", "Z"], ["Y"]]


def test_offsets_count_code_points():
    (record,) = read({"text": "Let 𝔽 be a field.", "spans": [span(11, 16)]})
    assert covered(record) == ["field"]
    assert exported(record)[0]["spans"] == [span(11, 16)]


def test_double_spaces_are_kept():
    (row,) = exported(*read({"text": " An abelian  group.", "spans": [span(4, 18)]}))
    assert row["text"][row["spans"][0]["start"] : row["spans"][0]["end"]] == "abelian  group"


def test_a_term_inside_a_definition():
    spans = [span(11, 29, "Definition"), span(25, 29, "TERM")]
    (record,) = read({"text": "A field is a commutative ring.", "spans": spans})
    assert covered(record) == ["a commutative ring", "ring"]


def test_spans_are_fitted_with_a_note_and_cut_tokens():
    notes = []
    (record,) = read({"text": "A subring  of $a + b$.", "spans": [span(5, 10), span(15, 16)]}, notes=notes)
    assert covered(record) == ["ring", "$a + b$"]
    assert record.document.sentences[0].words == ["A", "sub", "ring", "of", "$a + b$", "."]
    assert [note.message for note in notes] == [
        "in spans[0], trimmed the white space around 'ring'",
        "in spans[1], widened 'a' to hold the whole formula",
    ]


def test_a_link_across_a_cut_becomes_two_far_links():
    row = {
        "id": "a",
        "text": "Take a ring. It is a set. With laws. Done here.",
        "spans": [span(7, 11), span(19, 35, "definition")],
        "links": [{"term": 0, "definition": 1}],
    }
    (record,) = read(row)
    first, second, _ = record.document.sentences
    assert (first.id, second.text) == ("a", "It is a set. With laws.")
    assert [record.labellings[index].labels for index in range(3)] == [
        Labels((Span(7, 11, "term"),), (), (FarLink(0, second.id, 6, 22),)),
        Labels((Span(6, 22, "definition"),), (), (FarLink(0, "a", 7, 11),)),
        Labels(),
    ]
    assert read(*exported(record)) == [record]


def test_a_line_with_tokens_is_not_split():
    (record,) = read({"text": "It is. So", "tokens": [[0, 2], [3, 6], [7, 9]]})
    assert [sentence.words for sentence in record.document.sentences] == [["It", "is.", "So"]]


def test_unknown_labels_are_all_named_and_can_be_mapped():
    rows = [
        {"text": "Plain."},
        {
            "text": RING,
            "spans": [span(0, 1, "DET"), span(2, 6, "Name"), span(10, 15, "Gloss")],
            "links": [{"term": 0, "definition": 2}, {"term": 1, "definition": 2}],
        },
        {"text": RING, "spans": [span(0, 1, "Other"), span(2, 6)]},
    ]
    with pytest.raises(InputError, match="line 2: unknown labels: 'DET', 'Name', 'Gloss', 'Other'"):
        read(*rows)
    with pytest.raises(InputError, match="cannot map 'Name' to 'noun'"):
        read(*rows, label_map={"Name": "noun"})
    (record,) = read(*rows, label_map={"name": "term", "GLOSS": "Definition", "*": "ignore"})
    assert (covered(record, 1), covered(record, 2)) == (["ring", "a set"], ["ring"])
    assert record.labellings[1].labels.links == (Link(0, 1),)


def test_a_score_makes_a_candidate_and_its_absence_gold():
    entry = {"identifier": "m", "fid": 0, "definiens": "mass", "place": {"start": 32, "end": 36}}
    (record,) = read({"text": RING, "identifiers": [entry, entry | {"score": 0.93}]})
    place = Place(0, 32, 36)
    assert record.candidates == (Candidate("m", "mass", 0.93, fid=0, place=place),)
    (gold,) = record.gold
    assert (gold.tex, gold.complete) == ("m", True)
    assert gold.meanings == (Meaning("m", "defined", (Definiens("mass", "", "located", place),)),)


def test_nothing_that_a_database_refuses_gets_through():
    notes = []
    (record,) = read(
        '{"text": "Gö\0del number"}',
        {"text": "A\0 ring \ud800.", "spans": [span(3, 7)], "metadata": {"k\0": [float("nan"), "\udc00"]}},
        '{"text": "Big.", "size": 1e999, "confidence": NaN, "spans": []}',
        notes=notes,
    )
    sentences = record.document.sentences
    assert [sentence.text for sentence in sentences] == ["Gödel number", "A ring \ufffd.", "Big."]
    assert covered(record, 1) == ["ring"]
    assert [sentence.metadata for sentence in sentences] == [{}, {"k": [None, "\ufffd"]}, {"size": None}]
    assert str(notes[0]) == "batch.jsonl, line 1: removed a NUL character"
    assert {note.line for note in notes} == {1, 2, 3}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"spans": [span(30, 99)]}, "30–99 do not fit a text of 37"),
        ({"spans": [span(-1, 3)]}, "whole number from 0"),
        ({"spans": [span(4, 4)]}, "do not fit"),
        ({"spans": [span(1, 2)]}, "only white space"),
        ({"spans": [span(3, 7, text="ring")]}, "cover 'ing ', not 'ring'"),
        ({"spans": [span(2, 6, pieces=[[2, 3], [7, 9]])]}, "outer edges"),
        ({"spans": [span(2, 6)], "links": [{"term": 0, "definition": 1}]}, "only 1 spans"),
        ({"spans": [span(2, 6)], "links": [{"term": 0, "definition": 0}]}, "that span is a term"),
        ({"spans": [span(2, 6)], "far_links": [{"span": 0, "sentence": "b"}]}, "no sentence 'b'"),
        ({"links": [{"term": 0, "definition": 1}]}, "links but no"),
        ({"tokens": [[0, 4], [2, 6]]}, "must not overlap"),
        ({"id": "a"}, "already used on line 1"),
        ({"id": "x" * 65}, "longer than 64"),
        ({"origin": "robot"}, "one of curated, answer, model"),
        ({"identifiers": [{"identifier": "m", "fid": 4}]}, "no formula with the fid 4"),
        ({"metadata": json.loads('{"a":' * 40 + "1" + "}" * 40)}, "nested"),
        ({"text": "a " * 1001, "tokens": [[2 * n, 2 * n + 1] for n in range(1001)]}, "longer than the limit"),
        ('{"sentence": "A."}', "\"text\" is missing or null; the keys are \\['sentence'\\]"),
        ('{"text": "A\0 ring", "spans": [{"start": 2, "end": 6, "label": "term"}]}', "offsets in doubt"),
        ('{"text": "A.', "not one whole JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_line_is_named(row, cause):
    with pytest.raises(InputError, match=f"batch.jsonl, line 2: .*{cause}"):
        read({"text": "Fine.", "id": "a"}, row if isinstance(row, str) else {"text": RING} | row)


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def test_any_wrong_value_is_refused_or_gives_a_record_that_survives_export():
    place = {"sentence": "b", "start": 0, "end": 2}
    row = {
        "text": RING,
        "document": "Rings",
        "section": "Laws",
        "confidence": 0.5,
        "spans": [span(2, 6), span(10, 24, "definition", pieces=[[10, 15], [21, 24]])],
        "links": [{"term": 0, "definition": 1}],
        "far_links": [{"span": 0} | place],
        "marks": [{"start": 2, "end": 6, "kind": "link", "target": "Ring"}],
        "identifiers": [{"identifier": "m", "fid": 0, "definiens": "mass", "place": place, "aliases": ["a"]}],
    }
    rows = exported(*read(row, {"text": "So it is.", "document": "Rings", "id": "b"}))
    chance = random.Random(5)
    values = [None, True, -1, 0, 1, 22, 1.5, 10**30, float("inf"), "", " ", "x", "\0", [], [[]], {}, [{}]]
    refused = 0
    for _ in range(2500):
        changed = copy.deepcopy(rows)
        holder, key = chance.choice(list(slots(changed)))
        holder[key] = chance.choice(values)
        try:
            records = read(*changed)
        except InputError:
            refused += 1
        else:
            assert read(*(line for record in records for line in exported(record))) == records, changed
    assert 0 < refused < 2500


def test_a_formula_with_an_undecided_identifier_is_not_complete():
    [record] = read(
        {"text": "So $F = m$.", "identifiers": [{"identifier": "m", "fid": 0, "definiens": "mass"}]}
    )
    assert not record.gold[0].complete
