import time

from django.urls import reverse

from annotation.corpora.models import Formula
from annotation.exchange.public import ADD_CORPUS
from annotation.exchange.services import IMPORT_FILE
from annotation.labels.selectors import suggester_of
from annotation.labels.services import suggester_set
from defreview.jobs.child import ComputationRefused
from defreview.jobs.kinds import Done, Unfinished, handles, helps
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from defreview.jobs.services import ACTIVE, job_enqueue
from defreview.jobs.sharing import sharing
from extraction.learning.borrowing import is_judge_of_its_own
from extraction.learning.kinds import (
    CHOOSE_PARSER,
    LINK,
    PARSE,
    PRELABEL,
    START_WARM,
    SWITCH_PARSER,
    TRAIN,
    TRAIN_SLOWLY,
)
from extraction.learning.linking import documents_link
from extraction.learning.models import Task
from extraction.learning.parsing import NO_SYNTAX, parser_is_at_hand, pin_of, syntax_obtain, syntax_of
from extraction.learning.ranking import ranking_enqueue
from extraction.learning.selectors import name_to_retrain, warm_source
from extraction.learning.services import slow_training_enqueue_if_due, training_enqueue, training_is_due
from extraction.learning.suggesting import sentences_parse, sentences_suggest
from extraction.learning.switching import parser_switch
from extraction.learning.training import model_train, verdict
from extraction.learning.warming import model_borrow

IMPORTS = (IMPORT_FILE.name, ADD_CORPUS.name)


@handles(PRELABEL)
def prelabel(job: Job, progress: Progress) -> Done | Unfinished:
    project = job.project
    has_parser = parser_is_at_hand(project)
    if not has_parser:
        # A download can take minutes; until then the rules work on the words alone.
        job_enqueue(CHOOSE_PARSER, project=project)
    syntax = syntax_of(project, progress) if has_parser else NO_SYNTAX
    with sharing(job, progress) as share:
        is_finished = sentences_suggest(project=project, syntax=syntax, share=share)
    ranking_enqueue(project=project, is_interim=not is_finished)
    if not has_parser:
        return Done() if is_finished else Unfinished()
    # Only the Gold screen waits for identifiers, and it goes by formulae.
    if is_finished or Formula.objects.filter(document__project=project).exists():
        job_enqueue(LINK, project=project)
    if not is_finished:
        return Unfinished()
    job_enqueue(PARSE, project=project)
    return Done()


@helps(PRELABEL)
def help_prelabel(job: Job, progress: Progress) -> Done | Unfinished:
    if not pin_of(job.project):
        return Done()
    syntax = syntax_of(job.project, progress)
    with sharing(job, progress) as share:
        return Done() if sentences_suggest(project=job.project, syntax=syntax, share=share) else Unfinished()


@handles(CHOOSE_PARSER)
def choose_parser(job: Job, progress: Progress) -> Done:
    syntax = syntax_of(job.project, progress)
    suggester = suggester_of(job.project)
    suggester_set(project=job.project, model=suggester.model, version=suggester.version)
    job_enqueue(PRELABEL, project=job.project)
    return Done(syntax.choice.reason)


@handles(LINK)
def link(job: Job, progress: Progress) -> Done | Unfinished:
    syntax = syntax_of(job.project, progress)
    return Done() if documents_link(project=job.project, syntax=syntax, progress=progress) else Unfinished()


@handles(PARSE)
@helps(PARSE)
@helps(SWITCH_PARSER)
def parse(job: Job, progress: Progress) -> Done | Unfinished:
    name = job.arguments.get("parser")
    syntax = syntax_obtain(name, progress) if name else syntax_of(job.project, progress)
    with sharing(job, progress) as share:
        return Done() if sentences_parse(project=job.project, syntax=syntax, share=share) else Unfinished()


@handles(TRAIN)
@handles(TRAIN_SLOWLY)
def train(job: Job, progress: Progress) -> Done | Unfinished:
    project, task, name = job.project, job.arguments["task"], job.arguments["name"]
    is_automatic = job.started_by_id is None and not name
    if is_automatic and job.attempt == 1 and not training_is_due(project, task):
        return Done()
    if is_automatic and project.jobs.filter(kind__in=IMPORTS, status__in=ACTIVE).exists():
        # Half a corpus is not worth a run.
        progress.update(None, "Waiting for the import")
        time.sleep(1)
        return Unfinished()
    if is_automatic and task == Task.TERMS:
        slow_training_enqueue_if_due(project=project)
    try:
        version = model_train(project=project, name=name or name_to_retrain(project, task), progress=progress)
    except ComputationRefused as refusal:
        # Too few labels so far is no failure of a run that nobody asked for.
        if is_automatic:
            return Done(str(refusal))
        raise
    return Done(verdict(version), reverse("learning:models", args=[project.slug]))


@handles(START_WARM)
def start_warm(job: Job, progress: Progress) -> Done:
    project = job.project
    if (source := warm_source(project)) is None:
        return Done()
    version = model_borrow(project=project, source=source, progress=progress)
    if version is None or is_judge_of_its_own(project):
        training_enqueue(project=project, task=Task.TERMS, user=job.started_by)
    message = (
        f"{version}, a copy from “{source.name}”, is live." if version else "Its labels are being learnt."
    )
    return Done(message, reverse("learning:models", args=[project.slug]))


@handles(SWITCH_PARSER)
def switch_parser(job: Job, progress: Progress) -> Done | Unfinished:
    if isinstance(parse(job, progress), Unfinished):
        return Unfinished()
    syntax = syntax_obtain(job.arguments["parser"], progress)
    parser_switch(project=job.project, syntax=syntax, progress=progress)
    return Done(syntax.choice.reason)
