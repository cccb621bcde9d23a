from django.db import models

from annotation.corpora.models import Document, Sentence
from defreview.accounts.models import Project


class Task(models.TextChoices):
    TERMS = "terms"
    IDENTIFIERS = "identifiers"


class ParserPin(models.Model):
    project = models.OneToOneField(Project, on_delete=models.CASCADE, related_name="parser_pin")
    name = models.CharField(max_length=20)
    reason = models.TextField()

    def __str__(self) -> str:
        return {"stanza": "Stanza", "spacy": "spaCy"}.get(self.name, "No parser")


class StoredParse(models.Model):
    """A cache. `parser` names the parser with its version."""

    sentence = models.ForeignKey(Sentence, on_delete=models.CASCADE, related_name="parses", db_index=False)
    parser = models.CharField(max_length=200)
    parse = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sentence", "parser"], name="one_parse_per_parser")]

    def __str__(self) -> str:
        return f"Parse of sentence {self.sentence_id}"


class TrainingMark(models.Model):
    """How far the curation log, or the gold log, had come when training last began."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="training_marks")
    task = models.CharField(max_length=20, choices=Task)
    position = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "task"], name="one_mark_per_task")]

    def __str__(self) -> str:
        return f"Training of {self.task} at {self.position}"


class WarmStart(models.Model):
    """The project's term models also learn from the labels of `source`, while it has few of its own."""

    project = models.OneToOneField(Project, on_delete=models.CASCADE, related_name="warm_start")
    source = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Warm start from {self.source}"


class Threshold(models.Model):
    """The chance of a definition from which trained term models suggest one. With none, each has its own."""

    project = models.OneToOneField(Project, on_delete=models.CASCADE, related_name="threshold")
    percent = models.PositiveSmallIntegerField()

    def __str__(self) -> str:
        return f"{self.percent}%"


class ModelVersion(models.Model):
    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="model_versions")
    task = models.CharField(max_length=20, choices=Task)
    name = models.CharField(max_length=40)
    number = models.PositiveIntegerField()
    is_live = models.BooleanField(default=False)
    # When it last went live. The one before steps in for a version whose file is damaged.
    live_since = models.DateTimeField(null=True)

    # The logs are append-only, so a time and a position in its log name the training labels exactly.
    labels_read_at = models.DateTimeField()
    position = models.PositiveBigIntegerField()
    examples = models.PositiveIntegerField()
    parser = models.CharField(max_length=200)
    feature_version = models.CharField(max_length=40)
    settings = models.JSONField(default=dict)
    seed = models.IntegerField()

    # What decided whether it went live: see selection.py. These scores only select.
    basis = models.CharField(max_length=20)
    score = models.FloatField()
    rival = models.CharField(max_length=60)
    rival_score = models.FloatField()
    won = models.BooleanField()

    # Emptied when an old version's file is removed.
    file = models.FileField(max_length=300, blank=True)
    sha256 = models.CharField(max_length=64)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "task", "number"], name="one_version_per_number"),
            models.UniqueConstraint(
                fields=["project", "task"], condition=models.Q(is_live=True), name="one_live"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name} v{self.number}"

    @property
    def is_provisional(self) -> bool:
        return self.basis == "out-of-fold"

    @property
    def is_borrowed(self) -> bool:
        return self.basis == "borrowed"


class Linked(models.Model):
    """What a document's identifier candidates were made from; they are stale once either differs."""

    document = models.OneToOneField(
        Document, primary_key=True, on_delete=models.CASCADE, related_name="linked"
    )
    revision = models.PositiveIntegerField()
    made_by = models.CharField(max_length=300)

    def __str__(self) -> str:
        return f"Candidates by {self.made_by}"
