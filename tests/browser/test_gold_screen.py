"""The Gold screen, as experts use it."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotation.corpora.markup import sentence_html
from annotation.corpora.models import Flag
from annotation.gold.models import Change
from annotation.gold.selectors import document_meanings
from defreview.accounts.models import Role
from tests.support.cast import make_user
from tests.support.editor import expect_sentence, open_label
from tests.support.gold_article import add_article, add_candidates, decide, gold_of, place_of, wordings
from tests.support.wikimedia import wikimedia  # noqa: F401

HOSTILE = ["<script>alert(1)</script>", "=1+1", r"\href{javascript:x}{y}"]


@pytest.fixture
def text(project):
    article = add_article(project)
    add_candidates(article)
    return article


@pytest.fixture
def screen(page_for, project, text, expert):
    def show(fid=0, query="", user=expert, **options):
        page = page_for(user, **options)
        page.goto(reverse("gold:formula", args=[project.slug, text.formulae[fid].pk]) + query)
        expect(page.locator("#gold-formula .lit").first).to_be_visible()
        return page

    return show


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def saved(page):
    expect(page.locator("#save-status")).to_have_attribute("data-state", "saved")


def at_formula(page, fid):
    expect(page.locator("h1")).to_contain_text(f"formula {fid}")


def first_of(held, page):
    """The page may not have sent the request yet, and handlers run only while Playwright is waited on."""
    for _ in range(1000):
        if held:
            return held[0]
        page.wait_for_timeout(20)
    raise AssertionError("The page sent no edit.")


def word(page, text):
    return page.locator("#gold-evidence [data-token]").get_by_text(text, exact=True).first


def definientia(text, fid, row):
    return gold_of(text, fid).meanings[row].definientia


def test_a_candidate_shows_its_origin_and_an_inferred_one_is_saved_as_inferred(screen, text):
    page = screen(2)
    read, inferred = page.locator("#gold-candidates li").all()
    expect(read).to_contain_text("momentum in text")
    expect(inferred).to_contain_text("pressure inferred from the letter's usual meaning in physics")
    press(page, "2")
    expect(page.locator("#gold-rows li").first).to_contain_text("inferred")
    saved(page)
    assert [(each.text, each.evidence) for each in definientia(text, 2, 0)] == [("pressure", "inferred")]


def test_keys_typed_ahead_of_a_slow_server_reach_their_own_rows(screen, text):
    page = screen()
    held = []
    page.route("**/edit/", lambda route: held.append(route) if not held else route.continue_())

    press(page, "Enter 1 a Enter Enter Enter")  # E, m for the whole document, c; complete
    press(page, "Enter Enter")  # c, as in the formula before; complete
    press(page, "t")
    page.keyboard.type("impulse x")
    press(page, "Enter i Enter 1 Shift+2 Enter")  # p, inferred; two for v; complete
    press(page, "k t")
    page.keyboard.type("slope")
    press(page, "Enter j n j x Enter")  # an exception for m; y; x; complete
    at_formula(page, 0)
    first_of(held, page).continue_()

    expect(page.locator("#gold-end")).to_be_visible()
    assert [wordings(text, fid) for fid in range(4)] == [
        {"E": ["energy"], "m": ["rest mass"], "c": ["speed of light"]},
        {"c": ["speed of light"]},
        {"p": ["impulse x"], "m": ["rest mass"], "v": ["velocity", "component"]},
        {"m": ["slope"], "y": "meaningless", "x": "struck"},
    ]
    assert all(gold_of(text, fid).complete for fid in range(4))
    assert [meaning.identifier for meaning in document_meanings(text)] == ["m"]
    assert definientia(text, 2, 0)[0].evidence == "inferred"
    assert definientia(text, 3, 0)[0].place == place_of(text, "slope")

    press(page, "u u u u u")
    at_formula(page, 2)
    expect(page.locator("#gold-state")).to_have_text("not complete")
    assert wordings(text, 3) == {}


def test_the_identifier_lights_up_and_words_are_selected_by_mouse_or_keys(screen, text):
    page = screen()
    page.locator("#gold-formula [data-identifier=m]").click()
    expect(page.locator("#gold-formula .lit")).to_have_text("m")
    expect(page.locator("#gold-evidence .home .lit")).to_have_text("m")
    expect(page.locator("#gold-evidence .mention")).to_have_text("m")

    word(page, "mass").drag_to(word(page, "the"))
    page.get_by_role("button", name="Use").click()
    saved(page)
    # The sentence has a letter outside the Basic Multilingual Plane before these words.
    assert [(each.text, each.place) for each in definientia(text, 0, 1)] == [
        ("the rest mass", place_of(text, "the rest mass"))
    ]

    press(page, "s ArrowRight ArrowRight Shift+ArrowRight Shift+Enter")
    saved(page)
    assert wordings(text, 0)["m"] == ["the rest mass", "the body"]

    page.get_by_role("button", name="Add “body”").click()
    page.locator("#gold-meanings").get_by_text("the rest mass").click()
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Mend").click()
    page.locator("#gold-entry").fill("a body")
    page.get_by_role("button", name="Save").click()
    saved(page)
    assert wordings(text, 0)["m"] == ["a body", "body"]


def test_a_finger_selects_words_on_a_narrow_screen(screen, text):
    page = screen(1, has_touch=True, is_mobile=True, viewport={"width": 360, "height": 700})
    word(page, "light").tap()
    word(page, "vacuum").tap()
    page.get_by_role("button", name="Use").tap()
    page.locator("#gold-confirm").tap()
    at_formula(page, 2)
    assert wordings(text, 1) == {"c": ["light in a vacuum"]}
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_missed_identifiers_flags_reasons_and_reverts_keep_text_as_text(screen, text):
    page = screen(1)
    press(page, "m")
    page.keyboard.type("k_B\nr" + HOSTILE[0] + "\n")
    for hostile in HOSTILE:
        page.keyboard.type("t" + hostile)
        press(page, "Shift+Enter")
    page.keyboard.type("f" + HOSTILE[0] + "\n")

    history = page.locator("#gold-history")
    expect(history.locator("li").first).to_contain_text(f"flag {HOSTILE[0]}")
    expect(history.locator("q")).to_have_text(HOSTILE[0])
    expect(page.locator("#gold-meanings .words")).to_have_text(HOSTILE)
    expect(page.locator("#gold script, #gold a[href^=javascript]")).to_have_count(0)
    assert wordings(text, 1) == {"c": "open", "k_{B}": HOSTILE}

    history.get_by_role("button", name="Revert").first.click()
    expect(history.locator("del .words")).to_have_text(HOSTILE[2])
    history.get_by_role("button", name="Resolve").click()
    saved(page)
    assert wordings(text, 1)["k_{B}"] == HOSTILE[:2]
    assert Flag.objects.get().resolved_at


def test_a_stale_change_is_shown_kept_over_a_reload_and_settled(screen, project, text):
    page = screen(1)
    decide(text, make_user("colleague", project, Role.EXPERT), 1, "c", "celerity", reason="as they say")
    press(page, "1 Enter")

    dialog = page.locator("#gold-conflicts")
    expect(dialog).to_contain_text(
        "colleague changed this while you had it open. Their reason: “as they say”"
    )
    press(page, "Enter 2 x")
    page.reload()
    expect(dialog.locator("dd")).to_have_text(["celerity", "speed of light"])
    at_formula(page, 1)
    assert wordings(text, 1) == {"c": ["celerity"]}

    dialog.get_by_role("button", name="Keep both").click()
    saved(page)
    assert wordings(text, 1) == {"c": ["celerity", "speed of light"]}


def test_edits_outlive_a_dead_server_and_keys_for_an_unseen_formula_are_not_used(screen, text):
    page = screen(1)
    held = []
    page.route("**/edit/", lambda route: route.abort() if held else held.append(route))
    press(page, "1 Enter x")
    at_formula(page, 1)
    first_of(held, page).abort()
    expect(page.locator("#toast")).to_contain_text("not used")
    assert not Change.objects.exists()

    page.unroute("**/edit/")
    page.reload()
    expect(page.locator("#gold-state")).to_have_text("complete")
    assert wordings(text, 1) == {"c": ["speed of light"]}


def test_items_are_proposed_by_links_and_found_by_typing(screen, text, wikimedia):  # noqa: F811
    wikimedia.add_page("Mass", item="Q11423")
    page = screen(0, "?identifier=m")
    expect(page.locator("#gold-candidates")).to_contain_text("rest mass Wikidata: mass")
    press(page, "1 j 1 w")
    expect(page.locator("#gold-items [aria-selected=true]")).to_contain_text(
        "massless particles in a vacuumalso light speed"
    )
    press(page, "Enter k k t")
    page.keyboard.type("ener")
    expect(page.locator("#gold-items")).to_contain_text("Q11379")
    press(page, "ArrowDown Enter")
    saved(page)
    assert [(each.text, each.wikidata) for row in range(3) for each in definientia(text, 0, row)] == [
        ("energy", "Q11379"),
        ("rest mass", "Q11423"),
        ("speed of light", "Q2111"),
    ]


def test_a_pasted_item_is_saved_whatever_the_service_does(screen, text, wikimedia):  # noqa: F811
    page = screen(1)
    field, notice = page.locator("#gold-entry"), page.locator("#gold-search-notice")

    def linked():
        field.press("Enter")
        saved(page)
        return [(each.text, each.wikidata) for each in definientia(text, 1, 0)]

    for pasted in ("Q11423", "https://www.wikidata.org/wiki/Q11423", "http://www.wikidata.org/entity/Q11423"):
        field.fill(pasted)
        expect(page.locator("#gold-items strong")).to_have_text(["mass"])
        assert linked() == [("mass", "Q11423")]

    for status, words in [(403, "refused the request"), (429, "is busy")]:
        wikimedia.fail(status)
        field.fill(f"Q{status}")
        expect(notice).to_contain_text(words)
        assert linked() == [("", f"Q{status}")]

    wikimedia.recover()
    wikimedia.hang()
    with page.expect_request("**/items/?q=Q2111"):
        field.fill("Q2111")
    assert linked() == [("", "Q2111")]
    with page.expect_response("**/items/?q=Q2111"):
        wikimedia.recover()


def test_a_lead_reads_and_cannot_edit(screen, project):
    page = screen(user=make_user("reader", project, Role.LEAD))
    expect(page.locator("#gold-entry")).to_be_hidden()
    press(page, "1 x Enter")
    at_formula(page, 1)
    assert not Change.objects.exists()


def test_the_document_screen_shows_meanings_also_in_a_sentence_drawn_again(page_for, project, text, expert):
    decide(text, expert, 0, "m", "inertia")
    page = page_for(expert)
    page.goto(reverse("labels:document", args=[project.slug, text.row.pk]))
    sentence, note = page.locator("[data-sentence]").first, page.locator("#notation")

    sentence.locator(".math.noted").hover()
    expect(note.locator(".words")).to_have_text(["energy", "inertia", "speed of light"])
    expect(note.locator(".suggested")).to_have_count(2)

    sentence.evaluate("(node, html) => (node.innerHTML = html)", sentence_html(text.pure.sentences[0]))
    expect(sentence.locator("i .noted")).to_have_text("m")
    sentence.locator("i .noted").focus()
    expect(note.locator(".words")).to_have_text(["inertia"])
    press(page, "g")
    expect(page.locator("#gold-rows [aria-selected=true]")).to_have_attribute("data-identifier", "m")


def test_an_edit_that_is_not_settled_does_not_stop_labelling(screen, project, text, lead, expert):
    page = screen(user=lead)
    decide(text, expert, 0, "E", "work")
    press(page, "1")
    expect(page.locator("#save-status")).to_have_attribute("data-state", "refused")
    open_label(page, project)
    expect_sentence(page, text.sentences[0])
