"""The gold as the files of Schubotz et al.: gold.json, and a CSV in the form of a run."""

from annotation.corpora.selectors import DocumentText
from annotation.corpora.services import batches
from annotation.formats.gold_json import gold_rows, write_gold
from annotation.formats.run_csv import write_run
from annotation.gold.ledger import ledgers
from annotation.gold.models import GoldVersion
from annotation.gold.selectors import documents_with_gold, gold_as_decided
from annotation.text.meanings import GoldFormula
from defreview.accounts.models import Project


def _complete_formulae(project: Project, version: GoldVersion | None) -> list[GoldFormula]:
    """Numbered formulae first, by their numbers as in gold.json, then the others in reading order."""
    gold: list[GoldFormula] = []
    for documents in batches(list(documents_with_gold(project))):
        found = ledgers([document.pk for document in documents], version.sequence if version else None)
        for document in documents:
            gold += gold_as_decided(DocumentText(document), found[document.pk], inherit=True)
    complete = [formula for formula in gold if formula.complete]
    return sorted(complete, key=lambda formula: (0, int(formula.qid)) if formula.qid.isdecimal() else (1, 0))


def gold_json(project: Project, version: GoldVersion | None) -> str:
    """With no version, the gold as it stands."""
    return write_gold(_complete_formulae(project, version))


def gold_csv(project: Project, version: GoldVersion | None) -> str:
    return write_run(gold_rows(_complete_formulae(project, version)))
