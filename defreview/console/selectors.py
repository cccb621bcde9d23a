from dataclasses import dataclass

from annotation.gold.selectors import GoldCounts
from annotation.labels.offers import waiting_for
from annotation.labels.selectors import LabelCounts, curation_waiting_count
from annotation.labels.threads import threads_visible
from defreview.accounts.access import Access
from defreview.wording import counted


@dataclass(frozen=True)
class Step:
    reason: str
    action: str = ""
    route: str = ""


def next_steps(access: Access, labels: LabelCounts, gold: GoldCounts, *, is_busy: bool) -> list[Step]:
    """What this person could do next, the most useful first."""
    if access.project.archived_at:
        return [Step("Nothing changes here until a lead restores the project.")]
    if not labels.sentences:
        if is_busy:
            return [Step("The text is on its way.")]
        if access.is_lead:
            return [Step("This project has no text yet.", "Import or paste text", "exchange:import")]
        return [Step("This project has no text yet. A lead can import some.")]
    steps = []
    if access.is_lead and (disputed := curation_waiting_count(access.project)):
        steps.append(Step(f"{counted(disputed, 'sentence')} to decide.", "Curate", "labels:curate"))
    if access.is_annotator and (waiting := waiting_for(access.project, access.contributor)):
        steps.append(Step(f"{counted(waiting, 'sentence')} to label.", "Start labelling", "labels:label"))
    if access.is_expert and (undecided := gold.formulae - gold.complete) > 0:
        reason = "1 formula to review." if undecided == 1 else f"{undecided:,} formulae to review."
        steps.append(Step(reason, "Review formulae", "gold:formulae"))
    if access.is_lead and (threads := threads_visible(access).filter(resolved_at=None).count()):
        steps.append(Step(f"{counted(threads, 'open thread')}.", "Read threads", "labels:threads"))
    if access.is_lead and (labels.with_definition or gold.complete):
        steps.append(Step("See how good the models are.", "Evaluate", "reports:evaluation"))
    return steps or [Step("Nothing is waiting for you.", "Read the documents", "corpora:documents")]
