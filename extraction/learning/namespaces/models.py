from django.db import models

from annotation.corpora.models import Document
from defreview.accounts.models import Project
from extraction.identifiers import namespaces


class Origin(models.TextChoices):
    # In the order in which they lend meanings.
    DISCOVERED = "discovered"
    PUBLISHED = "published"


class Classification(models.Model):
    """The file of the MSC that a lead gave, by which every later discovery names its namespaces."""

    project = models.OneToOneField(Project, on_delete=models.CASCADE, related_name="classification")
    name = models.CharField(max_length=300)
    # Rows of code, name and topics.
    subjects = models.JSONField()

    def __str__(self) -> str:
        return self.name


class Survey(models.Model):
    """The project's last discovery, or its last import. The next replaces it with all its namespaces."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="surveys")
    origin = models.CharField(max_length=20, choices=Origin)
    # The model whose suggestions were clustered, or the file that was read.
    source = models.CharField(max_length=300)
    # Those of `namespace_discovery.Discovery`; for a file, how many namespaces it holds.
    counts = models.JSONField()
    ignores_categories = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "origin"], name="one_survey_per_origin")]

    def __str__(self) -> str:
        return f"Namespaces from {self.source}"


class Namespace(models.Model):
    survey = models.ForeignKey(Survey, on_delete=models.CASCADE, related_name="namespaces")
    name = models.TextField()
    purity = models.FloatField(null=True)
    category = models.TextField(blank=True)
    documents = models.ManyToManyField(Document, related_name="namespaces")
    # The titles of a published namespace's documents that the project lacks.
    elsewhere = models.JSONField(default=list)
    # Rows of the fields of `namespaces.Usage`.
    usages = models.JSONField()
    identifier_count = models.PositiveIntegerField()

    def __str__(self) -> str:
        return self.name

    def pure(self) -> namespaces.Namespace:
        usages = (
            namespaces.Usage(identifier, definiens, score, documents, tuple(variants), link)
            for identifier, definiens, score, documents, variants, link in self.usages
        )
        return namespaces.Namespace(self.name, tuple(usages), self.purity, self.category)
