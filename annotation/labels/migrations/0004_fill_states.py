from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Exists, OuterRef, Q

TALLY = """
INSERT INTO labels_tally (project_id, document_id, sentences, untouched, begun, curated, with_definition)
SELECT project_id, document_id, COUNT(*),
    COUNT(*) FILTER (WHERE state = 'untouched'),
    COUNT(*) FILTER (WHERE state = 'begun'),
    COUNT(*) FILTER (WHERE state NOT IN ('untouched', 'begun', 'waiting')),
    COUNT(*) FILTER (WHERE state IN ('marked', 'marked-contested'))
FROM labels_queueitem WHERE state <> 'unused' GROUP BY project_id, document_id
"""


def fill_states(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    items, answers, claims, curations = (
        apps.get_model("labels", name).objects for name in ("QueueItem", "Annotation", "Claim", "Curation")
    )
    here = {"sentence": OuterRef("pk")}
    in_use = apps.get_model("corpora", "Sentence").objects.filter(
        pk=OuterRef("pk"), document__state="ready", retired_at=None, excluded=False
    )
    curation = curations.filter(**here, ended_at=None)
    marked = curation.filter(annotation__labels__spans__0__isnull=False)
    is_begun = Exists(answers.filter(**here, status="current")) | Exists(claims.filter(**here, skipped=True))
    # Each step takes some of the sentences that an earlier one has put into a state.
    for earlier, condition, state in (
        ("unused", Q(is_open=True), "untouched"),
        ("untouched", is_begun, "begun"),
        ("unused", Exists(in_use), "waiting"),
        ("waiting", Exists(marked), "marked"),
        ("waiting", Exists(curation), "blank"),
        ("marked", Exists(curation.filter(contested=True)), "marked-contested"),
        ("blank", Exists(curation.filter(contested=True)), "blank-contested"),
    ):
        items.filter(condition, state=earlier).update(state=state)
    schema_editor.execute(TALLY)


class Migration(migrations.Migration):
    dependencies = [("labels", "0003_states_and_tallies")]

    operations = [migrations.RunPython(fill_states, migrations.RunPython.noop)]
