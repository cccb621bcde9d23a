import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_default_order"),
        ("corpora", "0002_search_text"),
        ("labels", "0002_teamwork"),
    ]

    operations = [
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="corpora.document",
                    ),
                ),
                ("sentences", models.IntegerField()),
                ("untouched", models.IntegerField()),
                ("begun", models.IntegerField()),
                ("curated", models.IntegerField()),
                ("with_definition", models.IntegerField()),
            ],
        ),
        migrations.AddField(
            model_name="queueitem",
            name="state",
            field=models.CharField(
                choices=[
                    ("unused", "Unused"),
                    ("untouched", "Untouched"),
                    ("begun", "Begun"),
                    ("waiting", "Waiting"),
                    ("blank", "Blank"),
                    ("marked", "Marked"),
                    ("blank-contested", "Blank Contested"),
                    ("marked-contested", "Marked Contested"),
                ],
                default="unused",
                max_length=20,
            ),
        ),
        migrations.AddIndex(
            model_name="queueitem",
            index=models.Index(
                condition=models.Q(("state", "begun")),
                fields=["project", "priority", "document", "start"],
                name="queue_begun",
            ),
        ),
        migrations.AddIndex(
            model_name="queueitem",
            index=models.Index(
                condition=models.Q(("state__in", ["waiting", "blank-contested", "marked-contested"])),
                fields=["project", "document", "start"],
                name="queue_for_a_lead",
            ),
        ),
        migrations.AddField(
            model_name="tally",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="tallies", to="accounts.project"
            ),
        ),
        migrations.AddIndex(
            model_name="tally",
            index=models.Index(
                condition=models.Q(("untouched__gt", 0)),
                fields=["project", "document"],
                name="tally_untouched",
            ),
        ),
    ]
