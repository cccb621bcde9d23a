"""Every `labels` column holds `annotation.text.labels.Labels.to_json()`, in code points."""

import uuid

from django.db import models

from annotation.corpora.models import Document, Sentence
from defreview.accounts.models import Contributor, Project


class Guidelines(models.Model):
    """One version of a project's guidelines. Version 0, the default text, has no row."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="guidelines")
    version = models.PositiveIntegerField()
    markdown = models.TextField()
    author = models.ForeignKey(Contributor, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_text_per_version")]

    def __str__(self) -> str:
        return f"Guidelines {self.version}"


class Annotation(models.Model):
    """One revision of one contributor's answer for one sentence. Only `status` and `extra` ever change."""

    class Status(models.TextChoices):
        CURRENT = "current"
        SUPERSEDED = "superseded"
        # Saved from a stale view; it waits for its author to choose.
        CONFLICT = "conflict"
        # A lead threw it out, and the sentence was asked again.
        REJECTED = "rejected"
        # Inherited by a joined sentence, of which its author saw only a part.
        PARTIAL = "partial"
        # Labels for a curation to point to, which are nobody's answer: agreement leaves them out.
        DECISION = "decision"

    class Source(models.TextChoices):
        EDITOR = "editor"
        IMPORT = "import"
        INHERITED = "inherited"

    # Made by the client, so that a retry saves once.
    client_id = models.UUIDField(unique=True, default=uuid.uuid4)
    base_client_id = models.UUIDField(null=True)
    sentence = models.ForeignKey(Sentence, on_delete=models.CASCADE, related_name="annotations")
    contributor = models.ForeignKey(Contributor, on_delete=models.PROTECT, related_name="annotations")
    labels = models.JSONField()
    status = models.CharField(max_length=10, choices=Status, default=Status.CURRENT)
    source = models.CharField(max_length=10, choices=Source, default=Source.EDITOR)
    # Given when the sentence had all the answers that were asked for.
    extra = models.BooleanField(default=False)
    seconds = models.FloatField(null=True)
    # A copy of the suggestion on the screen: labels, model, version and confidence.
    suggestion = models.JSONField(null=True)
    # For a sentence that was shown bare, a like copy of the suggestion that was held back.
    withheld = models.JSONField(null=True)
    # After a join, the stretches of the document that its author saw, if they are not the whole sentence.
    covers = models.JSONField(null=True)
    guidelines_version = models.PositiveIntegerField(default=0)
    queue_reason = models.CharField(max_length=20, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["sentence", "contributor"], condition=models.Q(status="current"), name="one_answer"
            )
        ]

    def __str__(self) -> str:
        return f"Answer {self.client_id}"


class Curation(models.Model):
    """The log of what counts as right. The current rows are the only training data."""

    class Method(models.TextChoices):
        SOLE = "sole", "The one answer asked for"
        AGREED = "agreed", "All answers agree"
        DECIDED = "decided", "A lead's decision"
        IMPORTED = "imported", "Imported"

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="curations")
    sentence = models.ForeignKey(Sentence, on_delete=models.CASCADE, related_name="curations")
    annotation = models.ForeignKey(Annotation, on_delete=models.CASCADE, related_name="curations")
    method = models.CharField(max_length=10, choices=Method)
    decided_by = models.ForeignKey(Contributor, null=True, on_delete=models.PROTECT, related_name="+")
    reason = models.TextField(blank=True)
    # What undoing this decision brings back.
    replaces = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="+")
    # An answer was changed after the decision, which stands until a lead has looked again.
    contested = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["sentence"], condition=models.Q(ended_at=None), name="one_curation"
            )
        ]

    def __str__(self) -> str:
        return f"Curation {self.pk}"

    @property
    def is_firm(self) -> bool:
        """Whether it stands whatever the answers say."""
        return self.method in (self.Method.DECIDED, self.Method.IMPORTED)


