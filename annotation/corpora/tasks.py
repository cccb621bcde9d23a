from annotation.corpora.models import Document
from annotation.corpora.services import DELETE_DOCUMENTS, document_purge, source_discard_if_unused
from defreview.jobs.kinds import Done, handles
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress


@handles(DELETE_DOCUMENTS)
def delete_documents(job: Job, progress: Progress) -> Done:
    for document in job.project.documents.filter(state=Document.State.DELETING).select_related("source"):
        progress.update(None, document.title)
        document_purge(document)
        if document.source:
            source_discard_if_unused(document.source)
    return Done()
