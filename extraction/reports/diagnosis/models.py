from django.db import models

from annotation.corpora.models import Sentence
from defreview.accounts.models import Project, User


class Explanation(models.Model):
    """A cache of what the live model says about a sentence. It is stale once the suggester's stamp rises."""

    sentence = models.OneToOneField(Sentence, primary_key=True, on_delete=models.CASCADE, related_name="+")
    stamp = models.PositiveIntegerField()
    model = models.CharField(max_length=120)
    # The pairs that it suggests, or else those that it withholds.
    labels = models.JSONField()
    is_suggested = models.BooleanField()
    # That of a definition. The rules measure none.
    chance = models.FloatField(null=True)
    # The fields of each `explaining.Reasons`.
    reasons = models.JSONField()

    def __str__(self) -> str:
        return f"Explanation of sentence {self.pk}"


class SpotCheck(models.Model):
    """A random sample of the suggestions on unlabelled text, as they stood at the suggester's `stamp`."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="spot_checks")
    stamp = models.PositiveIntegerField()
    model = models.CharField(max_length=120)
    # In per cent, unless the model's own was in force.
    threshold = models.PositiveSmallIntegerField(null=True)
    seed = models.PositiveIntegerField()
    # How many suggestions there were to draw from.
    population = models.PositiveIntegerField()
    started_by = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "stamp", "seed"], name="one_check_per_draw")
        ]

    def __str__(self) -> str:
        return f"Spot check {self.pk}"


class Spot(models.Model):
    """A copy of one drawn suggestion, which later models leave alone. The keys rise in the order drawn."""

    class Verdict(models.TextChoices):
        RIGHT = "right", "Right"
        MISMARKED = "mismarked", "A definition, marked wrongly"
        WRONG = "wrong", "No definition"

    spot_check = models.ForeignKey(SpotCheck, on_delete=models.CASCADE, related_name="spots")
    sentence = models.ForeignKey(Sentence, on_delete=models.CASCADE, related_name="+")
    labels = models.JSONField()
    confidence = models.FloatField(null=True)
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    judged_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Spot {self.pk}"
