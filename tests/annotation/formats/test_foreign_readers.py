import json

import pytest

from annotation.formats import brat, conll, conllu, doccano, label_studio, prodigy, w00, webanno
from annotation.formats.foreign_records import MAX_ANSWERS
from annotation.formats.json_rows import tool_of
from annotation.formats.problems import InputError
from annotation.text.labels import FarLink, Link
from tests.support.foreign import read, shown

RING = "A ring is a set."
FIELD = "Let 𝔽 be a field."
TSV = "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Span|label\n\n\n"


def read_brat(text, annotations, **options):
    return read(brat, annotations, "a.ann", siblings={"a.txt": text}, **options)


def region(start, end, label="term", **value):
    value = {"start": start, "end": end, "labels": [label], **value}
    return {"id": f"r{start}", "type": "labels", "value": value}


def task(*annotations, text=RING, **keys):
    return {"data": {"text": text}, "annotations": list(annotations), **keys}


def conllu_row(number, form, misc="_"):
    return "\t".join([number, form, *"_" * 7, misc]) + "\n"


@pytest.mark.parametrize(
    "tags",
    [
        "I-T I-T B-T O I-D",
        "B-term I-term B-term O B-definition",
        "B-TERM E-TERM S-TERM O S-DEF",
        "B-T L-T U-T O U-D",
        "T T B-T O D",
    ],
)
@pytest.mark.parametrize("row", ["{word} {tag}", "{word}\tNN\t{tag}", "{n}\t{word}\t{tag}\t-"])
def test_every_tagging_scheme_keeps_neighbouring_terms_apart(tags, row):
    pairs = enumerate(zip(["prime", "ideal", "ring", "#", "set"], tags.split(), strict=True), 1)
    [record], _ = read(conll, "\r\n".join(row.format(n=n, word=word, tag=tag) for n, (word, tag) in pairs))
    assert shown(record) == ["[prime ideal] [ring] # {set}"]
    assert record.labellings[0].labels.links == (Link(1, 2),)


def test_conll_documents_comments_and_column_names():
    text = (
        "token\ttag\n# newdoc id = Rings\n$a + b$\tB-T\n\n-DOCSTART- -X- O\n\n# text = No\nNo\tO\n\xa0\tO\n"
    )
    records, notes = read(conll, text, "a.conll")
    assert [(r.document.title, shown(r)) for r in records] == [("Rings", ["[$a + b$]"]), ("a 2", ["No"])]
    assert [formula.tex for formula in records[0].document.formulae] == ["a + b"]
    assert notes == [
        "a.conll, line 1: skipped the names of the columns",
        "a.conll, line 7: skipped a comment",
        "a.conll, line 9: skipped a token that is only white space",
    ]


def test_a_conll_text_without_blank_lines_is_split_but_not_inside_a_span():
    [record], _ = read(conll, "It B-T\nends I-T\n. I-T\nThen I-T\nmore O\n. O\n" * 200)
    assert set(shown(record)) == {"[It ends . Then] more ."}


def test_conllu_keeps_surface_tokens_and_tells_empty_from_unlabelled():
    rows = [
        conllu_row("1-2", "It's"),
        conllu_row("1", "It", "NE=B-D"),
        conllu_row("2", "'s"),
        conllu_row("2.1", "ghost"),
        *(conllu_row(n, form, "SpaceAfter=No|NE=I-T") for n, form in zip("345", "$x$", strict=True)),
        "\n",
        conllu_row("1", "Empty", "NER=O"),
        "\n# text = Other words\n",
        conllu_row("1", "Unseen"),
    ]
    [record], notes = read(conllu, "".join(rows))
    assert shown(record) == ["{It's} [$x$]", "Empty", "? Unseen"]
    assert record.document.sentences[0].words == ["It's", "$x$"]
    assert notes[0] == "file, line 12: the tokens do not spell the text above them; kept the tokens"


def test_conllu_plus_names_its_columns():
    [record], _ = read(conllu, "# global.columns = ID FORM CONLL:NER\n1\tA\tO\n2\tring\tB-term\n")
    assert shown(record) == ["A [ring]"]


