"""Real Chromium. Every page fails its test on a script error, a CSP violation or a server error."""

import pytest
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.support.chromium import find_chromium
from tests.support.needs import lacking

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        path = find_chromium(playwright)
        if path is None:
            lacking("no Chromium on the PATH or in DEFREVIEW_TEST_CHROMIUM")
        chromium = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield chromium
        chromium.close()


@pytest.fixture
def new_context(browser):
    """Make browser contexts (a person's browser each), which are watched and closed."""
    contexts, faults = [], []

    def note_violation(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def note_server_error(response):
        if response.status == 500:
            faults.append(f"500 from {response.url}")

    def make(**options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options})
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", note_violation)
        context.on("response", note_server_error)
        contexts.append(context)
        return context

    yield make
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page_for(live_server, new_context):
    """`page_for(user)` is a page of the live server, signed in; options go to Playwright's context."""

    def make(user, **options):
        client = Client()
        client.force_login(user)
        context = new_context(base_url=live_server.url, **options)
        name = settings.SESSION_COOKIE_NAME
        context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        return context.new_page()

    return make
