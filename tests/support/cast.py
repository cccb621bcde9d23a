"""The fixed cast: one project, one member per role, and an outsider."""

import pytest

from defreview.accounts.models import Membership, Project, Role, User
from defreview.accounts.services import contributor_of, project_create

PASSWORD = "a long enough phrase"


def make_user(name, project=None, *roles):
    user = User.objects.create_user(name, password=PASSWORD)
    contributor_of(user)
    if project:
        Membership.objects.create(project=project, user=user, roles=list(roles))
    return user


@pytest.fixture
def project(db):
    """Its queue is in plain document order, so that tests know which sentence comes next."""
    project = project_create(name="Algebra")
    project.queue_order, project.random_share = Project.Order.DOCUMENT, 0
    project.save()
    return project


@pytest.fixture
def lead(project):
    """Holds all three roles, as whoever makes a project does."""
    return make_user("lead", project, *Role.values)


@pytest.fixture
def annotator(project):
    return make_user("annotator", project, Role.ANNOTATOR)


@pytest.fixture
def expert(project):
    return make_user("expert", project, Role.EXPERT)


@pytest.fixture
def outsider(db):
    """The lead of another project."""
    return make_user("outsider", project_create(name="Elsewhere"), *Role.values)
