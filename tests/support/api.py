"""Calling the API as a user, and a project in which every operation has something to work on."""

import hashlib
import json
import uuid
from types import SimpleNamespace

from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from annotation.gold.services import version_create
from defreview.accounts.tokens import token_create
from extraction.learning.models import ModelVersion
from extraction.ondemand.services import extraction_enqueue
from extraction.reports.models import Run
from extraction.terms import FEATURE_VERSION
from tests.support.gold_article import add_article, add_candidates


class Caller:
    """Paths that start with a slash are under the API's root, and the others under the project."""

    def __init__(self, user, project=None):
        self.token = token_create(user=user, name="test") if user else ""
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"} if user else {})
        self.project = project

    def address(self, path):
        return "/api/v1" + (path if path.startswith("/") else f"/projects/{self.project.slug}/{path}")

    def send(self, method, path, body=None):
        if isinstance(body, dict) and "files" in body:
            files = [SimpleUploadedFile(name, data) for name, data in body["files"].items()]
            return self.client.post(self.address(path), body | {"files": files})
        data = body if isinstance(body, str | bytes) else "" if body is None else json.dumps(body)
        return self.client.generic(method, self.address(path), data, "application/json")

    def get(self, path, status=200, /, **query):
        return answer_of(self.client.get(self.address(path), query), status)

    def post(self, path, body=None, status=200):
        return answer_of(self.send("POST", path, body), status)

    def items(self, path, **query):
        return self.get(path, **query)["items"]


def answer_of(response, status):
    """The JSON, a file's bytes, or an error's message."""
    assert response.status_code == status, response.getvalue()
    if status >= 400:
        [(key, message)] = response.json().items()
        assert key == "error" and isinstance(message, str)
        return message
    return response.getvalue() if response.streaming or status == 204 else response.json()


def new_id():
    return str(uuid.uuid4())


def add_model_version(project, number, **fields):
    """A row to list and choose. It has no model in its file."""
    usual = {
        "task": "terms",
        "name": "crf",
        "parser": "spacy 3",
        "file": ContentFile(b"none", "model.zip"),
        "sha256": hashlib.sha256(b"none").hexdigest(),
        "feature_version": str(FEATURE_VERSION),
        "labels_read_at": timezone.now(),
    }
    numbers = dict.fromkeys(("position", "examples", "seed", "score", "rival_score"), 0)
    return ModelVersion.objects.create(project=project, number=number, won=True, **usual | numbers | fields)


def add_run(project):
    return Run.objects.create(
        project=project, task="terms", model="rules", position=0, size=1, scores={"macro_f1": 1}
    )


def furnish(project, user):
    text = add_article(project)
    add_candidates(text)
    add_model_version(project, 1)
    version_create(project=project, name="first", author=user.contributor)
    extraction = extraction_enqueue(project=project, user=user, text="A ring is a set.", format="text")
    return SimpleNamespace(
        project=project.slug,
        document=text.row.pk,
        sentence=text.sentences[0].public_id,
        formula=text.formulae[0].pk,
        id=project.batches.get().pk,
        job=extraction.job_id,
        extraction=extraction.pk,
        evaluation=add_run(project).pk,
        task="terms",
    )
