"""What docs/interfaces.md promises is there, and no package offers what it does not list."""

import re
from importlib import import_module

from django.urls import resolve

from tests.support.needs import ROOT

PROMISES = (ROOT / "docs" / "interfaces.md").read_text(encoding="utf-8")


def test_the_packages_offer_the_listed_names():
    rows = re.findall(r"^\| `((?:annotation|extraction)\.\w+)` \| (.+) \|$", PROMISES, re.MULTILINE)
    assert len(rows) == 6
    for package, names in rows:
        module = import_module(package)
        assert module.__all__ == re.findall(r"\w+", names)
        assert all(hasattr(module, name) for name in module.__all__)


def test_the_listed_addresses_lead_somewhere():
    addresses = re.findall(r"`(/[^`]*)`", PROMISES)
    views = {resolve(address.replace("/N/", "/1/")).view_name for address in addresses}
    assert len(views) == len(addresses) > 10
