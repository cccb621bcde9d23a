"""Where Chromium is. Run as a program, it exits with 1 if there is none."""

import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

# The headless shell opens a window in a fraction of the time.
NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def find_chromium(playwright):
    named = os.environ.get("DEFREVIEW_TEST_CHROMIUM")
    paths = (named, *map(shutil.which, NAMES), playwright.chromium.executable_path)
    return next((path for path in paths if path and Path(path).exists()), None)


if __name__ == "__main__":
    with sync_playwright() as started:
        sys.exit(find_chromium(started) is None)
