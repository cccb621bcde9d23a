"""A new user's first hour, on a real `defreview serve` with its workers and the demo."""

import json
import re
from itertools import product
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.cast import PASSWORD
from tests.support.corpus import KINDS, TERMS
from tests.support.editor import expect_pairs, expect_status, expect_words, press
from tests.support.parsers import spacy_parser

# A wording that neither the rules nor the demo's labels know.
PAIRS = [(term, f"any {kind}") for kind, term in product(KINDS, TERMS)][:30]
SENTENCES = [f"Here {term} abbreviates {definition}." for term, definition in PAIRS]


def go(page, tab):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=tab).click()


def sign_up(page, link):
    page.goto(link)
    page.get_by_label("Username").fill("first")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Demo")


def ask_for_document_order(page):
    page.goto(f"{page.url}queue/")
    page.get_by_label("As in the document").check()
    page.get_by_label("Drawn at random").fill("0")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved. People finish")).to_be_visible()


def put_own_text_first(page):
    go(page, "Documents")
    for row in range(2):
        page.locator("tbody tr").nth(row).get_by_role("link", name="Settings").click()
        page.get_by_role("button", name="Archive").click()
    page.get_by_role("link", name="Import").click()
    page.get_by_label("Title").fill("Shorthand")
    page.get_by_label("Text", exact=True).fill(" ".join(SENTENCES))
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Added 1 document, 30 sentences.")).to_be_visible()


def label_twenty_by_keyboard(page):
    go(page, "Label")
    expect(page.locator("#editor-state")).to_contain_text("crf v1")
    expect_pairs(page)
    for sentence in SENTENCES[:20]:
        expect_words(page, sentence)
        press(page, "> t End < < >> >> d Enter")
    expect_status(page)


def correct_a_gold_link(page):
    go(page, "Gold")
    page.get_by_role("link", name="Complete", exact=True).click()
    page.locator(".formula-line").first.click()
    expect(page.locator("#gold-formula .lit").first).to_be_visible()
    press(page, "t")
    page.keyboard.type("likelihood")
    press(page, "Enter")
    expect_status(page)


def evaluate(page, site, task, model):
    go(page, "Evaluation")
    form = page.get_by_role("form", name=f"Evaluate {task}")
    form.get_by_role("combobox").first.select_option(model)
    form.get_by_role("button", name="Evaluate").click()
    expect(page.get_by_role("region", name="Background work")).to_contain_text(f"Evaluate {model}")
    site.wait_until_idle()
    page.get_by_role("link", name=re.compile(rf"^\d+: {model}$")).click()


@pytest.mark.one_database
def test_import_label_retrain_correct_evaluate_export(site, new_context):
    spacy_parser()
    page = new_context().new_page()
    page.set_default_timeout(90_000)
    sign_up(page, site.serve())
    site.wait_until_idle()
    expect(page.get_by_role("region", name="Terms")).to_contain_text("crf v1")

    ask_for_document_order(page)
    put_own_text_first(page)
    site.wait_until_idle()
    label_twenty_by_keyboard(page)
    site.wait_until_idle()
    page.reload()
    expect(page.locator("#editor-state")).to_contain_text("crf v2")
    expect_pairs(page, " ".join(PAIRS[20]))

    correct_a_gold_link(page)

    evaluate(page, site, "terms", "crf")
    expect(page.get_by_role("region", name="Scores")).to_contain_text(re.compile(r"Macro F1 0\.\d{3}"))
    missed = page.locator("[data-count=sentence-fn]")
    missed.click()
    expect(page.locator("#items dl")).to_have_count(int(missed.inner_text()))

    evaluate(page, site, "identifiers", "pm")
    page.locator("[data-count=fn]").click()
    expect(page.locator("#items")).to_contain_text("likelihood")

    go(page, "Project")
    page.get_by_text("Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Labels and gold").click()
    lines = [json.loads(line) for line in Path(download.value.path()).read_bytes().splitlines()]
    own = [line for line in lines if line["document"] == "Shorthand"]
    marked = [tuple(line["text"][s["start"] : s["end"]] for s in line.get("spans", [])) for line in own]
    assert marked == PAIRS[:20] + [()] * 10
    assert "likelihood" in [entry["definiens"] for line in lines for entry in line.get("identifiers", [])]
    assert "Traceback" not in site.log
