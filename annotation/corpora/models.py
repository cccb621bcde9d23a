import secrets
import uuid
from typing import Any

from django.db import models

from annotation.corpora.folding import fold
from annotation.text import documents
from defreview.accounts.models import Contributor, Project


def new_sentence_id() -> str:
    return f"s_{secrets.token_hex(6)}"


class SearchTextField(models.TextField[str, str]):
    """Fills itself from the row's `text`, in bulk inserts too."""

    def pre_save(self, model_instance: Any, add: bool) -> str:
        folded = fold(model_instance.text)
        setattr(model_instance, self.attname, folded)
        return folded


class SourceFile(models.Model):
    """A file as it was given. One file may hold many documents."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="source_files")
    name = models.CharField(max_length=300)
    sha256 = models.CharField(max_length=64)
    file = models.FileField(max_length=300)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "sha256"], name="one_file_per_content")]

    def __str__(self) -> str:
        return self.name


class Document(models.Model):
    class State(models.TextChoices):
        # Hidden until all its rows are written.
        IMPORTING = "importing"
        READY = "ready"
        # Readable, but out of the queue, of training and of exports.
        ARCHIVED = "archived"
        DELETING = "deleting"

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="documents")
    source = models.ForeignKey(SourceFile, null=True, on_delete=models.SET_NULL, related_name="documents")
    title = models.CharField(max_length=500)
    content_hash = models.CharField(max_length=64)
    state = models.CharField(max_length=10, choices=State, default=State.IMPORTING)
    collection = models.BooleanField(default=False)
    sections = models.JSONField(default=list)
    metadata = models.JSONField(default=dict)
    # Rises whenever the sentences change, so that what was derived from them is known to be stale.
    revision = models.PositiveIntegerField(default=1)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "content_hash"],
                condition=models.Q(state__in=["ready", "archived"]),
                name="one_document_per_content",
            )
        ]

    def __str__(self) -> str:
        return self.title


class Sentence(models.Model):
    """Its text and tokens never change: a split, a join or new tokens retire it and make successors.

    `start` places it in the document, counted as if the imported sentences were joined by single spaces.
    Successors keep those places, so a document offset stays true whatever happens to the sentences.
    """

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="sentences")
    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="sentences", db_index=False)
    public_id = models.CharField(max_length=64, default=new_sentence_id)
    start = models.PositiveIntegerField()
    paragraph = models.PositiveIntegerField(default=0)
    section = models.PositiveIntegerField(null=True)
    text = models.TextField()
    # Folded in Python, because the two databases match letter case differently.
    # Its index differs by database, so migration 0002 makes it. SQLite drops it when it rebuilds this table.
    search_text = SearchTextField(default="")
    tokens = models.JSONField()
    # Rows of start, end, kind, target.
    marks = models.JSONField(default=list)
    metadata = models.JSONField(default=dict)
    # "Not a sentence": it stays in its document, and out of everything else.
    excluded = models.BooleanField(default=False)
    retired_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "public_id"], name="one_sentence_per_id")]
        indexes = [models.Index(fields=["document", "start"])]

    def __str__(self) -> str:
        return self.text

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def pure(self) -> documents.Sentence:
        return documents.Sentence(
            text=self.text,
            tokens=tuple(map(tuple, self.tokens)),
            marks=tuple(documents.Mark(*mark) for mark in self.marks),
            paragraph=self.paragraph,
            section=self.section,
            id=self.public_id,
            excluded=self.excluded,
            metadata=self.metadata,
        )


class Formula(models.Model):
    """One outside the prose, in a table say, has no token, and its sentence is the nearest before it."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="formulae", db_index=False)
    fid = models.PositiveIntegerField()
    tex = models.TextField()
    display = models.BooleanField(default=False)
    external_id = models.CharField(max_length=100, blank=True)
    sentence = models.ForeignKey(Sentence, on_delete=models.CASCADE, related_name="formulae")
    token = models.PositiveIntegerField(null=True)
    # As detected in the TeX, in order.
    identifiers = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "fid"], name="one_formula_per_fid")]

    def __str__(self) -> str:
        return self.tex


class Flag(models.Model):
    """A note on a sentence, or on one of its formulae, that someone should look at; or a reply to one.

    A flag and its replies are a thread. Only the flag names the formula, and is resolved.
    """

    client_id = models.UUIDField(unique=True, default=uuid.uuid4)
    sentence = models.ForeignKey(Sentence, on_delete=models.CASCADE, related_name="flags")
    formula = models.ForeignKey(Formula, null=True, on_delete=models.CASCADE, related_name="flags")
    reply_to = models.ForeignKey("self", null=True, on_delete=models.CASCADE, related_name="replies")
    author = models.ForeignKey(Contributor, on_delete=models.PROTECT, related_name="+")
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    resolved_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.note
