import pytest

from defreview.accounts.models import Role
from tests.support.cast import make_user
from tests.support.gold_article import add_article
from tests.support.wikimedia import wikimedia  # noqa: F401


@pytest.fixture
def text(project):
    return add_article(project)


@pytest.fixture
def colleague(project):
    return make_user("colleague", project, Role.EXPERT)
