"""Weighs the Label page, and times each press of Enter until the next sentence is painted, in Chromium.

python benchmarks/key_press.py W00_dataset.zip FOLDER [--chromium PATH]
"""

import argparse
import shutil
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Browser, Page, sync_playwright
from team_site import SLUG, Member, Site, team_site

# Quicker than anybody reads.
PAUSE_MS = 250
DELAY_MS = 200
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# A message posted in an animation frame arrives once that frame has been painted.
STOPWATCH = """
window.waits = [];
addEventListener("keydown", (event) => {
  const shown = () => document.getElementById("editor").dataset.sentenceId;
  const before = shown();
  const channel = new MessageChannel();
  channel.port1.onmessage = () => waits.push(performance.now() - event.timeStamp);
  const isNew = () => shown() && shown() !== before;
  const look = () => (isNew() ? channel.port2.postMessage(0) : requestAnimationFrame(look));
  requestAnimationFrame(look);
}, true);
"""
FETCHED = """["navigation", "resource"].flatMap((kind) => performance.getEntriesByType(kind))
  .map((entry) => [entry.name, entry.transferSize])"""


def label_page(browser: Browser, site: Site, member: Member) -> Page:
    """With an empty cache."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.add_cookies([{"name": "defreview_session", "value": member.session, "url": site.address}])
    context.add_init_script(STOPWATCH)
    page = context.new_page()
    page.goto(f"{site.address}/p/{SLUG}/label/", wait_until="networkidle")
    page.locator("#editor[data-state=ready]").wait_for()
    return page


def weigh(page: Page) -> None:
    fetched = page.evaluate(FETCHED)
    katex = sum("katex" in name for name, _ in fetched)
    kilobytes = sum(size for _, size in fetched) / 1000
    print(f"The Label page, cold: {kilobytes:.0f} KB in {len(fetched)} requests, {katex} of them for KaTeX")


def press(title: str, page: Page, site: Site, presses: int, delay: int) -> None:
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    conditions = {"offline": False, "latency": delay, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", conditions)
    busy = 0
    for number in range(presses):
        page.keyboard.press("Enter")
        page.wait_for_timeout(PAUSE_MS)
        while page.evaluate("waits.length") <= number:
            page.wait_for_timeout(PAUSE_MS)
        busy += bool(site.query("SELECT id FROM jobs_job WHERE status = 'running'"))
    page.locator("#save-status[data-state=saved]").wait_for()
    waits = page.evaluate("waits")
    figures = "".join(
        f"{each:>9.1f}"
        for each in (median(waits), quantiles(waits, n=20, method="inclusive")[-1], max(waits))
    )
    print(f"{title:<20}{delay:>9}{figures}{busy / presses:>16.0%}", flush=True)
    page.context.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("w00", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--chromium", default=shutil.which("chromium"), help="default: Playwright's own")
    parser.add_argument("--presses", type=int, default=100, help="in each of the four runs")
    options = parser.parse_args()
    with team_site(options.w00, options.folder / "2000") as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=options.chromium, args=QUIET)
        pages = (label_page(browser, site, member) for member in site.members[1:])
        weigh(first := next(pages))
        first.context.close()
        print(f"{'':<20}{'delay ms':>9}{'p50 ms':>9}{'p95 ms':>9}{'max ms':>9}{'a job running':>16}")
        for title, retrain_after in (("No retraining", 0), ("Retraining", 1)):
            site.query(f"UPDATE accounts_project SET retrain_after = {retrain_after}")
            for delay in (0, DELAY_MS):
                press(title, next(pages), site, options.presses, delay)
        ((trained,),) = site.query("SELECT COUNT(*) FROM learning_modelversion")
        print(f"{trained} models were trained meanwhile.")


if __name__ == "__main__":
    main()
