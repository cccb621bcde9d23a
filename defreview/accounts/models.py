import uuid

from django.contrib.auth.models import AbstractUser
from django.db import models


class Role(models.TextChoices):
    ANNOTATOR = "annotator"
    EXPERT = "expert"
    LEAD = "lead"


class User(AbstractUser):
    """A superuser is the site's admin, who holds every role in every project."""

    # Names this user's outbox in the browser, where a number would be reused by the next site on that port.
    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)


class Contributor(models.Model):
    """Whom work belongs to: a user, or a name without an account, such as a public corpus's authors."""

    name = models.CharField(max_length=200)
    user = models.OneToOneField(User, null=True, blank=True, on_delete=models.PROTECT)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["name"], condition=models.Q(user=None), name="one_guest_per_name")
        ]

    def __str__(self) -> str:
        return self.name


class Project(models.Model):
    """The slug names the project in addresses and commands, and stays when the project is renamed."""

    class Order(models.TextChoices):
        DOCUMENT = "document", "As in the document"
        LIKELY = "likely", "Likely definitions first"
        UNCERTAIN = "uncertain", "Most uncertain first"

    slug = models.SlugField(max_length=80, unique=True)
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    archived_at = models.DateTimeField(null=True, blank=True)
    # Set at once; a job then removes the rows.
    deleted_at = models.DateTimeField(null=True, blank=True)

    answers_per_sentence = models.PositiveSmallIntegerField(default=1)
    # Shares of the sentences, in per cent: asked of that many people, shown bare, and drawn at random.
    overlap_share = models.PositiveSmallIntegerField(default=100)
    blind_share = models.PositiveSmallIntegerField(default=0)
    random_share = models.PositiveSmallIntegerField(default=10)
    queue_order = models.CharField(max_length=20, choices=Order, default=Order.UNCERTAIN)
    retrain_after = models.PositiveIntegerField(default=20)

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> str:
        """Where the project's files lie in the storage."""
        return f"projects/{self.pk}"


class Membership(models.Model):
    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="memberships")
    roles = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class Invitation(models.Model):
    """A link that works once. With no project, it sets up the site's first user."""

    token_hash = models.CharField(max_length=64, unique=True)
    project = models.ForeignKey(Project, null=True, on_delete=models.CASCADE, related_name="invitations")
    roles = models.JSONField(default=list)
    invited_by = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Invitation to {self.project or 'set up the site'}"


class PasswordReset(models.Model):
    """A link with which a user chooses a new password. It goes when it is used or replaced."""

    user = models.OneToOneField(User, on_delete=models.CASCADE, related_name="+")
    token_hash = models.CharField(max_length=64, unique=True)
    issued_by = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Password reset for {self.user}"


class SignInAttempt(models.Model):
    """One that has not succeeded. The name is hashed, since people type passwords there by mistake."""

    name_hash = models.CharField(max_length=64, db_index=True)
    address = models.CharField(max_length=64, db_index=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Sign-in attempt from {self.address}"


class ApiToken(models.Model):
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    token_hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name
