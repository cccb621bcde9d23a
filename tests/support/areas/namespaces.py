import json

from defreview.accounts.models import Role
from extraction.learning.namespaces.services import published_import

A, E, L = Role.values
ROUTES = {
    (E, L): "namespaces/ namespaces/N/",
    (L,): "namespaces/discover/ namespaces/import/ namespaces/remove/",
}


def fill(project, lead):
    relation = {"identifier": r"\sigma", "top_definition": "stress", "all_definitions": ["stresses"]}
    entry = {"document_title": "Motion", "purity": 0.5, "namespace_relations": [relation]}
    survey = published_import(project=project, data=json.dumps([entry]).encode(), name="nd.json")
    return {"namespaces/": [survey.namespaces.get().pk]}
