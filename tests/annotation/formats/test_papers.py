import gzip
import json
from itertools import islice

import pytest

from annotation.formats import InputError, papers
from tests.support.markup import read_one, texts
from tests.support.needs import shared_path
from tests.support.sources import source_of

PAPER = {
    "id": "P1",
    "year": "2003",
    "venue": "acl",
    "title": "Rings",
    "authors": [{"name": "E. Noether"}],
    "sections": [
        {"title": "Abstract", "sentences": ["A &quot;ring&quot; is speci\xad fied. It stays whole.", "."]},
        {"title": "Section", "sentences": ["A &quot;ring&quot; is speci\xad fied. It stays whole."]},
        {"title": "1 Start ", "sentences": ["Tags PRP$ and WP$ or f($a,$b).", "Let $x_i$ be.", "a " * 1001]},
        {"title": "REFERENCES", "sentences": ["Noether 1921."]},
    ],
}


def test_sentences_stay_as_given_without_the_leftovers_of_conversion():
    document, notes = read_one(papers.FORMAT, f"\n{json.dumps(PAPER)}\r\n")

    assert document.metadata == {"id": "P1", "year": 2003, "venue": "acl", "authors": ["E. Noether"]}
    assert (document.title, document.sections) == ("Rings", ("Abstract", "1 Start"))
    assert [(s.text, s.section) for s in document.sentences] == [
        ('A "ring" is specified. It stays whole.', 0),
        ("Tags PRP$ and WP$ or f($a,$b).", 1),
        ("Let $x_i$ be.", 1),
    ]
    assert [(f.tex, f.sentence, f.token) for f in document.formulae] == [("x_i", 2, 1)]
    assert [line for line, _ in notes] == [2] * 4
    for (_, message), cause in zip(
        notes, ["repeats", "longer than", "REFERENCES", "without a letter"], strict=True
    ):
        assert cause in message


@pytest.mark.parametrize(
    ("head", "recognised"),
    [
        (json.dumps(PAPER), True),
        (json.dumps(PAPER)[:150], True),
        (json.dumps(PAPER, sort_keys=True), True),
        ('{"document_start": {"sections": ["A"]}, "text": "A ring."}', False),
        ('{"text": "A ring.", "label": [], "sections": []}', False),
        ('{"data": "\\"sections\\": []"}\n{"sections": []}', False),
        ('[{"sections": []}]', True),
    ],
)
def test_it_is_told_from_other_json_lines(head, recognised):
    assert papers.FORMAT.recognises(head) is recognised


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"title": "A"}', '"sections" is missing'),
        ('{"sections": [{"text": "A"}]}', r'in sections\[0\], "sentences" is missing'),
        ('{"sections": [{"sentences": [1]}]}', "must be a list of strings"),
        ('{"sections": [', "not one whole JSON object"),
    ],
)
def test_a_bad_line_is_named_once_the_earlier_papers_are_read(line, message):
    records = papers.read(source_of(f"{json.dumps(PAPER)}\n{line}"))
    assert next(records).document.title == "Rings"
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        next(records)


def test_real_papers():
    with gzip.open(shared_path("data/acl/fulltext.jsonl.gz")) as stream:
        lines = b"".join(islice(stream, 0, None, 50))
    documents = [record.document for record in papers.read(source_of(lines))]

    assert len(documents) == 19
    assert (documents[0].metadata["year"], documents[0].metadata["venue"]) == (1980, "cl")
    assert documents[0].sections[:2] == ("Abstract", "1.")
    assert not [text for document in documents for text in texts(document) if "&quot;" in text]
    assert not any(document.formulae for document in documents)
