import json
from dataclasses import replace

import pytest

from annotation.corpora.models import Document
from annotation.corpora.selectors import DocumentText
from annotation.corpora.services import document_purge, document_set_state
from annotation.exchange.catalogue import CORPORA
from annotation.exchange.public import corpus_import, files_from_folder
from annotation.gold import selectors
from annotation.gold.exports import gold_csv, gold_json
from annotation.gold.health import findings_of
from annotation.gold.ledger import Ledger
from annotation.gold.models import Change, Concept
from annotation.gold.services import gold_import, synonym_accept, version_create
from annotation.text.meanings import Definiens, GoldFormula, Meaning
from defreview.accounts.services import contributor_named, contributor_of, project_create
from defreview.errors import Refusal
from defreview.jobs.progress import Progress
from tests.support.candidates import document_candidates
from tests.support.gold_article import (
    add_article,
    add_candidates,
    complete,
    decide,
    gold_of,
    place_of,
    wordings,
)
from tests.support.needs import shared_path

MASS = Definiens(" mass (of a body) ", "Q11423", aliases=("weight",))
ENERGY = GoldFormula(
    "7",
    "Mass_and_energy",
    0,
    "E=mc^{2}",
    (
        Meaning("m", definientia=(MASS, Definiens("inertia", "Q122508", joined=True))),
        Meaning("k", "meaningless"),
    ),
    extra={"oldId": "12", "comment": "uneven"},
)


def imported(text, *gold, meanings=()):
    return gold_import(text=text, gold=gold, meanings=meanings, contributor=contributor_named("The authors"))


def test_an_imported_formula_comes_back_verbatim_with_only_its_own_identifiers(text):
    assert imported(text, ENERGY) == 3
    assert gold_of(text, 0) == ENERGY
    assert list(gold_of(text, 0).extra) == ["oldId", "comment"]


def test_importing_again_never_touches_what_has_a_history(text, expert):
    imported(text, ENERGY, meanings=[Meaning("v", "struck")])
    decide(text, expert, 0, "m", "rest mass")
    decide(text, expert, 1, "c", "speed")

    other = GoldFormula("8", "", 1, "c", (Meaning("c", "struck"),))
    assert imported(text, ENERGY, other, meanings=[Meaning("v", "meaningless")]) == 0
    assert wordings(text, 0)["m"] == ["rest mass"]
    assert selectors.document_meanings(text) == (Meaning("v", "struck"),)


def test_an_unknown_fid_stores_nothing(text):
    with pytest.raises(Refusal, match="formula 9 of “Relativity”"):
        imported(text, ENERGY, replace(ENERGY, fid=9))
    assert not Change.objects.exists()


def test_an_id_that_another_formula_has_is_replaced(project, text):
    other = add_article(project, "Let <math>m</math> be a mass.", "Other")
    imported(text, ENERGY)
    imported(other, ENERGY)
    assert gold_of(text, 0).qid == "7" != gold_of(other, 0).qid


def test_what_is_exported_without_inheritance_imports_to_the_same_gold(text, expert):
    decide(
        text,
        expert,
        0,
        "m",
        Definiens("rest mass", evidence="located", place=place_of(text, "rest mass")),
        shared=True,
    )
    decide(text, expert, 2, "p", "momentum")
    decide(text, expert, 2, "v", state="struck")
    complete(text, expert, 2)
    decide(text, expert, 3, "y", "height")

    copy = add_article(project_create(name="Copy"))
    imported(copy, *selectors.document_gold(text, inherit=False), meanings=selectors.document_meanings(text))

    assert wordings(copy, 2) == {"p": ["momentum"], "m": ["rest mass"], "v": "struck"}
    for inherit in (True, False):
        assert selectors.document_gold(copy, inherit=inherit) == selectors.document_gold(
            text, inherit=inherit
        )


def test_cached_names_widen_the_aliases_for_scoring_only(project, text):
    imported(text, ENERGY)
    Concept.objects.create(qid="Q11423", label="mass", aliases=["inertial mass"])
    assert gold_of(text, 0).meanings[0].definientia[0].aliases == ("weight", "mass", "inertial mass")
    assert gold_of(text, 0, inherit=False) == ENERGY


def test_candidates_are_replaced_not_piled_up(text):
    add_candidates(text)
    candidates = add_candidates(text, version=2)
    assert document_candidates(text) == tuple(candidates)


def test_counts_leave_out_archived_documents(project, text, expert):
    imported(text, ENERGY)
    sequence = selectors.gold_sequence(project)
    decide(text, expert, 1, "c", "speed")
    complete(text, expert, 1)
    assert selectors.gold_counts(project) == selectors.GoldCounts(formulae=4, complete=2, decided=3)
    assert selectors.decisions_since(project, sequence) == 1

    document_set_state(document=text.row, state=Document.State.ARCHIVED)
    assert selectors.gold_counts(project) == selectors.GoldCounts(0, 0, 0)
    assert not selectors.documents_with_gold(project)


