import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

CASCADE, SET_NULL = django.db.models.deletion.CASCADE, django.db.models.deletion.SET_NULL


def own_id() -> tuple[str, "models.BigAutoField[int, int]"]:
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


def give_each_report_a_batch(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    batches = apps.get_model("exchange", "Batch").objects
    for report in apps.get_model("exchange", "ImportReport").objects.order_by("pk"):
        report.batch = batches.create(project_id=report.project_id, name=report.name, state="done")
        report.save()
        batches.filter(pk=report.batch_id).update(created_at=report.created_at)
    # PostgreSQL alters no table that has checks pending.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("corpora", "0001_initial"),
        ("exchange", "0001_initial"),
        ("jobs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Batch",
            fields=[
                own_id(),
                ("name", models.CharField(max_length=300)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("importing", "Importing"),
                            ("done", "Done"),
                            ("undone", "Undone"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("plan", models.JSONField(default=dict)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("preview", models.JSONField(null=True)),
                ("notes", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("changed_at", models.DateTimeField(auto_now=True)),
                ("job", models.ForeignKey(null=True, on_delete=SET_NULL, related_name="+", to="jobs.job")),
                (
                    "project",
                    models.ForeignKey(on_delete=CASCADE, related_name="batches", to="accounts.project"),
                ),
                (
                    "started_by",
                    models.ForeignKey(
                        null=True, on_delete=SET_NULL, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                own_id(),
                ("path", models.TextField()),
                ("size", models.PositiveBigIntegerField()),
                ("file", models.FileField(blank=True, max_length=300, upload_to="")),
                ("batch", models.ForeignKey(on_delete=CASCADE, related_name="uploads", to="exchange.batch")),
            ],
        ),
        migrations.CreateModel(
            name="Addition",
            fields=[
                own_id(),
                ("is_new", models.BooleanField(default=False)),
                ("annotations", models.JSONField(default=list)),
                ("superseded", models.JSONField(default=list)),
                ("displaced", models.JSONField(default=list)),
                ("suggested", models.JSONField(default=list)),
                ("changes", models.JSONField(default=list)),
                (
                    "document",
                    models.ForeignKey(on_delete=CASCADE, related_name="additions", to="corpora.document"),
                ),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=CASCADE, related_name="additions", to="exchange.importreport"
                    ),
                ),
            ],
        ),
        migrations.AlterField("importreport", "name", models.TextField()),
        migrations.AddField("importreport", "format", models.CharField(blank=True, max_length=30)),
        migrations.AddField("importreport", "error", models.TextField(blank=True)),
        migrations.AddField(
            "importreport",
            "batch",
            models.ForeignKey(null=True, on_delete=CASCADE, related_name="reports", to="exchange.batch"),
        ),
        migrations.RunPython(give_each_report_a_batch, migrations.RunPython.noop),
        migrations.AlterField(
            "importreport",
            "batch",
            models.ForeignKey(on_delete=CASCADE, related_name="reports", to="exchange.batch"),
        ),
    ]
