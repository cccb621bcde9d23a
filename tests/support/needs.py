"""Tests that need something outside the checkout skip without it, except in CI, where they fail."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def lacking(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(f"CI must provide this: {reason}", pytrace=False)
    pytest.skip(reason)


def shared_path(relative):
    """A file or folder of the test data, which is too large, and not ours, to keep in the repository."""
    path = Path(os.environ.get("DEFREVIEW_TEST_DATA", ROOT.parent / "shared")) / relative
    if not path.exists():
        lacking(f"no {relative} under DEFREVIEW_TEST_DATA")
    return path