@pytest.mark.parametrize(
    ("text", "offsets", "unit"),
    [
        ("Let x be real.\r\nA ring is a set.", "18 22", None),
        ("Let x be real.\r\nA ring is a set.", "17 21", "code points, with CRLF as one"),
        ("Let 𝑥 be real.\nA ring is a set.", "18 22", "UTF-16 units"),
        ("\ufeffLet x be real.\nA ring is a set.", "18 22", "code points, after a byte order mark"),
    ],
)
def test_brat_offsets_are_counted_as_the_quoted_text_shows(text, offsets, unit):
    [record], notes = read_brat(text, f"T1\tterm {offsets}\tring\n")
    assert shown(record)[1] == "A [ring] is a set."
    assert notes == [f"a.ann, line 1: counted this text's offsets in {unit}, which fits its spans"] * bool(
        unit
    )


def test_brat_fragments_and_a_link_between_sentences():
    text = "Take a group. It is a finite\nset of simple things."
    annotations = "R1\tIs Arg1:T2 Arg2:T1\t\nT1\tT 7 12\tgroup\nT2\tD 22 28;29 32;43 49\tfinite set things\n"
    [record], notes = read_brat(text, annotations)
    first, second = record.document.sentences
    assert record.labellings[1].labels.spans[0].pieces == ((8, 18), (29, 35))
    assert record.labellings[0].labels.far_links == (FarLink(0, second.id, 8, 35),)
    assert record.labellings[1].labels.far_links == (FarLink(0, first.id, 7, 12),)
    assert first.id != second.id
    assert not notes


def test_no_sentence_is_cut_inside_anybodys_span():
    text = "It is done. Then we stop. That is all."
    records, _ = read(
        label_studio,
        [task({"completed_by": 1, "result": []}, {"completed_by": 2, "result": [region(6, 16)]}, text=text)],
    )
    assert [shown(record)[0] for record in records] == [
        "It is done. Then we stop.",
        "It is [done. Then] we stop.",
    ]
    assert [(r.labellings[0].origin, r.labellings[0].author) for r in records] == [
        ("answer", "Label Studio user 1"),
        ("answer", "Label Studio user 2"),
    ]


def test_a_span_inside_a_formula_takes_all_of_it_and_a_nul_moves_the_offsets():
    [record], notes = read(doccano, [{"text": "Gö\0del: $a + b$ too", "label": [[0, 6, "T"], [9, 10, "T"]]}])
    assert shown(record) == ["[Gödel]: [$a + b$] too"]
    assert notes == [
        "file, line 1: removed a NUL character",
        "file, line 1: in label[1], widened 'a' to hold the whole formula",
    ]


@pytest.mark.parametrize(
    ("module", "content", "line"),
    [
        (doccano, [{"text": "First."}, {"text": RING, "label": [[40, 44, "term"]]}], 2),
        (doccano, [{"text": RING, "label": [[-3, 4, "term"]]}], 1),
        (prodigy, [{"text": RING, "answer": "accept", "spans": [{"start": 12, "end": 99, "label": "T"}]}], 1),
        (label_studio, "[\n\n" + json.dumps(task({"result": [region(40, 44, text="none")]})) + "]", 3),
        (brat, "\nT1\tterm 40 44\tnone", 2),
    ],
)
def test_a_span_outside_its_text_is_reported_and_leaves_the_sentence_unlabelled(module, content, line):
    [record], [note] = read(module, content, "a.ann", siblings={"a.txt": RING})
    assert shown(record)[-1] == f"? {RING}"
    assert note.startswith(f"a.ann, line {line}: ")
    assert note.endswith("lie outside the text, which ends at 16; skipped the span")


def test_a_span_at_odds_with_its_quotation_moves_only_if_there_is_one_place_for_it():
    [record], notes = read_brat("A ring is a set of sets.", "T1\tterm 3 7\tring\nT2\tterm 7 10\tset\n")
    assert shown(record) == ["A [ring] is a set of sets."]
    assert notes == [
        "a.ann, line 1: the offsets 3–7 cover 'ing ', not 'ring'; moved the span to where 'ring' stands",
        "a.ann, line 2: the offsets 7–10 cover 'is ', not 'set'; skipped the span",
    ]


def test_doccano_counts_utf16_unless_only_code_points_fit_the_words():
    rows = [{"text": FIELD, "label": [[*edges, "term"]]} for edges in ((12, 17), (11, 16), (5, 6))]
    [record], notes = read(doccano, rows)
    assert shown(record) == ["Let 𝔽 be a [field].", "Let 𝔽 be a [field].", f"? {FIELD}"]
    assert "line 2: in label[0], counted this text's offsets in code points" in notes[0]
    assert "line 3: in label[0], the offsets 5–6 cut a character in two" in notes[1]