class Rejection(models.Model):
    """A lead's word that none of a sentence's answers counts."""

    sentence = models.ForeignKey(Sentence, on_delete=models.CASCADE, related_name="rejections")
    answers = models.ManyToManyField(Annotation, related_name="rejections")
    decided_by = models.ForeignKey(Contributor, on_delete=models.PROTECT, related_name="+")
    reason = models.TextField()
    replaces = models.ForeignKey(Curation, null=True, on_delete=models.SET_NULL, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    undone_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Rejection {self.pk}"


class Suggester(models.Model):
    """The model that suggests in a project now. `stamp` rises whenever its suggestions go stale."""

    project = models.OneToOneField(Project, on_delete=models.CASCADE, related_name="suggester")
    model = models.CharField(max_length=100, default="rules")
    version = models.PositiveIntegerField(default=0)
    stamp = models.PositiveIntegerField(default=1)

    def __str__(self) -> str:
        return f"{self.model} v{self.version}" if self.version else self.model


class Suggestion(models.Model):
    """A model's proposal, replaced by the next. Empty labels propose "no definition"; no row is pending."""

    sentence = models.OneToOneField(Sentence, primary_key=True, on_delete=models.CASCADE)
    labels = models.JSONField()
    confidence = models.FloatField(null=True)
    model = models.CharField(max_length=100)
    version = models.PositiveIntegerField(default=0)
    # The suggester's stamp when it was made. An imported one has none, and stays until a model goes live.
    stamp = models.PositiveIntegerField(null=True)

    def __str__(self) -> str:
        return f"Suggestion of {self.model}"


class Phrases(models.Model):
    """The phrases of a sentence's parse, as ranges of token indices, for growing a selection."""

    sentence = models.OneToOneField(Sentence, primary_key=True, on_delete=models.CASCADE)
    ranges = models.JSONField()

    def __str__(self) -> str:
        return f"Phrases of sentence {self.pk}"


class QueueItem(models.Model):
    """A sentence's place in the queue, which is ordered by priority, document and start."""

    class State(models.TextChoices):
        """It follows from the other rows, and is stored so that no page has to read a whole project."""

        UNUSED = "unused"
        # Short of answers. One that is begun has some, or was skipped.
        UNTOUCHED = "untouched"
        BEGUN = "begun"
        # It has its answers, and no curated labels.
        WAITING = "waiting"
        # Curated, without spans or with them.
        BLANK = "blank"
        MARKED = "marked"
        BLANK_CONTESTED = "blank-contested"
        MARKED_CONTESTED = "marked-contested"

    OPEN = (State.UNTOUCHED, State.BEGUN)
    FOR_A_LEAD = (State.WAITING, State.BLANK_CONTESTED, State.MARKED_CONTESTED)
    CURATED = (State.BLANK, State.MARKED, State.BLANK_CONTESTED, State.MARKED_CONTESTED)

    sentence = models.OneToOneField(
        Sentence, primary_key=True, on_delete=models.CASCADE, related_name="queued"
    )
    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="queue")
    # Copies of the sentence's, so that one index gives the order.
    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="+")
    start = models.PositiveIntegerField()
    priority = models.FloatField(default=0)
    reason = models.CharField(max_length=20, default="document")
    answers_wanted = models.PositiveSmallIntegerField(default=1)
    state = models.CharField(max_length=20, choices=State, default=State.UNUSED)
    # Whether it is in use, not curated and short of answers.
    is_open = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "priority", "document", "start"],
                condition=models.Q(is_open=True),
                name="queue_order",
            ),
            models.Index(
                fields=["project", "priority", "document", "start"],
                condition=models.Q(state="begun"),
                name="queue_begun",
            ),
            models.Index(
                fields=["project", "document", "start"],
                condition=models.Q(state__in=["waiting", "blank-contested", "marked-contested"]),
                name="queue_for_a_lead",
            ),
        ]

    def __str__(self) -> str:
        return f"Queue item of sentence {self.pk}"


class Tally(models.Model):
    """How many of a document's sentences are in which states."""

    COUNTED = {
        "sentences": (*QueueItem.OPEN, QueueItem.State.WAITING, *QueueItem.CURATED),
        "untouched": (QueueItem.State.UNTOUCHED,),
        "begun": (QueueItem.State.BEGUN,),
        "curated": QueueItem.CURATED,
        "with_definition": (QueueItem.State.MARKED, QueueItem.State.MARKED_CONTESTED),
    }

    document = models.OneToOneField(Document, primary_key=True, on_delete=models.CASCADE, related_name="+")
    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="tallies")
    sentences = models.IntegerField()
    untouched = models.IntegerField()
    begun = models.IntegerField()
    curated = models.IntegerField()
    with_definition = models.IntegerField()

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "document"], condition=models.Q(untouched__gt=0), name="tally_untouched"
            )
        ]

    def __str__(self) -> str:
        return f"Tally of document {self.pk}"


class Claim(models.Model):
    """Holds one of a sentence's wanted answers for a contributor, until it runs out or they skip it."""

    sentence = models.ForeignKey(Sentence, on_delete=models.CASCADE, related_name="claims", db_index=False)
    contributor = models.ForeignKey(Contributor, on_delete=models.CASCADE, related_name="claims")
    expires_at = models.DateTimeField()
    skipped = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sentence", "contributor"], name="one_claim")]

    def __str__(self) -> str:
        return f"Claim on sentence {self.sentence_id}"


class Assignment(models.Model):
    """A document with assignments is offered to those contributors, and to others only after them."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="assignments")
    contributor = models.ForeignKey(Contributor, on_delete=models.CASCADE, related_name="assignments")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "contributor"], name="one_assignment")]

    def __str__(self) -> str:
        return f"{self.document} for {self.contributor}"
