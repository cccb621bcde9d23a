import io
import json
import random
import zipfile
from dataclasses import replace

import pytest

from annotation.formats.records import Labelling, Record
from annotation.formats.stretches import on_one_line, pairs_of
from annotation.formats.writing import write_records
from annotation.text.documents import Document, Sentence
from annotation.text.labels import FarLink, Labels, Link, Span
from annotation.text.tokenising import split_tokens, tokenise
from tests.support.foreign import FOREIGN, WITH_LINKS, read_back, record_from, shown, written

JSON_FORMATS = ("doccano", "label-studio", "prodigy")
WORDS = [
    *("ring", "Gödel", "𝔽", "𝑥𝑦𝑧", "😀", "σ-algebra", "e\u0301", "环", "Then", "it.", "O", "B-term", "1-1"),
    *("#", "_", "|", "*", "[1]", "\\", "\\t", '"', ";", "=1+1", "<script>", "#Text=", "->"),
    *("$x$", r"$\frac{a}{b} + \beta_𝑖$", "$[a|b]$", r"$\text{It ends. Then}$"),
]
GAPS = [" "] * 8 + ["  ", "\r\n", "\n\n", "\t", "\u2028", "\xa0", ", "]


def random_sentence(rng, number):
    words = rng.choices(WORDS, k=rng.randint(1, 9))
    text = "".join(rng.choice(GAPS) + word for word in words).strip()
    tokens = tokenise(text)
    inner = [start + 1 for start, _ in tokens if text[start] != "$" and rng.random() < 0.1]
    return Sentence(text, split_tokens(tokens, inner), paragraph=number // 2, id=f"s{number}")


def random_spans(rng, tokens, format):
    """Only such spans as the format holds."""
    spans, free = [], 0
    for _ in range(rng.randint(0, 4)):
        lowest = free if format.startswith("conll") else 0
        if lowest < len(tokens):
            first, last = sorted(rng.choices(range(lowest, len(tokens)), k=2))
            ranges = [(tokens[first][0], tokens[last][1])]
            if format in ("brat", "jsonl") and last - first > 1 and rng.random() < 0.5:
                ranges = [tokens[first], tokens[last]]
            spans.append(Span.over(ranges, rng.choice(["term", "definition"])))
            free = last + 1
    return list(dict.fromkeys(spans))


def random_record(rng, format, title):
    sentences = [random_sentence(rng, number) for number in range(rng.randint(1, 6))]
    throughout = format in ("brat", "webanno", "conll")
    spans = {
        n: random_spans(rng, sentence.tokens, format)
        for n, sentence in enumerate(sentences)
        if throughout or rng.random() < 0.8
    }
    if throughout and not spans[0]:
        spans[0] = [Span(*sentences[0].tokens[0], "term")]
    links, far_links = {n: [] for n in spans}, {n: [] for n in spans}
    ends = [(n, index, span) for n, own in spans.items() for index, span in enumerate(own)]
    for here, own, term in ends:
        for there, other, definition in ends:
            if (term.label, definition.label) == ("term", "definition") and rng.random() < 0.3:
                if here == there:
                    links[here].append(Link(own, other))
                else:
                    far_links[here].append(FarLink(own, f"s{there}", definition.start, definition.end))
                    far_links[there].append(FarLink(other, f"s{here}", term.start, term.end))
    labels = {n: Labels(tuple(spans[n]), tuple(links[n]), tuple(far_links[n])).normalised() for n in spans}
    return Record(Document(title, tuple(sentences)), {n: Labelling(each) for n, each in labels.items()})


def essence(record, format):
    """What the format promises to keep."""
    sentences = record.document.sentences
    words = [[on_one_line(word) for word in sentence.words] for sentence in sentences]
    if format == "conll":
        return words, {
            n: [(s.label, "".join(s.text_in(sentences[n].text).split())) for s in each.labels.spans]
            for n, each in record.labellings.items()
        }
    return (
        record.document.title,
        [s.text if format in (*JSON_FORMATS, "jsonl") else on_one_line(s.text) for s in sentences],
        format == "brat" or [sentence.tokens for sentence in sentences],
        {n: each.labels.spans for n, each in record.labellings.items()},
        format == "conllu" or pairs_of(record),
    )


@pytest.mark.parametrize("format", ["jsonl", *FOREIGN])
def test_random_text_and_spans_come_back(format):
    for seed in range(40):
        rng = random.Random(seed)
        records = [random_record(rng, format, f"Text {number}") for number in range(3)]
        data, notes = written(records, format), []
        back = read_back(data, format, notify=notes.append)
        assert [essence(r, format) for r in back] == [essence(r, format) for r in records], seed
        assert [n for n in notes if "nearest term" not in n.message and n.line] == [], seed
        assert format == "jsonl" or written(back, format) == data, seed


def files(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_each_format_counts_in_its_own_unit():
    records = [record_from("Let 𝔽 be a [field].")]
    [entity] = json.loads(written(records, "doccano"))["entities"]
    assert (entity["start_offset"], entity["end_offset"]) == (12, 17)
    assert "1-5\t12-17\tfield\tterm\t_\t_\t\n" in files(written(records, "webanno"))["Rings.tsv"]
    [span] = json.loads(written(records, "prodigy"))["spans"]
    assert span == {
        "start": 11,
        "end": 16,
        "text": "field",
        "token_start": 4,
        "token_end": 4,
        "label": "term",
    }
    [result] = json.loads(written(records, "label-studio"))[0]["annotations"][0]["result"]
    assert result["value"] == {"start": 11, "end": 16, "text": "field", "labels": ["term"]}
    assert files(written(records, "brat"))["Rings.ann"] == "T1\tterm 11 16\tfield\n"


def test_a_quotation_is_the_slice_of_the_exported_text():
    records = [record_from("First.", "An [abelian  group] commutes.")]
    task = json.loads(written(records, "label-studio"))[1]
    value = task["annotations"][0]["result"][0]["value"]
    assert value["text"] == task["data"]["text"][value["start"] : value["end"]] == "abelian  group"
    exported = files(written(records, "brat"))
    assert exported["Rings.ann"] == f"T1\tterm 10 24\t{exported['Rings.txt'][10:24]}\n"
    assert exported["Rings.txt"][10:24] == "abelian  group"


def test_conll_and_json_agree_on_the_tokens_that_were_seen():
    record = record_from('A "[σ-algebra]"  (see below) is a family of sets.')
    rows = [line.split("\t") for line in written([record], "conll").decode().split("\n")[2:] if line]
    row = json.loads(written([record], "prodigy"))
    assert (
        [word for word, _ in rows] == [t["text"] for t in row["tokens"]] == record.document.sentences[0].words
    )
    assert [(n, *cells) for n, cells in enumerate(rows) if cells[1] != "O"] == [(2, "σ-algebra", "B-term")]
    assert [(span["token_start"], span["token_end"]) for span in row["spans"]] == [(2, 2)]


def test_a_webanno_relation_stands_on_its_targets_first_row():
    assert files(written([record_from("[m] is {rest mass}")], "webanno"))["Rings.tsv"].split("\n")[3:] == [
        "",
        "",
        "#Text=m is rest mass",
        "1-1\t0-1\tm\tterm\t_\t_\t",
        "1-2\t2-4\tis\t_\t_\t_\t",
        "1-3\t5-9\trest\tdefinition[1]\tdefined\\_as\t1-1[0_1]\t",
        "1-4\t10-14\tmass\tdefinition[1]\t_\t_\t",
        "",
    ]


def losses(records, format):
    notes = []
    written(records, format, notify=notes.append)
    return [note.message.removeprefix("cannot hold ") for note in notes]


@pytest.mark.parametrize("format", FOREIGN)
def test_a_link_is_there_or_the_export_says_so(format):
    records = [record_from("A [ring] is {a set}.")]
    says_so = "links between a term and its definition: 1" in losses(records, format)
    assert says_so == (format not in WITH_LINKS)
    if not says_so:
        assert read_back(written(records, format), format)[0].labellings[0].labels.links == (Link(0, 1),)


@pytest.mark.parametrize("format", FOREIGN)
def test_an_unlabelled_sentence_never_comes_back_as_empty(format):
    records = [record_from("A [ring] .", "? Unopened .", "Nothing .")]
    [back] = read_back(written(records, format), format)
    if format in ("conll", "brat", "webanno"):
        assert shown(back) == ["A [ring] .", "Nothing ."]
        assert any(loss.endswith("which are left out: 1") for loss in losses(records, format))
    else:
        assert shown(back) == shown(records[0])


def test_tags_give_way_to_the_term_and_every_loss_is_counted():
    record = record_from("A field is a commutative ring .")
    spans = (Span.over([(0, 1), (8, 10)], "term"), Span(11, 31, "definition"), Span(25, 29, "term"))
    labels = Labels(spans, far_links=(FarLink(0, "gone", 0, 1),))
    records = [replace(record, labellings={0: Labelling(labels, "model")})]
    [back] = read_back(written(records, "conllu"), "conllu")
    assert shown(back) == ["[A] field [is] {a commutative} [ring] {.}"]
    assert losses(records, "conllu") == [
        "links to words that are not marked in their own sentence: 1",
        "spans that overlap another, where the term or the shorter span keeps the tokens: 1",
        "spans with gaps, whose pieces become spans: 1",
        "marks on labels that a model made, which read as people's: 1",
    ]


@pytest.mark.parametrize("format", ["label-studio", "prodigy"])
def test_suggestions_come_back_as_suggestions(format):
    record = record_from("A [ring] is {a set}.")
    labellings = {0: Labelling(record.labellings[0].labels, "model", "crf v3", 0.75)}
    assert (
        read_back(written([replace(record, labellings=labellings)], format), format)[0].labellings
        == labellings
    )


def test_rows_find_their_order_again_and_an_edited_text_is_cut_anew():
    tasks = json.loads(written([record_from("A [ring].", "? Two.", "? Three.")], "label-studio"))
    tasks[1]["annotations"] = [{"result": []}]
    tasks[2]["data"]["text"] = "It is three. It is four."
    notes = []
    [record] = read_back(json.dumps(tasks[::-1]).encode(), "label-studio", notify=notes.append)
    assert shown(record) == ["A [ring].", "Two.", "? It is three.", "? It is four."]
    assert [note.message for note in notes] == [
        "in [0].defreview, the text has changed since it was exported, so it was cut anew"
    ]


def test_titles_make_harmless_and_different_file_names():
    titles = [
        "../../etc/x",
        "<script>",
        "=1+1",
        r"\href{javascript:x}{y}",
        "Rings",
        "rings",
        "NUL",
        "…",
        "README",
    ]
    data = written([record_from(f"A [ring] {n}", title=title) for n, title in enumerate(titles)], "webanno")
    stems = ["etc x", "script", "1+1", "href javascript x y", "Rings", "rings (2)", "NUL text", "Untitled"]
    assert list(files(data)) == [f"{stem}.tsv" for stem in [*stems, "README text"]]
    assert len(read_back(data, "webanno")) == len(titles)


@pytest.mark.parametrize("format", ["jsonl", *FOREIGN])
def test_writing_begins_before_the_records_end(format):
    records = iter([record_from("A [ring].", title=str(number)) for number in range(50)])
    parts = write_records(records, format)
    assert next(parts) + next(parts)
    assert len(list(records)) >= 48
