import pytest

from tests.support.tiny_stanza import train_tiny_stanza


@pytest.fixture(scope="session")
def tiny_stanza(tmp_path_factory):
    return train_tiny_stanza(tmp_path_factory.mktemp("stanza"))
