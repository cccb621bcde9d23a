import pytest


@pytest.fixture(autouse=True)
def no_parser(settings):
    settings.PARSER = "none"
