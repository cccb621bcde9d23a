import multiprocessing
import os

import pytest
from django.db.models.signals import post_migrate
from hypothesis import settings as hypothesis_settings

from defreview.cli import collect_garbage_seldom
from defreview.jobs import child

pytest_plugins = [
    "tests.support.cast",
    "tests.support.browser",
    "tests.support.site",
    "tests.support.checkpoints",
]

collect_garbage_seldom()
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
# Each child would spend longer loading its libraries than computing. The tests of a whole `site` still spawn.
child.START_METHOD = "forkserver"
multiprocessing.set_forkserver_preload(
    ["extraction.learning.selection", "sklearn.linear_model", "sklearn.svm", "sklearn_crfsuite"]
)
# Django would write its permissions again after every test that empties the database. The site uses none.
post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")

DATABASE_FIXTURES = {"db", "transactional_db", "live_server", "site"}


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path_factory):
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("files")


def pytest_addoption(parser):
    parser.addoption(
        "--postgresql", action="store_true", help="skip the tests rather than run them on SQLite"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Mark the tests that use the database, so that a second run can repeat just those on PostgreSQL."""
    for item in items:
        uses_it = DATABASE_FIXTURES.intersection(item.fixturenames) or item.get_closest_marker("django_db")
        # What a browser adds to the tests of the views does not depend on the database.
        if uses_it and "page_for" not in item.fixturenames and not item.get_closest_marker("one_database"):
            item.add_marker(pytest.mark.database)
    if config.getoption("--postgresql") and not os.environ.get("DEFREVIEW_TEST_DATABASE_URL"):
        reason = "no PostgreSQL server in DEFREVIEW_TEST_DATABASE_URL"
        if os.environ.get("CI") == "true":
            raise pytest.UsageError(f"CI must provide this: {reason}")
        for item in items:
            item.add_marker(pytest.mark.skip(reason))
