"""The manual's Python examples, run as they stand there."""

import re
import subprocess
import sys

import pytest

from defreview.accounts.tokens import token_create
from tests.support.identifier_articles import made_up_articles
from tests.support.jobs import run_queued_jobs
from tests.support.needs import ROOT
from tests.support.parsers import spacy_parser
from tests.support.site import wait_for


def example_of(page):
    return re.search(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)[1]


def output_promised(example):
    return re.search(r"# (\[.*\])$", example)[1] + "\n"


@pytest.mark.one_database
def test_the_api_example_labels_a_sentence(live_server, lead, monkeypatch):
    monkeypatch.setenv("DEFREVIEW_URL", live_server.url)
    monkeypatch.setenv("DEFREVIEW_TOKEN", token_create(user=lead, name="example"))
    example = example_of("api.md")
    with subprocess.Popen([sys.executable, "-c", example], stdout=subprocess.PIPE, text=True) as script:
        try:
            wait_for(lambda: run_queued_jobs() or script.poll() is not None, "the example")
        finally:
            script.kill()
        assert script.stdout.read() == output_promised(example)


def test_the_term_example_finds_its_pair(capsys):
    spacy_parser()
    exec(example := example_of("terms.md"), {})
    assert capsys.readouterr().out == output_promised(example)


def test_the_identifier_example_trains_predicts_and_reloads(tmp_path):
    first, *more, other = made_up_articles(8)
    names = {"document": first.document, "parses": first.parses, "gold": first.gold, "more": more}
    names |= {"other_document": other.document, "other_parses": other.parses, "directory": tmp_path}
    exec(example_of("identifiers.md").replace(", ...]", ", *more]"), names)
    assert any(candidate.answer for candidate in names["candidates"])
    assert list(names["linker"].predict(other)) == list(names["candidates"])
