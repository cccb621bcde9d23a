"""Asking the live model about one sentence. A worker answers, since the web process loads no model."""

from dataclasses import asdict

from django.db import transaction

from annotation.corpora.models import Sentence
from annotation.labels.models import Suggester
from annotation.labels.selectors import suggester_of
from defreview.accounts.models import Project
from defreview.jobs.kinds import JobKind
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from defreview.jobs.services import job_enqueue
from extraction.learning.contexts import contexts_of
from extraction.learning.kinds import PRELABEL
from extraction.learning.live import live_model
from extraction.learning.models import Task
from extraction.learning.parsing import NO_SYNTAX, parser_is_at_hand, parses_of, syntax_of
from extraction.learning.thresholds import predictions_for
from extraction.reports.diagnosis.models import Explanation
from extraction.terms import Example
from extraction.terms.explaining import reasons_for

# Somebody is waiting for it, and it takes a moment.
EXPLAIN = JobKind("explain", "Explain a suggestion", priority=PRELABEL.priority + 1)


def explanation_of(project: Project, sentence: Sentence) -> Explanation | None:
    return Explanation.objects.filter(sentence=sentence, stamp=suggester_of(project).stamp).first()


def last_job_for(project: Project, sentence: Sentence) -> Job | None:
    return project.jobs.filter(kind=EXPLAIN.name, arguments__sentence=sentence.pk).order_by("pk").last()


def explanation_enqueue(*, project: Project, sentence: Sentence) -> Job:
    return job_enqueue(EXPLAIN, project=project, arguments={"sentence": sentence.pk})


def sentence_explain(*, project: Project, sentence: Sentence, progress: Progress) -> None:
    # Read before the model, so that a newer model can only make the explanation look stale.
    stamp = suggester_of(project).stamp
    syntax = syntax_of(project, progress) if parser_is_at_hand(project) else NO_SYNTAX
    [parse], [context] = parses_of([sentence], syntax, Progress()), contexts_of([sentence])
    example = Example(sentence.pure(), parse, context=context)
    with live_model(project, Task.TERMS, syntax) as (labeller, name, number):
        [prediction] = predictions_for(project, labeller, [example])
        pairs = prediction.at(0).labels
        reasons = reasons_for(labeller, example, pairs)
    fields = {
        "stamp": stamp,
        "model": str(Suggester(model=name, version=number)),
        "labels": pairs.to_json(),
        "is_suggested": prediction.labels.has_pair,
        "chance": prediction.chance_of_definition if number else None,
        "reasons": [asdict(each) for each in reasons],
    }
    with transaction.atomic():
        # Its document may have been deleted meanwhile.
        if Sentence.objects.select_for_update(no_key=True).filter(pk=sentence.pk).exists():
            Explanation.objects.update_or_create(sentence=sentence, defaults=fields)
