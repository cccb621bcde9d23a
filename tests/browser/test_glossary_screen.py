from playwright.sync_api import expect

from tests.support.glossary import add_marked, listed
from tests.support.jobs import run_queued_jobs


def test_a_lead_finds_a_term_rewords_it_merges_it_and_takes_that_back(page_for, project, lead):
    marked = (
        "A [ring] is {a set with two operations}.",
        "A [rng] is {a ring without $1_R$}.",
        "A [loop] is {a path}.",
    )
    add_marked(project, "Rings", *marked)
    page = page_for(lead)
    page.goto("/p/algebra/glossary/")
    expect(page.get_by_text("The glossary is being built")).to_be_visible()
    run_queued_jobs(only="build-glossary")
    expect(page.locator(".headword a")).to_have_text(["loop", "ring", "rng"])
    expect(page.locator(".gloss .katex")).to_have_count(1)

    page.keyboard.press("/")
    page.keyboard.insert_text("ring")
    expect(page.locator(".headword a")).to_have_text(["ring", "rng"])
    for key in ("ArrowDown", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("rng")
    page.get_by_text("Reword").click()
    page.get_by_label("The definition in better words").fill("a ring with no unit")
    page.get_by_role("button", name="Choose it in these words").click()
    expect(page.locator(".gloss")).to_have_text("a ring with no unit")

    page.wait_for_load_state()
    page.get_by_text("Merge", exact=True).click()
    page.get_by_label("The entry to merge it into").fill("rin")
    page.get_by_role("button", name="ring a set").click()
    expect(page.locator(".gloss")).to_have_text(["a ring with no unit", "a set with two operations"])
    page.get_by_role("button", name="Undo: Merged").click()
    expect(page.locator("h1")).to_have_text("rng")
    assert listed(project)["rng"] == ["a ring with no unit"]
