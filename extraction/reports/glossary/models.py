"""Decisions are people's work. The other rows are a cache, which `building.glossary_refresh` keeps."""

from django.db import models

from annotation.corpora.models import Document, Sentence
from defreview.accounts.models import Contributor, Project


class Build(models.Model):
    """How far a project's entries and pairs are up to date."""

    project = models.OneToOneField(Project, primary_key=True, on_delete=models.CASCADE, related_name="+")
    # A digest of what they were built from; empty while they are being changed.
    basis = models.CharField(max_length=64, blank=True)
    built_at = models.DateTimeField(null=True)
    # Counts the writes, by which a rebuild notices a decision, or another rebuild, beside it.
    edition = models.PositiveBigIntegerField(default=0)
    # The keys of bare acronyms that have joined their long form, which earlier decisions must follow.
    moved = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Glossary of project {self.pk}"


class Entry(models.Model):
    """A term with all its variants. It is shown only through its pairs, so one without any is not seen."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=80)
    name = models.TextField()
    acronym = models.TextField(blank=True)
    # The name, then the other spellings, each folded and followed by a line break: to sort and to search.
    folded = models.TextField()
    wikidata = models.CharField(max_length=12, blank=True)
    is_hidden = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_glossary_entry_per_key")]

    def __str__(self) -> str:
        return f"{self.name} ({self.acronym})" if self.acronym else self.name


class Pair(models.Model):
    """A term and one definition of it. Offsets count code points in the sentence.

    A half that stands in another sentence has no offsets.
    """

    class Origin(models.TextChoices):
        CURATED = "curated"
        SUGGESTED = "suggested"
        # No label says so any more, but somebody chose it as the entry's definition.
        KEPT = "kept"

    class Doubt(models.TextChoices):
        NONE = "", ""
        SYMBOL = "symbol", "a symbol, not a term"
        VAGUE = "vague", "names nothing outside its own text"
        AUTHOR = "author", "the name of a cited author"
        FRAGMENT = "fragment", "does not read as a definition"
        STRAY = "stray", "another definition stands nearer to the term"

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="+")
    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="+")
    sentence = models.ForeignKey(Sentence, on_delete=models.CASCADE, related_name="+", db_index=False)
    # Tells the pairs of one sentence apart.
    digest = models.CharField(max_length=16)
    term = models.TextField()
    term_start = models.PositiveIntegerField(null=True)
    term_end = models.PositiveIntegerField(null=True)
    definition = models.TextField()
    definition_start = models.PositiveIntegerField(null=True)
    definition_end = models.PositiveIntegerField(null=True)
    origin = models.CharField(max_length=10, choices=Origin)
    # The curation's id. It is no foreign key, since an undone import deletes curations in bulk.
    curation = models.PositiveBigIntegerField(null=True)
    confidence = models.FloatField(null=True)
    # The least blind share, in per cent, at which it is kept from those who may be asked for its sentence:
    # for a suggestion, where the sentence is shown bare; for a person's labels, always.
    bare_from = models.PositiveSmallIntegerField(default=0)

    # The term without stray words and marks, and the two forms of one that has an acronym.
    spelling = models.TextField()
    long_form = models.TextField(blank=True)
    acronym = models.TextField(blank=True)
    # It belongs in its document's notation table.
    is_symbol = models.BooleanField(default=False)
    # The key of the entry that it joins if nobody decides otherwise.
    found_key = models.CharField(max_length=80)
    # Why a suggestion is set aside.
    doubt = models.CharField(max_length=10, choices=Doubt, blank=True)

    entry = models.ForeignKey(Entry, on_delete=models.CASCADE, related_name="pairs")
    # From 0, the best.
    rank = models.PositiveIntegerField(default=0)
    # Definitions that share no word have different senses. A weak suggestion has none.
    sense = models.PositiveIntegerField(null=True)
    # Set on the definition that somebody chose: the same words, or their better ones.
    wording = models.TextField(blank=True)
    # Its text as a search compares it.
    folded = models.TextField(default="")

    # Its sentence's public id, on the pairs of an Article.
    sentence_name: str

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sentence", "digest"], name="one_glossary_pair")]
        indexes = [models.Index(fields=["project", "found_key"], name="glossary_pair_found_key")]

    def __str__(self) -> str:
        return f"{self.term}: {self.text}"

    @property
    def text(self) -> str:
        return self.wording or self.definition

    @property
    def is_confirmed(self) -> bool:
        return self.origin == self.Origin.CURATED or bool(self.wording)


class Decision(models.Model):
    """The log of what people decided, which every rebuild replays in order. It names entries by key."""

    class Action(models.TextChoices):
        MERGE = "merge"
        SPLIT = "split"
        NAME = "name"
        PREFER = "prefer"
        LINK = "link"
        HIDE = "hide"

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="+")
    action = models.CharField(max_length=10, choices=Action)
    key = models.CharField(max_length=80)
    # What the entry was called then.
    name = models.TextField()
    # The entry that a merge or a split leads to.
    target = models.CharField(max_length=80, blank=True)
    # The target's name, the new name, the wording of the definition, or the Wikidata item.
    value = models.TextField(blank=True)
    # A split takes all the pairs of one spelling, or else those of one sentence.
    spelling = models.TextField(blank=True)
    sentence = models.ForeignKey(Sentence, null=True, on_delete=models.CASCADE, related_name="+")
    # A copy of the preferred pair, which outlives its suggestion.
    pair = models.JSONField(null=True)
    author = models.ForeignKey(Contributor, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    undone_by = models.ForeignKey(Contributor, null=True, on_delete=models.PROTECT, related_name="+")
    undone_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        if self.action == self.Action.MERGE:
            return f"Merged “{self.name}” into “{self.value}”"
        if self.action == self.Action.SPLIT:
            part = f"the spelling “{self.spelling}”" if self.spelling else "a definition"
            return f"Moved {part} from “{self.name}” to “{self.value}”"
        if self.action == self.Action.NAME:
            return f"Renamed “{self.name}” to “{self.value}”"
        if self.action == self.Action.PREFER:
            return f"Chose the definition of “{self.name}”"
        if self.action == self.Action.LINK:
            return f"Linked “{self.name}” to {self.value}" if self.value else f"Unlinked “{self.name}”"
        return f"Hid “{self.name}”"
