import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.corpora.models import Document
from annotation.corpora.services import document_set_state
from annotation.labels.services import sentence_exclude, sentence_split
from defreview.errors import Refusal
from defreview.jobs.progress import Progress
from extraction.reports.glossary import services
from extraction.reports.glossary.building import glossary_refresh
from extraction.reports.glossary.models import Build, Entry, Pair
from extraction.reports.glossary.staleness import glossary_is_stale
from tests.support.documents import add_lines
from tests.support.glossary import add_marked, entry, line, listed, rebuilt
from tests.support.jobs import run_queued_jobs
from tests.support.labelling import FIELD, RING, add_sentences, save, suggest


def stored(project):
    entries = Entry.objects.filter(project=project, pairs__isnull=False)
    return set(entries.values_list("key", "name", "wikidata", "is_hidden", "pairs__folded", "pairs__rank"))


def settled(project):
    """The glossary as a decision left it, which a rebuild from nothing must give too."""
    at_once = stored(project)
    assert not glossary_is_stale(project)
    Entry.objects.all().delete()
    Build.objects.all().delete()
    shown = rebuilt(project)
    assert stored(project) == at_once
    return shown


def test_it_follows_suggestions_labels_and_documents(project, lead):
    ring, field = add_sentences(project, RING, FIELD)

    def now():
        assert glossary_is_stale(project)
        shown = rebuilt(project)
        assert not glossary_is_stale(project)
        return shown

    assert now() == {}
    suggest(ring, "ring", "a set"), suggest(field, "field", "a commutative ring")
    assert now() == {"ring": ["a set"], "field": ["a commutative ring"]}
    suggest(ring, "ring", "a set with two", stamp=2)
    assert now()["ring"] == ["a set with two"]
    first = save(ring, lead, "ring", "a set with two operations")
    save(field, lead)
    assert now() == listed(project, show="confirmed") == {"ring": ["a set with two operations"]}
    save(ring, lead, "ring", "a set", base=first)
    assert now() == {"ring": ["a set"]}
    sentence_exclude(sentence=ring, excluded=True)
    assert now() == {}
    sentence_exclude(sentence=ring, excluded=False)
    assert now()
    document_set_state(document=ring.document, state=Document.State.ARCHIVED)
    assert listed(project) == {} and now() == {}
    document_set_state(document=ring.document, state=Document.State.READY)
    assert now()
    services.definition_prefer(pair=Pair.objects.get(), author=lead.contributor)
    document_set_state(document=ring.document, state=Document.State.DELETING)
    run_queued_jobs(only="delete-documents")
    assert listed(project) == {} and now() == {} and not Entry.objects.exists()


def test_a_save_does_nothing_for_it_and_a_rebuild_writes_only_what_changed(project, lead):
    add_marked(project, "Groups", "A [group] is {a monoid with inverses}.")
    [ring] = add_sentences(project, RING)
    rebuilt(project)
    with CaptureQueriesContext(connection) as saving:
        save(ring, lead, "ring", "a set")
    assert not any("glossary" in query["sql"] for query in saving)
    with CaptureQueriesContext(connection) as building:
        rebuilt(project)
    inserts = " ".join(query["sql"] for query in building if query["sql"].startswith("INSERT"))
    assert "ring" in inserts and "monoid" not in inserts


def test_unlinked_spans_pieces_and_far_links_make_pairs(project):
    pieces = line("A [loop] is {a short, as we saw, path}.", "Notes")
    pieces["spans"][1]["pieces"] = [[10, 17], [30, 34]]
    far = line("We call it a [lattice].", "Notes", id="b")
    far["far_links"] = [{"span": 0, "sentence": "a", "start": 5, "end": 19}]
    back = line("Take {an ordered set}.", "Notes", id="a")
    back["far_links"] = [{"span": 0, "sentence": "b", "start": 13, "end": 20}]
    unlinked = line("A [ring] is {a set}, and so on, while a [field] is {a ring}.", "Notes") | {"links": []}
    add_lines(project, pieces, back, far, unlinked)
    expected = {
        "loop": ["a short path"],
        "lattice": ["an ordered set"],
        "ring": ["a set"],
        "field": ["a ring"],
    }
    assert rebuilt(project) == expected and Pair.objects.count() == 4


def test_a_symbol_that_a_person_marked_is_listed_after_the_terms(project):
    add_marked(project, "One", "Let [n] be {the size}.", "Now [n] is {a node}.", "A [ring] is {a set}.")
    assert list(rebuilt(project)) == ["ring", "n"]


@pytest.fixture
def me(project, lead):
    add_marked(
        project,
        "One",
        "[Conditional random fields (CRFs)] are {graphical models}.",
        "A [CRF] is {a labeller}.",
        "A [gate] is {a valve}.",
        "[GATE] is {a toolkit}.",
        "A [tagger] is {a program}.",
        "[Taggers] are {vandals}.",
    )
    assert list(rebuilt(project)) == ["Conditional random fields (CRF)", "gate", "tagger"]
    return {"author": lead.contributor}


