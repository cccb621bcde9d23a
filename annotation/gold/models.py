from django.db import models

from annotation.corpora.models import Document, Formula
from defreview.accounts.models import Contributor, Project

MAX_IDENTIFIER = 300
MAX_VERSION_NAME = 100
# Stands in the place of an identifier, in the rows that say whether a formula is complete.
COMPLETENESS = ""


class State(models.TextChoices):
    # As if nobody had touched it, which is what reverting a first change leaves.
    ABSENT = "absent", "no entry"
    OPEN = "open", "open"
    DEFINED = "defined", "defined"
    MEANINGLESS = "meaningless", "no meaning"
    STRUCK = "struck", "not an identifier"
    COMPLETE = "complete", "complete"


DECIDED = (State.DEFINED, State.MEANINGLESS, State.STRUCK)


class Statement(models.Model):
    """What holds for an identifier in one formula or, with no formula, in the whole document."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="+")
    formula = models.ForeignKey(Formula, null=True, on_delete=models.CASCADE, related_name="+")
    identifier = models.CharField(max_length=MAX_IDENTIFIER, blank=True)
    state = models.CharField(max_length=12, choices=State)
    # A list of `definientia.Stored`.
    definientia = models.JSONField(default=list)
    sequence = models.PositiveIntegerField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.identifier} {self.state}".strip()


class Change(Statement):
    """A line of the project's log, never altered. `base` and `reverts` are sequence numbers in that log."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="+", db_index=False)
    base = models.PositiveIntegerField(null=True)
    reverts = models.PositiveIntegerField(null=True)
    author = models.ForeignKey(Contributor, on_delete=models.PROTECT, related_name="+")
    reason = models.TextField(blank=True)
    # Shared by the changes of one step. The browser makes it, so that a retry saves once.
    action = models.UUIDField(db_index=True)
    # The page that made the change, whose own earlier changes are no conflict.
    page = models.UUIDField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "sequence"], name="one_change_per_number")]


class Entry(Statement):
    """The last change of each identifier, so that screens need not replay the log."""

    # The definientia and their items, folded in Python for searching.
    folded = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["formula", "identifier"], name="one_entry_per_formula"),
            models.UniqueConstraint(
                fields=["document", "identifier"],
                condition=models.Q(formula=None),
                name="one_entry_per_document",
            ),
        ]


class LogHead(models.Model):
    """The last number given out. Deleting a document removes its changes, but must not free their numbers."""

    project = models.OneToOneField(Project, primary_key=True, on_delete=models.CASCADE, related_name="+")
    sequence = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.sequence)


class ImportedFormula(models.Model):
    """How an imported gold wrote a formula, kept so that it is exported the same."""

    formula = models.OneToOneField(Formula, primary_key=True, on_delete=models.CASCADE, related_name="+")
    title = models.TextField(blank=True)
    tex = models.TextField(blank=True)
    # Pairs of key and value, because PostgreSQL reorders an object's keys.
    extra = models.JSONField(default=list)
    # It came complete, so its entries are all its identifiers, whatever is detected in the TeX.
    exhaustive = models.BooleanField()

    def __str__(self) -> str:
        return self.tex


class GoldVersion(models.Model):
    """A name for the gold as it stood after one change of the log."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="gold_versions")
    name = models.CharField(max_length=MAX_VERSION_NAME)
    sequence = models.PositiveIntegerField()
    # The runs whose false positives were accepted as synonyms, in this version or before it.
    corrected_against = models.JSONField(default=list)
    author = models.ForeignKey(Contributor, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_version_per_name")]

    def __str__(self) -> str:
        return self.name


class CandidateList(models.Model):
    """All that a model offers for one identifier of a document. A cache, replaced as a whole."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="+")
    identifier = models.TextField()
    model = models.CharField(max_length=40)
    version = models.PositiveIntegerField()
    # A list of `definientia.Offer`.
    offers = models.JSONField()

    def __str__(self) -> str:
        return self.identifier


class Concept(models.Model):
    """A Wikidata item as last seen. The cache holds public facts only, and serves every project."""

    qid = models.CharField(primary_key=True, max_length=12)
    label = models.TextField(blank=True)
    description = models.TextField(blank=True)
    aliases = models.JSONField(default=list)
    # Label and aliases, folded in Python for searching, each after a line break.
    folded = models.TextField(blank=True)
    merged_into = models.CharField(max_length=12, blank=True)
    deleted = models.BooleanField(default=False)
    # Unset while the item is known only from a search, whose hits lack most aliases.
    fetched_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.label or self.qid


class WikiPage(models.Model):
    """The item that a wiki link leads to; none for a missing page or a disambiguation page."""

    title = models.CharField(primary_key=True, max_length=255)
    qid = models.CharField(max_length=12, blank=True)
    fetched_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.title


class Dismissal(models.Model):
    """An expert's word that a finding of Gold health is no error."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="+", db_index=False)
    finding = models.CharField(max_length=64)
    author = models.ForeignKey(Contributor, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "finding"], name="one_dismissal")]

    def __str__(self) -> str:
        return self.finding
