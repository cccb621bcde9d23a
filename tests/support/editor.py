"""The span editor in a browser, as a person uses it."""

from django.urls import reverse
from playwright.sync_api import expect


def open_label(page, project):
    page.goto(reverse("labels:label", args=[project.slug]))
    expect(page.locator("#editor")).to_be_visible()
    return page


def open_document(page, sentence):
    """With the editor open on that sentence."""
    page.goto(reverse("labels:sentence", args=[sentence.project.slug, sentence.pk]))
    expect_sentence(page, sentence)
    return page


def press(page, keys):
    for key in keys.split():
        page.keyboard.press({"<": "ArrowLeft", ">": "ArrowRight", ">>": "Shift+ArrowRight"}.get(key, key))


def token(page, index):
    return page.locator("#editor .words .token").nth(index)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def drag_over(page, first, last):
    """From one token to another, or a little way inside one."""
    (x, y), end = centre(token(page, first)), centre(token(page, last))
    drag(page, (x - 8 * (first == last), y), end)


def click(page, command):
    page.locator(f"#editor [data-command={command}]").click()


def expect_sentence(page, sentence):
    expect(page.locator("#editor")).to_have_attribute("data-sentence-id", str(sentence.pk))


def expect_words(page, text):
    expect(page.locator("#editor .words")).to_have_text(text)
    expect(page.locator("#editor")).not_to_have_attribute("aria-busy", "true")


def expect_pairs(page, *pairs):
    """The list under the sentence, each as its term and then its definition."""
    expect(page.locator("#editor .pairs .pair")).to_have_text(list(pairs))


def expect_status(page, state="saved"):
    expect(page.locator("#save-status")).to_have_attribute("data-state", state)