def test_ids_and_offsets_that_went_through_a_table_and_a_span_that_cuts_a_word():
    entities = [
        {"id": 1.0, "start_offset": "2", "end_offset": 6.0, "label": "T"},
        {"id": 2, "start_offset": 10, "end_offset": 14, "label": "D"},
    ]
    row = {"text": RING, "entities": entities, "relations": [{"from_id": 2.0, "to_id": 1}]}
    [record], notes = read(doccano, [row])
    assert (shown(record), record.labellings[0].labels.links) == (["A [ring] is {a se}t."], (Link(0, 1),))
    assert notes == ["file, line 1: in entities[1], kept 'a se', which cuts a word; check its offsets"]


def test_doccano_names_its_file_after_the_member_and_cannot_say_that_a_text_was_read():
    rows = [{"data": RING, "label": labels, "Comments": [], "year": 1921} for labels in ([[2, 6, "T"]], [])]
    [record], [note] = read(doccano, rows, "export.zip/second reader.jsonl")
    assert shown(record) == ["A [ring] is a set.", f"? {RING}"]
    assert record.labellings[0].author == "second reader"
    assert record.document.sentences[0].metadata == {"year": 1921}
    assert "line 2: a text without spans may never have been opened" in note


def test_label_studio_tells_empty_from_skipped_unopened_and_predicted():
    prediction = {"model_version": "v2", "score": 0.5, "result": [region(2, 6)]}
    tasks = [
        task({"result": []}),
        task({"result": [region(2, 6)], "was_cancelled": True}),
        task(predictions=[17]),
        task(predictions=[prediction]),
    ]
    [record], [note, bare] = read(label_studio, json.dumps(tasks, indent=2))
    assert shown(record) == [RING, f"? {RING}", f"? {RING}", "A [ring] is a set."]
    assert [each.origin for each in record.labellings.values()] == ["curated", "model"]
    assert "line 12: left out an annotation that its annotator skipped" in note
    assert "skipped predictions of which the export has only the ids" in bare


def test_label_studios_ground_truth_is_curated_and_its_text_is_the_one_quoted():
    truth = {"completed_by": {"email": "b@example.org"}, "ground_truth": True}
    row = task({"completed_by": 1, "result": []}, truth | {"result": [region(2, 10, text=r"ring\nis")]})
    row["data"] = {
        "text": "A longer text that nobody labelled.",
        "body": "A ring\nis  a set.",
        "title": "Rings",
    }
    row["annotations"][1]["result"][0]["value"]["end"] = 9
    (_, record), notes = read(label_studio, [row])
    assert (record.document.title, shown(record), notes) == ("Rings", ["A [ring\nis]  a set."], [])
    assert (record.labellings[0].origin, record.labellings[0].author) == ("curated", "b@example.org")


def test_json_min_repeats_a_task_for_each_annotator():
    rows = [
        {"id": 1, "text": RING, "annotator": 1, "annotation_id": 5, "ner": [region(2, 6)["value"]]},
        {"id": 2, "text": "Unopened."},
        {"id": 1, "text": RING, "annotator": 2, "annotation_id": 6},
    ]
    records, _ = read(label_studio, json.dumps(rows))
    assert list(map(shown, records)) == [["A [ring] is a set.", "? Unopened."], [RING, "? Unopened."]]


def test_prodigy_labels_only_what_was_accepted_whole():
    span = {"spans": [{"token_start": 1, "token_end": 1, "label": "TERM"}]}
    tokens = {"tokens": [{"start": 0, "end": 1}, {"start": 2, "end": 6}]}
    rows = [
        {"text": "A ring.", "answer": "accept", "_annotator_id": "first"} | span | tokens,
        {"text": "Nothing.", "answer": "accept"},
        {"text": "A rung.", "answer": "reject"} | span | tokens,
        {"text": "A knot.", "answer": "accept", "_view_id": "ner"} | span | tokens,
        {"text": "A ring.", "answer": "accept", "_annotator_id": "second"},
    ]
    (record, second), notes = read(prodigy, rows)
    assert shown(record) == ["A [ring].", "Nothing.", "? A rung.", "A [knot]."]
    assert [each.origin for each in record.labellings.values()] == ["answer", "curated", "model"]
    assert (shown(second)[0], second.labellings[0].author) == ("A ring.", "second")
    assert [note.split(":")[0] for note in notes] == ["file, line 3", "file, line 4"]


