"""axe-core on every screen. The screens are found by asking every route, so a new one cannot be left out."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from defreview.accounts.passwords import reset_create
from defreview.accounts.services import invitation_create
from tests.support.busy import fill, numbers_for
from tests.support.editor import token
from tests.support.routes import PROJECT, address

SERIOUS = """async options => (await axe.run(document, {resultTypes: ["violations"], ...options})).violations
    .filter(violation => ["serious", "critical"].includes(violation.impact))
    .map(violation => `${violation.id}: ${violation.nodes.slice(0, 3).map(node => node.target)}`)"""
# The themes differ in colours alone.
RULES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}


def violations(page, name):
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    found = []
    for theme, rules in RULES.items():
        page.emulate_media(color_scheme=theme)
        found += [f"{name}, {theme}: {each}" for each in page.evaluate(SERIOUS, rules)]
    return found


def is_screen(client, url):
    response = client.get(url)
    return response.status_code == 200 and not response.streaming and response.text.startswith("<!doctype")


def test_no_screen_has_a_serious_violation(client, page_for, settings, project, lead, annotator):
    settings.PARSER = "none"
    ids = fill(project, lead)
    client.force_login(lead)
    urls = [address(project, route, number) for route in PROJECT for number in numbers_for(route, ids)]
    urls += [address(project, route) + "?q=ring" for route in ("search/", "search/review/")]
    urls += ["/", "/corpora/", "/password/", "/tokens/", "/api/v1/docs"]
    screens = [url for url in urls if is_screen(client, url)]
    assert len(screens) > 40
    public = [f"/join/{invitation_create(project=project, roles=['expert'])}/", "/join/used/", "/sign-in/"]
    public.append(f"/reset/{reset_create(user=annotator, issued_by=lead)}/")

    page, found = page_for(lead, reduced_motion="reduce"), []
    for url in [*screens, "/nowhere/"]:
        page.goto(url)
        if url.endswith(("label/", "review/?q=ring")):
            expect(token(page, 0)).to_be_visible()
        found += violations(page, url)
    page.goto(address(project, "label/"))
    expect(token(page, 0)).to_be_visible()
    for key in "?gf":
        page.keyboard.press(key)
        expect(page.locator("dialog[open]")).to_be_visible()
        found += violations(page, f"the dialog of {key}")
        page.keyboard.press("Escape")
    page.context.clear_cookies()
    for url in public:
        page.goto(url)
        found += violations(page, url)
    assert found == []


def test_a_violation_would_be_found(page_for, lead):
    page = page_for(lead)
    page.goto("/")
    page.locator("h1").evaluate("heading => heading.style.color = '#222'")
    assert violations(page, "/") == ["/, dark: color-contrast: h1"]