def test_deleting_a_document_cannot_let_later_changes_into_a_version(project, text, expert):
    doomed = add_article(project, "Let <math>m</math> be a mass.", "Doomed")
    imported(doomed, ENERGY)
    version = version_create(project=project, name="first", author=contributor_of(expert))
    document_purge(doomed.row)
    decide(text, expert, 1, "c", "speed")
    assert gold_of(text, 1, sequence=version.sequence) is None


def test_versions_have_one_name_each_in_any_letter_case(project, text, expert):
    author = contributor_of(expert)
    first = version_create(project=project, name=" First  draft", author=author)
    assert version_create(project=project, name="first draft", author=author) == first
    assert selectors.version_named(project, "FIRST DRAFT") == first
    decide(text, expert, 1, "c", "speed")
    with pytest.raises(Refusal, match="already"):
        version_create(project=project, name="first draft", author=author)
    with pytest.raises(Refusal, match="There are: “First draft”"):
        selectors.version_named(project, "second")


def test_a_synonym_makes_a_version_and_every_later_one_names_the_run(project, text, expert):
    author = contributor_of(expert)
    imported(text, ENERGY)
    before = version_create(project=project, name="imported", author=author)

    def accept(definiens, run):
        formula = text.formulae[0]
        return synonym_accept(
            project=project, formula=formula, identifier="m", definiens=definiens, author=author, run=run
        )

    first = accept("rest mass", "run 1 (pm)")
    second = accept("load", "run 2 (svm)")
    assert accept("Load", "run 2 (svm)") == second
    decide(text, expert, 1, "c", "speed")
    later = version_create(project=project, name="later", author=author)

    assert list(selectors.versions_of(project)) == [before, first, second, later]
    assert first.corrected_against == ["run 1 (pm)"]
    assert later.corrected_against == ["run 1 (pm)", "run 2 (svm)"]
    assert selectors.corrected_against(project, before.sequence) == []
    assert wordings(text, 0, sequence=first.sequence)["m"] == [MASS.text, "inertia", "rest mass"]
    assert gold_of(text, 0, sequence=before.sequence) == ENERGY


def test_the_csv_keeps_a_spreadsheets_formula_as_text(project, text, expert):
    decide(text, expert, 1, "c", "=1+1")
    complete(text, expert, 1)
    decide(text, expert, 2, "p", "not complete, so not exported")
    assert gold_csv(project, None).splitlines() == [f"{gold_of(text, 1).qid},Relativity,c,'=1+1"]


@pytest.mark.one_database
def test_the_published_gold_exports_the_same_and_its_known_errors_are_found(project, expert):
    folder = shared_path("data/identifier-gold")
    corpus = CORPORA["identifier-gold"]
    corpus_import(
        project=project, corpus=corpus, files=files_from_folder(corpus, folder), progress=Progress()
    )

    findings = findings_of(project)
    found = {(finding.kind, finding.text) for finding in findings}
    assert {
        ("typo", "y combonent of mean"),
        ("absent", "Chip text"),
        ("absent", "Schwellenwert"),
        ("spaces", "Indeterminate "),
    } <= found
    # The gold has 310 identifiers.
    assert len(findings) < 50

    typo = findings[0]
    decide(DocumentText(typo.document), expert, typo.formula.fid, typo.identifier, "y component of mean")
    published = json.loads((folder / "gold.json").read_text(encoding="utf-8"))
    exported = json.loads(gold_json(project, selectors.version_named(project, "imported")))
    assert exported == published
    assert [list(each["definitions"]) for each in exported] == [
        list(each["definitions"]) for each in published
    ]
    assert json.loads(gold_json(project, None)) != published


def test_a_long_import_reads_no_entry_twice_and_gives_no_qid_twice(project, monkeypatch):
    count = 200
    text = add_article(project, "\n\n".join(f"Row {fid} has <math>x</math>." for fid in range(count)))
    gold = [
        GoldFormula(str(fid // 2 % 75), "", fid, "", (Meaning("x", "meaningless"),), complete=True)
        for fid in range(count)
    ]
    noted, note = [], Ledger.note
    monkeypatch.setattr(Ledger, "note", lambda ledger, entry: noted.append(note(ledger, entry)))
    assert imported(text, *gold) == len(noted) == 2 * count
    assert imported(text, *gold) == 0
    assert len(noted) == 4 * count
    named = text.row.formulae.exclude(external_id="").order_by("fid").values_list("fid", "external_id")
    assert list(named) == [(2 * qid, str(qid)) for qid in range(75)]