@pytest.mark.parametrize("written_text", [r"$\\frac a b$ _", r"$\frac a b$ _"])
def test_webanno_text_is_read_escaped_or_not(written_text):
    rows = "1-1\t0-11\t$\\frac a b$\tmy\\_term\\[1\\]\n1-2\t12-13\t\\_\t_\n"
    [record], notes = read(webanno, f"{TSV}#Text={written_text}\n{rows}", label_map={"my_term[1]": "term"})
    assert (shown(record), notes) == ([r"[$\frac a b$] _"], [])


def test_a_webanno_token_with_wrong_offsets_is_found_by_its_text():
    [record], [note] = read(webanno, f"{TSV}#Text=A ring \n1-1\t0-1\tA\t_\n1-2\t40-44\tring\tterm\n")
    assert shown(record) == ["A [ring]"]
    assert note == "file, line 7: the offsets 40–44 do not cover 'ring'; found the token by its text"


def test_word_and_tag_files_take_any_mapped_tags():
    files = {"siblings": {"a.tag": "O GLOSS\r\n\r\nO\r\n"}, "label_map": {"gloss": "definition"}}
    [record], _ = read(w00, "A set\n\nNo\n", "a.word", **files)
    assert shown(record) == ["A {set}", "No"]


@pytest.mark.parametrize(
    ("row", "tool"),
    [
        ({"text": RING}, None),
        ({"text": RING, "spans": [], "tokens": [[0, 1]], "metadata": {"label": [], "_input_hash": 1}}, None),
        ({"text": '"label": [[', "answer": "yes", "label": "positive"}, None),
        ({"id": 1, "title": "Rings", "sections": []}, None),
        ({"text": RING, "label": []}, "doccano"),
        ({"data": RING, "label": [[2, 6, "T"]]}, "doccano"),
        ({"text": RING, "entities": [], "relations": []}, "doccano"),
        ({"text": RING, "spans": [], "answer": "accept"}, "prodigy"),
        ({"text": RING, "tokens": [{"text": "A"}]}, "prodigy"),
        ([task()], "label-studio"),
        ([{"text": RING, "annotator": 1, "annotation_id": 1}], "label-studio"),
        ([{"text": RING}], None),
    ],
)
def test_each_tools_json_is_told_from_the_others(row, tool):
    assert tool_of(json.dumps(row)) == tool_of(json.dumps(row, indent=2)) == tool


@pytest.mark.parametrize(
    ("module", "content", "message"),
    [
        (conll, "a O\nb O\nc\n", "line 3: expected 2 columns"),
        (conllu, "1\tA\tO\n", "line 1: expected a number, a token and 8 more"),
        (brat, "T1\tterm 2\tring", "line 1: expected a line such as"),
        (brat, "T1\tterm 2 6\tring\nT1\tterm 0 1\tA", "line 2: T1 is already used on line 1"),
        (w00, "two words", r"a\.tag, line 1: 1 tags for 2 words"),
        (doccano, '{"text": "A"}\n{"text": "B', "line 2: not whole JSON"),
        (doccano, [{"text": RING, "label": ["positive"]}], "line 1: .*text classes are not read"),
        (doccano, [{"text": RING, "label": [[2, "six", "T"]]}], "line 1: .*must be a whole number"),
        (doccano, [{"text": "word " * 2000, "label": [[0, 9999, "T"]]}], "line 1: .*longer than the limit"),
        (label_studio, "[" + json.dumps(task()), "line 1: the array is never closed"),
        (label_studio, "[" * 100_000, "line 1: the JSON is too deep"),
        (label_studio, [task({"result": [{"type": "hypertextlabels"}]})], "line 1: .*spans in HTML"),
        (label_studio, [task({"result": [region(0, 4)]}, text="s3://texts/1.txt")], "text's address"),
        (label_studio, [task(*[{"result": []}] * (MAX_ANSWERS + 1))], "limit of 50 answers"),
        (webanno, "#FORMAT=WebAnno TSV 2", "line 1: .*versions 1 and 2 are not read"),
        (webanno, f"{TSV}#Text=A\n1-1\t0-1\tB\t_", "line 6: .*not in the sentence's text"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_a_bad_file_is_refused_with_its_line(module, content, message):
    with pytest.raises(InputError, match=message):
        read(module, content, "a.x", siblings={"a.txt": RING, "a.tag": "O"})


@pytest.mark.parametrize(("module", "partner"), [(brat, "a.txt"), (w00, "a.tag")])
def test_a_missing_partner_is_named(module, partner):
    with pytest.raises(InputError, match=f"give {partner} together with it"):
        read(module, "", "a.x")
