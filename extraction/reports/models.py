from django.db import models

from annotation.corpora.models import Formula, Sentence
from defreview.accounts.models import Project, User
from extraction.learning.models import Task


class Run(models.Model):
    """One scored set of answers, with all that it takes to get them again."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="runs")
    task = models.CharField(max_length=20, choices=Task)
    # A model's name, or an uploaded file's.
    model = models.CharField(max_length=300)
    # None for an upload.
    folds = models.PositiveSmallIntegerField(null=True)
    # How many were asked for, if there was too little to fill them.
    folds_asked = models.PositiveSmallIntegerField(null=True)
    # How many of them were scored, if not all.
    only_folds = models.PositiveSmallIntegerField(null=True)
    # Whether "documents" or "sentences" were dealt into the folds.
    folded = models.CharField(max_length=20, default="documents")
    seed = models.IntegerField(default=0)
    parser = models.CharField(max_length=200, blank=True)
    feature_version = models.CharField(max_length=40, blank=True)
    # The CRF's feature classes that were switched off, and on.
    without = models.JSONField(default=list)
    including = models.JSONField(default=list)
    # What the encoder started from.
    checkpoint = models.TextField(blank=True)

    # The point of the curation log or the gold log that it was scored against.
    position = models.PositiveBigIntegerField()
    gold_version = models.CharField(max_length=200, blank=True)
    corrected_against = models.JSONField(default=list)
    # The run whose answers these are, if they were scored again against other gold.
    rescored_from = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="+")
    # The public corpus that it was run on, if on nothing else.
    corpus = models.CharField(max_length=40, blank=True)
    # Sentences or formulae.
    size = models.PositiveIntegerField()
    # What `evaluate --json` prints. Empty, and the run hidden, until every outcome is stored.
    scores = models.JSONField(default=dict)
    # For the feature ranking: its balanced accuracy on the candidates, less chance.
    merit = models.FloatField(null=True)
    started_by = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"run {self.rescored_from_id or self.pk} ({self.model})"

    @property
    def title(self) -> str:
        """The model, and how it differed from the usual one."""
        changes = (
            ("without", self.without),
            ("with", self.including),
            ("from", self.checkpoint and [self.checkpoint]),
        )
        return " ".join([self.model, *(f"{word} {', '.join(kinds)}" for word, kinds in changes if kinds)])

    @property
    def folding(self) -> str:
        return f"{f'the first {self.only_folds} of ' if self.only_folds else ''}{self.folds} folds"


class SentenceOutcome(models.Model):
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="sentence_outcomes")
    sentence = models.ForeignKey(Sentence, on_delete=models.CASCADE, related_name="+")
    expected = models.JSONField()
    predicted = models.JSONField()
    # The pairs that the model was not sure enough of. None in runs from before these were kept.
    withheld = models.JSONField(null=True)
    confidence = models.FloatField()
    # Its counts that are not 0, by names such as "term-fp".
    counts = models.JSONField()

    def __str__(self) -> str:
        return f"Outcome of sentence {self.sentence_id}"


class IdentifierOutcome(models.Model):
    class Kind(models.TextChoices):
        TP = "tp", "Right"
        FP = "fp", "Wrong"
        FN = "fn", "Missed"
        IGNORED = "ignored", "Right again, so ignored"

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="identifier_outcomes")
    formula = models.ForeignKey(Formula, on_delete=models.CASCADE, related_name="+")
    lenient = models.BooleanField()
    kind = models.CharField(max_length=10, choices=Kind)
    identifier = models.TextField()
    definiens = models.TextField(blank=True)
    expected = models.JSONField()

    def __str__(self) -> str:
        return f"{self.identifier}: {self.definiens}"


class LearningCurve(models.Model):
    """A model's cross-validated score when it learns from ever larger shares of the training folds."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="learning_curves")
    task = models.CharField(max_length=20, choices=Task)
    model = models.CharField(max_length=40)
    folds = models.PositiveSmallIntegerField()
    seed = models.IntegerField()
    parser = models.CharField(max_length=200)
    feature_version = models.CharField(max_length=40)
    position = models.PositiveBigIntegerField()
    # The fields of each `curves.Point`, the smallest first.
    points = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Learning curve of {self.model}"
