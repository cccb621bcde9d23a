import json

import pytest

from annotation.text.documents import Sentence
from annotation.text.labels import Labels
from annotation.text.tokenising import tokenise
from extraction.terms import Example
from tests.support.needs import ROOT
from tests.support.parsers import spacy_parser


@pytest.fixture(scope="session")
def demo_rows():
    lines = (ROOT / "fixtures" / "demo.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    sentences = [Sentence(row["text"], tokenise(row["text"])) for row in rows]
    return list(zip(rows, sentences, spacy_parser().parse(sentences), strict=True))


@pytest.fixture(scope="session")
def demo(demo_rows):
    """The demo's labelled sentences."""
    return [
        Example(sentence, parse, Labels.from_json(row), row["document"])
        for row, sentence, parse in demo_rows
        if "spans" in row
    ]


@pytest.fixture(scope="session")
def unlabelled(demo_rows):
    return [Example(sentence, parse) for row, sentence, parse in demo_rows if "spans" not in row]
