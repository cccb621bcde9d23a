from defreview.accounts.models import Role

A, E, L = Role.values
ROUTES = {}


def fill(project, lead):
    return {}
