"""Correcting the published gold, and what that does to a run's score."""

from playwright.sync_api import expect

from annotation.corpora.models import Formula
from defreview.accounts.models import Membership, Project, Role
from tests.support.commands import command
from tests.support.editor import expect_status, press
from tests.support.needs import shared_path
from tests.support.wikimedia import wikimedia  # noqa: F401

ARTICLE = "Multivariate_normal_distribution"
# A run that the imported gold rejects whole: the right spelling, an item's id, and a synonym.
RUN = [(r"\mu_{y}", "y component of mean"), (r"\mu_{x}", "Q19033"), (r"\sigma_{x}", "spread along x")]


def expect_counts(page, tp, fp):
    expect(page.locator("[data-count=tp]")).to_have_text(str(tp))
    expect(page.locator("[data-count=fp]")).to_have_text(str(fp))


def open_identifier(page, formula, identifier):
    page.goto(f"/p/identifier-gold/gold/formulae/{formula.pk}/?identifier={identifier}")
    expect(page.locator("#gold-formula .lit").first).to_be_visible()


def score_again(page, version):
    page.get_by_label("Version of the gold").select_option(version)
    page.get_by_role("button", name="Score again").click()


def test_corrections_change_the_score_on_the_new_version_only(page_for, expert, wikimedia):  # noqa: F811
    command("corpora", "add", "identifier-gold", "--from", shared_path("data"))
    project = Project.objects.get(slug="identifier-gold")
    Membership.objects.create(project=project, user=expert, roles=[Role.EXPERT])
    formula = Formula.objects.get(external_id="63")
    page = page_for(expert)

    page.goto("/p/identifier-gold/evaluation/")
    page.get_by_text("Or score another system's CSV").click()
    rows = "".join(f"63,{ARTICLE},{identifier},{definiens}\n" for identifier, definiens in RUN)
    page.set_input_files("[name=file]", {"name": "run.csv", "mimeType": "text/csv", "buffer": rows.encode()})
    page.get_by_role("button", name="Score").click()
    expect_counts(page, tp=0, fp=3)
    report = page.url

    open_identifier(page, formula, r"\mu_{y}")
    press(page, "e")
    expect(page.locator("#gold-entry")).to_have_value("y combonent of mean")
    page.locator("#gold-entry").fill("y component of mean")
    press(page, "Enter")
    expect_status(page)

    open_identifier(page, formula, r"\mu_{x}")
    press(page, "w")
    page.locator("#gold-entry").fill("arithmetic")
    expect(page.locator("#gold-items [aria-selected=true]")).to_contain_text("Q19033")
    press(page, "Enter")
    expect_status(page)

    page.goto(report)
    page.get_by_role("listitem").filter(has_text="spread along x").get_by_role("button").click()
    expect(page.get_by_text("accepted in “synonyms-1”")).to_be_visible()
    expect_counts(page, tp=0, fp=3)

    score_again(page, "synonyms-1")
    expect_counts(page, tp=3, fp=0)
    expect(page.get_by_text("This gold was corrected against run")).to_be_visible()
    score_again(page, "imported")
    expect_counts(page, tp=0, fp=3)
