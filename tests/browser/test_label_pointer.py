from playwright.sync_api import expect

from tests.support.editor import (
    centre,
    click,
    drag,
    drag_over,
    expect_pairs,
    expect_status,
    open_label,
    token,
)
from tests.support.labelling import RING, add_sentences, suggest, training_data


def test_drags_give_the_same_spans_in_both_directions(page_for, project, annotator):
    text = r"If $\frac{a}{b}$ is a ratio, b is the divisor."
    rows = add_sentences(project, text, text)
    page = open_label(page_for(annotator), project)
    for drags in (((1, 4), (8, 9)), ((4, 1), (9, 8))):
        expect(page.locator(".words .katex")).to_be_visible()
        page.evaluate("document.fonts.ready")
        for first, last in drags:
            drag_over(page, first, last)
        click(page, "save")
    expect_status(page)
    forward, backward = (row.annotations.get().labels for row in rows)
    assert forward == backward
    assert forward["links"] == [{"term": 1, "definition": 0}]
    assert training_data(project) == {text: [r"definition: $\frac{a}{b}$ is a ratio", "term: the divisor"]}


def test_the_mouse_alone_marks_moves_relabels_and_removes(page_for, project, annotator):
    suggest(add_sentences(project, RING)[0], "two")
    page = page_for(annotator)
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    open_label(page, project)
    page.get_by_role("button", name="Remove pair 1").click()
    drag_over(page, 1, 1)
    drag_over(page, 3, 4)
    expect_pairs(page, "ring a set")
    x, y = centre(page.locator(".handle").last)
    end = token(page, 7).bounding_box()
    drag(page, (x, y), (end["x"] + end["width"], y))
    expect_pairs(page, "ring a set with two operations")
    token(page, 1).click()
    click(page, "definition")
    expect_pairs(page, "no term linked ring", "no term linked a set with two operations")
    click(page, "clear")
    click(page, "term")
    click(page, "save")
    expect_status(page)
    assert training_data(project) == {RING: ["term: ring", "definition: a set with two operations"]}
    assert not [address for address in loaded if "/vendor/" in address]


def test_touch_on_a_narrow_screen(page_for, project, annotator):
    text = "In 𝔽 an abelian  group is a group whose operation commutes."
    add_sentences(project, text)
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    page = open_label(page_for(annotator, **phone), project)
    for first, last, label in ((3, 4, "term"), (10, 6, "definition")):
        token(page, first).tap()
        token(page, last).tap()
        page.locator(f"[data-command={label}]").tap()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator("[data-command=save]").tap()
    expect_status(page)
    assert training_data(project) == {
        text: ["term: abelian  group", "definition: a group whose operation commutes"]
    }