def test_every_decision_shows_at_once_survives_a_rebuild_and_can_be_undone(project, me):
    before = stored(project)
    made = [services.entry_link(entry=entry(project, "tagger"), item="wd:Q7", **me)]
    vandals = Pair.objects.get(definition="vandals")
    made.append(services.definition_move(pair=vandals, name="sprayer", **me))
    made.append(services.spelling_split(entry=entry(project, "gate"), spelling="GATE", **me))
    made.append(services.entries_merge(entry=entry(project, "tagger"), into=entry(project, "GATE"), **me))
    program = Pair.objects.get(definition="a program")
    made.append(services.definition_prefer(pair=program, wording="a tool", **me))
    made.append(services.entry_rename(entry=entry(project, "GATE"), name="Toolkit", **me))
    made.append(services.entry_hide(entry=entry(project, "gate"), **me))
    made.append(
        services.spelling_split(entry=entry(project, "Conditional random fields"), spelling="CRF", **me)
    )
    made.append(services.entry_rename(entry=entry(project, "CRF"), name="Labeller", **me))
    assert settled(project) == {
        "Toolkit": ["a tool", "a toolkit"],
        "Conditional random fields (CRF)": ["graphical models"],
        "Labeller": ["a labeller"],
        "sprayer": ["vandals"],
    }
    assert entry(project, "Toolkit").wikidata == "Q7" and listed(project, show="hidden") == {
        "gate": ["a valve"]
    }

    services.decision_undo(decision=made.pop(3), **me)
    assert settled(project)["tagger"] == ["a program"]
    for decision in made:
        services.decision_undo(decision=decision, **me)
        settled(project)
    assert stored(project) == before
    with pytest.raises(Refusal, match="undone already"):
        services.decision_undo(decision=made[0], **me)


def test_a_merged_spelling_can_be_split_off_again_and_merged_the_other_way(project, me):
    services.entries_merge(entry=entry(project, "gate"), into=entry(project, "tagger"), **me)
    services.spelling_split(entry=entry(project, "tagger"), spelling="gate", **me)
    assert settled(project)["gate"] == ["a valve"]
    services.entries_merge(entry=entry(project, "tagger"), into=entry(project, "gate"), **me)
    assert len(settled(project)["gate"]) == 4


def test_a_chosen_definition_outlives_its_suggestion_and_the_cutting_of_its_sentence(project, lead):
    [ring] = add_sentences(project, RING)
    suggest(ring, "ring", "a set")
    rebuilt(project)
    chosen = services.definition_prefer(pair=Pair.objects.get(), author=lead.contributor)
    suggest(ring, stamp=2)
    assert rebuilt(project, show="confirmed") == {"ring": ["a set"]}
    head, _ = sentence_split(sentence=ring, token=5)
    save(head, lead, "ring", "a set")
    assert rebuilt(project) == {"ring": ["a set"]}
    assert Pair.objects.values_list("sentence", "wording").get() == (head.pk, "a set")
    services.decision_undo(decision=chosen, author=lead.contributor)
    assert Pair.objects.get().wording == ""


def test_a_decision_on_an_acronym_follows_it_to_its_long_form(project, lead):
    add_marked(project, "One", "An [SVM] is {a classifier}.")
    rebuilt(project)
    linked = services.entry_link(entry=entry(project, "SVM"), item="Q282453", author=lead.contributor)
    add_marked(project, "Two", "We train a support vector machine (SVM).")
    assert rebuilt(project) == {"support vector machine (SVM)": ["a classifier"]}
    assert Entry.objects.get().wikidata == "Q282453"
    services.decision_undo(decision=linked, author=lead.contributor)
    assert Entry.objects.get().wikidata == ""


def test_a_decision_made_during_a_rebuild_is_not_lost(project, me):
    add_marked(project, "Two", "A [Gate] is {a door}.")

    class Meddling(Progress):
        def update(self, fraction, message):
            if message == "Storing the entries" and me:
                services.entries_merge(
                    entry=entry(project, "gate"), into=entry(project, "tagger"), author=me.pop("author")
                )

    glossary_refresh(project=project, progress=Meddling())
    assert not me and "a door" in settled(project)["tagger"]


def test_an_undone_rename_does_not_live_on_in_a_later_merge_or_move(project, me):
    renamed = services.entry_rename(entry=entry(project, "tagger"), name="Typo", **me)
    services.definition_move(pair=Pair.objects.get(definition="a labeller"), name="Typo", **me)
    services.entries_merge(entry=entry(project, "gate"), into=entry(project, "Typo"), **me)
    services.decision_undo(decision=renamed, **me)
    assert len(settled(project)["tagger"]) == 5


def test_an_unlinked_entry_takes_a_merged_ones_item_and_can_be_unlinked_again(project, me):
    for name, item in (("gate", "Q1"), ("tagger", "Q2"), ("tagger", "")):
        services.entry_link(entry=entry(project, name), item=item, **me)
    services.entries_merge(entry=entry(project, "gate"), into=entry(project, "tagger"), **me)
    assert entry(project, "tagger").wikidata == "Q1"
    services.entry_link(entry=entry(project, "tagger"), item="", **me)
    assert settled(project) and entry(project, "tagger").wikidata == ""


def test_a_moved_definition_follows_an_acronym_to_its_long_form_unless_it_is_a_second_sense(project, lead):
    me = {"author": lead.contributor}
    add_marked(project, "One", "An [SVM] is {a classifier}.", "A [machine] is {a separator}.")
    rebuilt(project)
    services.definition_move(pair=Pair.objects.get(term="machine"), name="SVM", **me)
    services.entry_link(entry=entry(project, "SVM"), item="Q282453", **me)
    add_marked(project, "Two", "We train a support vector machine (SVM).")
    assert rebuilt(project) == {"support vector machine (SVM)": ["a classifier", "a separator"]}
    assert Entry.objects.get().wikidata == "Q282453"
    services.definition_move(pair=Pair.objects.get(term="machine"), name="SVM", **me)
    assert settled(project) == {"support vector machine (SVM)": ["a classifier"], "SVM": ["a separator"]}


def test_a_definition_can_be_moved_to_an_acronym_that_was_split_off(project, me):
    services.spelling_split(entry=entry(project, "Conditional random fields"), spelling="CRF", **me)
    services.definition_move(pair=Pair.objects.get(definition="a program"), name="CRF", **me)
    assert sorted(settled(project)["CRF"]) == ["a labeller", "a program"]
