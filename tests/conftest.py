import pytest
from hypothesis import settings as hypothesis_settings

pytest_plugins = ["tests.support.cast", "tests.support.browser"]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path_factory):
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("files")


def pytest_collection_modifyitems(items):
    """Mark the tests that use the database, so that a second run can repeat just those on PostgreSQL."""
    for item in items:
        fixtures = {"db", "transactional_db", "live_server"}
        if fixtures.intersection(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker(pytest.mark.database)
