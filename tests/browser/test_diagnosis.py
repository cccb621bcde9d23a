from playwright.sync_api import expect

from extraction.reports.diagnosis.models import Spot
from tests.support.jobs import run_queued_jobs
from tests.support.labelling import FIELD, RING, add_sentences


def test_a_lead_asks_why_and_then_judges_the_suggestions_by_key(page_for, settings, project, lead):
    settings.PARSER = "none"
    add_sentences(project, RING, FIELD)
    run_queued_jobs()
    page = page_for(lead)
    page.goto("/p/algebra/label/")
    page.get_by_role("link", name="Why?").click()
    expect(page.get_by_text("No worker is running")).to_be_visible()
    run_queued_jobs()
    expect(page.get_by_role("rowheader", name="TERM is a …")).to_be_visible()

    page.goto("/p/algebra/spot-checks/")
    page.get_by_role("button", name="Draw 100 suggestions of rules").click()
    page.wait_for_url("**/spot-checks/*/")
    for key, place in (("y", "2 of 2"), ("u", "1 of 2"), ("n", "2 of 2")):
        page.keyboard.press(key)
        expect(page.locator("#place")).to_have_text(place)
    page.reload()
    page.keyboard.press("m")
    expect(page.get_by_role("img", name="Precision")).to_contain_text("50.0%")
    assert list(Spot.objects.order_by("pk").values_list("verdict", flat=True)) == ["wrong", "mismarked"]
