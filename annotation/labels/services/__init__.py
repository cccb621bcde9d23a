"""Every write of labels. Those that people can race each other to take the project's lock."""

from annotation.labels.services.answers import Save, answer_save
from annotation.labels.services.decisions import StaleDecision, answers_reject, ruling_undo, sentence_decide
from annotation.labels.services.flags import flag_add, flag_reply, flag_resolve
from annotation.labels.services.imports import labels_import
from annotation.labels.services.queue import queue_add, queue_claim, sentence_skip, skips_return
from annotation.labels.services.reshaping import (
    sentence_exclude,
    sentence_retokenise,
    sentence_split,
    sentences_join,
    word_split,
)
from annotation.labels.services.suggestions import phrases_store, suggester_set, suggestions_store
from annotation.labels.services.work import documents_assign, documents_deal, work_set

__all__ = [
    "Save",
    "StaleDecision",
    "answer_save",
    "answers_reject",
    "documents_assign",
    "documents_deal",
    "flag_add",
    "flag_reply",
    "flag_resolve",
    "labels_import",
    "phrases_store",
    "queue_add",
    "queue_claim",
    "ruling_undo",
    "sentence_decide",
    "sentence_exclude",
    "sentence_retokenise",
    "sentence_skip",
    "sentence_split",
    "sentences_join",
    "skips_return",
    "suggester_set",
    "suggestions_store",
    "word_split",
    "work_set",
]
