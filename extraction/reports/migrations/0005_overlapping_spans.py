"""Give the term runs that exist their lenient score, and an interval for every level."""

from typing import Any

from django.db import migrations

from annotation.text.labels import Labels
from extraction.reports.tallies import overlap_counts, term_scores


def add_scores(apps: Any, schema_editor: Any) -> None:
    outcomes = apps.get_model("reports", "SentenceOutcome").objects
    for run in apps.get_model("reports", "Run").objects.filter(task="terms").exclude(scores={}):
        rows = list(outcomes.filter(run=run).select_related("sentence").order_by("pk"))
        # What is left after a document was deleted would give scores that do not fit the run's others.
        if len(rows) != run.size:
            continue
        changed = []
        for row in rows:
            if added := overlap_counts(Labels.from_json(row.expected), Labels.from_json(row.predicted)):
                row.counts |= added
                changed.append(row)
        outcomes.bulk_update(changed, ["counts"], batch_size=200)
        documents = apps.get_model("corpora", "Document").objects.filter(project=run.project_id)
        whole = documents.filter(collection=False).values_list("pk", flat=True)
        together = set(whole) if run.folded == "documents" else set()
        groups = [
            row.sentence.document_id if row.sentence.document_id in together else row.sentence.text
            for row in rows
        ]
        scores = term_scores(zip(groups, (row.counts for row in rows), strict=True), run.seed)
        run.scores |= {key: scores[key] for key in ("overlap", "f1_intervals", "counts")}
        run.save(update_fields=["scores"])


class Migration(migrations.Migration):
    dependencies = [("reports", "0004_curves_and_merit")]
    operations = [migrations.RunPython(add_scores, migrations.RunPython.noop)]
