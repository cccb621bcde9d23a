"""Notation tables, the files of both, and the API."""

import csv
import io
import shutil
import subprocess

import pytest
import rdflib
from django.core.management import CommandError
from markdown_it import MarkdownIt
from rdflib.namespace import RDF, SKOS

from annotation.gold.services import candidates_replace
from annotation.text.meanings import Candidate
from extraction.reports.glossary import services
from extraction.reports.glossary.models import Pair
from extraction.reports.glossary.notation import notation_of
from extraction.reports.glossary.safe_tex import ARGUMENTS, PLAIN, safe_tex
from tests.support.api import Caller
from tests.support.commands import command
from tests.support.glossary import add_marked, entry, rebuilt
from tests.support.gold_article import add_article, add_candidates, decide
from tests.support.jobs import run_queued_jobs
from tests.support.needs import lacking
from tests.support.pdflatex import compiled_text

HOSTILE = (
    r'=1+1 <script> \href{javascript:x}{y} } 50% a@b! "|" [x](javascript:y) '
    r"$\input{test.log}$ 环 $\alpha_1$"
)


def exported(format, *options):
    return command("export", "algebra", "--format", format, *options)[0]


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def filled(project, lead):
    curated = ("A [hidden Markov model (HMM)] is {a chain of hidden states}.", "[HMMs] are {automata}.")
    add_marked(project, HOSTILE, *curated, "A [trap] is {a trap}.")
    project.documents.update(metadata={"year": 1989})
    add_marked(project, "Guesses", "A [ring] is {a set}.", origin="model")
    rebuilt(project)
    me = {"author": lead.contributor}
    services.definition_prefer(pair=Pair.objects.get(term="trap"), wording=HOSTILE, **me)
    services.entry_rename(entry=entry(project, "trap"), name=HOSTILE, **me)
    services.entry_link(entry=entry(project, "hidden Markov model"), item="Q176769", **me)
    text = add_article(project)
    add_candidates(text)
    decide(text, lead, 0, "m", HOSTILE)
    decide(text, lead, 0, r"\write18{x}", "a command")
    return text


def test_the_command_builds_it_without_a_worker_and_says_what_it_left_out(project):
    add_marked(project, "One", "A [ring] is {a set}.", "[Rings] are {monoids too}.")
    add_marked(project, "Two", "A [field] is {a ring with division}.", origin="model")
    out, err = command("export", "algebra", "--format", "glossary")
    assert out.startswith("term,definition,") and "left out 1 definition " in err
    assert [(row["term"], row["definition"], row["rank"], row["variants"]) for row in rows(out)] == [
        ("ring", "a set", "1", "Rings"),
        ("ring", "monoids too", "2", "Rings"),
    ]
    assert [row["status"] for row in rows(exported("glossary", "--suggestions"))] == [
        "suggested",
        *["confirmed"] * 2,
    ]
    with pytest.raises(CommandError, match="no answers of one person"):
        exported("glossary", "--answers-of", "Imported")


def test_users_text_stays_text_in_csv_markdown_and_skos(filled):
    trap, model, _ = rows(exported("glossary"))
    assert trap["term"] == trap["definition"] == trap["document"] == f"'{HOSTILE}"
    assert (model["acronym"], model["year"], model["wikidata"]) == ("HMM", "1989", "Q176769")
    assert rows(exported("notation"))[0]["meaning"] == f"'{HOSTILE}"

    for format in ("glossary-markdown", "notation-markdown"):
        page = MarkdownIt("commonmark").enable("table").render(exported(format))
        assert "<script" not in page and "[x](javascript:y)" in page and r"\href{javascript:x}{y}" in page

    graph = rdflib.Graph().parse(data=exported("glossary-skos", "--suggestions"), format="turtle")
    concepts = {
        str(graph.value(each, SKOS.prefLabel)): each for each in graph.subjects(RDF.type, SKOS.Concept)
    }
    assert set(concepts) == {HOSTILE, "hidden Markov model", "ring"}
    facts = {
        name: set(map(str, graph.objects(concepts["hidden Markov model"], SKOS[name])))
        for name in ("altLabel", "definition", "exactMatch")
    }
    assert facts == {
        "altLabel": {"HMM", "HMMs"},
        "definition": {"a chain of hidden states"},
        "exactMatch": {"http://www.wikidata.org/entity/Q176769"},
    }
    assert str(graph.value(concepts["ring"], SKOS.editorialNote)) == "suggested"


