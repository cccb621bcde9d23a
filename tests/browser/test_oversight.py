from playwright.sync_api import expect

from annotation.labels.guidelines import guidelines_of
from tests.support.labelling import FIELD, RING, add_sentences, save
from tests.support.oversight import address, team


def test_a_lead_follows_a_disagreement_to_a_thread_and_the_guidelines(page_for, project, lead):
    ann, bob = team(project, "ann", "bob")
    ring, _ = add_sentences(project, RING, FIELD)
    save(ring, ann, "ring", "a set", seconds=4)
    save(ring, bob, "ring", "a set with two operations", seconds=6)
    page = page_for(lead)

    page.goto(address("progress", project))
    expect(page.get_by_role("img", name="Sentences a day")).to_be_visible()
    page.goto(address("agreement", project))
    page.locator("#by-label").locator("a[href$='on=definition']").click()
    expect(page.locator(".disagreement mark.definition")).to_have_text(["a set", "a set with two operations"])

    page.get_by_role("link", name="Rings").click()
    expect(page.locator("#editor")).to_be_visible()
    page.keyboard.press("c")
    page.get_by_label("Start a thread").fill("Where does it end?")
    page.get_by_role("button", name="Flag the sentence").click()
    page.get_by_label("Your reply").fill("After the operations.")
    page.get_by_role("button", name="Resolve").click()
    expect(page.get_by_role("button", name="Reopen", exact=True)).to_be_visible()
    expect(page.locator(".message")).to_contain_text(["Where does it end?", "After the operations."])

    page.goto(address("guidelines_edit", project))
    page.get_by_label("Markdown").fill("Take [all of $R$]{.definition}.")
    expect(page.locator("#preview mark.definition .katex")).to_have_count(1)
    expect(page.locator("#preview mark")).to_have_count(1)
    assert guidelines_of(project).version == 0
    page.get_by_role("button", name="Save as a new version").click()
    expect(page.get_by_role("status").filter(has_text="at version 1")).to_be_visible()

    page.goto(address("search", project))
    page.get_by_label("Words").fill("RING")
    page.get_by_label("State").select_option("open")
    page.get_by_role("button", name="Search").click()
    expect(page.locator("#hits .text")).to_have_text([FIELD])
    page.get_by_role("link", name="Review the hits").click()
    expect(page.locator("#sentence-words")).to_contain_text("commutative")