def test_the_latex_files_compile_and_print_every_entry(filled, tmp_path):
    if (
        not shutil.which("kpsewhich")
        or subprocess.run(["kpsewhich", "glossaries.sty", "nomencl.sty"], capture_output=True).returncode
    ):
        lacking("no LaTeX packages glossaries and nomencl")
    preamble = "\n".join(
        [
            r"\usepackage{amsmath,amssymb,glossaries,nomencl}\makeglossaries\makenomenclature",
            exported("glossary-latex", "--suggestions"),
        ]
    )
    lists = exported("glossary-nomencl") + exported("notation-nomencl", "--suggestions")
    vocabulary = [*PLAIN, *(command + "{A}" * count for command, count in ARGUMENTS.items())]
    assert all(map(safe_tex, vocabulary))
    lists += " ".join(f"${safe_tex(tex)}$" for tex in vocabulary)
    body = lists + r" See \gls{hiddenmarkovmodel}. \glsaddall\printglossaries\printnomenclature"
    compiled_text(tmp_path, body, preamble)
    for style, source, result in (("test.ist", "glo", "gls"), ("nomencl.ist", "nlo", "nls")):
        indexing = ["makeindex", "-s", style, "-o", f"test.{result}", f"test.{source}"]
        assert " 0 rejected" in subprocess.run(indexing, cwd=tmp_path, capture_output=True, text=True).stderr
    printed = " ".join(compiled_text(tmp_path, body, preamble).split())
    assert "See hidden Markov model (HMM)" in printed and "a set (suggested)" in printed
    assert "speed of light (suggested)" in printed and r"\write18{x} a command" in printed
    assert (
        printed.count("a chain of hidden states") == 2
        and printed.count("a@b!") == 5
        and "pdfTeX" not in printed
    )


@pytest.mark.parametrize(
    ("tex", "safe"),
    [
        (r"\dot{\mathbf{x}}_i'", r"\dot{\mathbf{x}}_{i}^{\prime }"),
        (r"E_{\text{kin}}", r"E_{\text{kin}}"),
        (r"\left\{ α | \R \right.", r"\lbrace \alpha \vert \mathbb{R}"),
        (r"\frac12", r"\frac{1}{2}"),
        (r"{\hat x^a}^b", r"{\hat{x}^{a}}{}^{b}"),
        *(
            (tex, "")
            for tex in (r"\input{x}", "x_1_2", "x^", "{x", "x}", "a&b", "%", "^^5cinput", r"\frac{1}")
        ),
        *((tex, "") for tex in (r"\text{\def}", r"\mathbb{k}", "{" * 99 + "}" * 99, "x" * 500, "环", "\\")),
    ],
)
def test_tex_is_written_anew_or_not_at_all(tex, safe):
    assert safe_tex(tex) == safe


def test_a_notation_table_has_the_gold_or_else_the_models_answers(client, project, lead, annotator):
    text = add_article(project)
    guess = Candidate("y", "height", 0.6, inferred_from="the namespace Geometry")
    candidates_replace(text=text, candidates=[*add_candidates(text), guess], model="linker", version=1)
    decide(text, lead, 0, "m", "mass")
    decide(text, lead, 3, "m", "slope")
    decide(text, lead, 2, "p", state="meaningless")
    decide(text, lead, 2, "v", state="struck")
    assert {each.name: [(m.text, m.status) for m in each.meanings] for each in notation_of(text.row)} == {
        "E": [("energy", "suggested")],
        "m": [("mass", "confirmed"), ("slope", "confirmed")],
        "c": [("speed of light", "suggested")],
        "p": [],
        "y": [("height", "inferred")],
        "x": [],
    }
    client.force_login(annotator)
    address = f"/p/algebra/notation/{text.row.pk}/"
    assert 'data-tex="E"' in (page := client.get(address).text) and "the namespace Geometry" in page
    file = client.get(address, {"download": "notation", "show": "confirmed"}).content.decode("utf-8-sig")
    assert [row["meaning"] for row in rows(file)] == ["mass", "slope"]
    assert client.get(address, {"download": "glossary"}).status_code == 404


def test_a_symbol_that_prose_defines_is_in_the_notation(client, project, lead):
    add_marked(project, "Plain", "A [ring] is {a set}.")
    [sentence] = add_marked(project, "Sizes", "Here [N] is {the number of words}.", origin="model")
    assert rows(exported("notation")) == []
    [row] = rows(exported("notation", "--suggestions"))
    assert (row["identifier"], row["meaning"], row["status"]) == ("N", "the number of words", "suggested")
    client.force_login(lead)
    assert client.get("/p/algebra/notation/?q=SIZ").context["documents"] == [(sentence.document, 0, 0, 1)]
    files = [client.get(f"/p/algebra/export/{name}/").getvalue() for name in ("notation", "glossary-skos")]
    assert [file.decode()[:2] for file in files] == ["\ufeffi", "@p"]


def test_an_index_that_prose_does_not_lower_is_the_same_identifier(project):
    add_marked(project, "Sums", "Take $u_i + 1$, where [ui] is {the count}.")
    assert [(row["identifier"], row["meaning"]) for row in rows(exported("notation"))] == [
        ("u_{i}", "the count")
    ]


def test_the_api_lists_the_terms_and_names_the_job_that_updates_them(project, annotator):
    ring, _ = add_marked(project, "One", "A [ring] is {a set}.", "A [field] is {a commutative ring}.")
    me = Caller(annotator, project)
    assert me.get("glossary")["job"]
    run_queued_jobs(only="build-glossary")
    first = me.get("glossary", limit=1)
    both = first["items"] + me.items("glossary", cursor=first["next"])
    assert first["job"] is None and {each["term"] for each in both} == {"ring", "field"}
    [[definition]] = [each["definitions"] for each in me.items("glossary", q="set", show="confirmed")]
    assert (definition["text"], definition["confirmed"], definition["sentence"]) == (
        "a set",
        True,
        ring.public_id,
    )
