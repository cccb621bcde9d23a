import json
from dataclasses import replace

import pytest

from annotation.formats.problems import InputError
from annotation.text.meanings import Candidate, Definiens, GoldFormula, Meaning, Place
from extraction.identifiers import cross_validate
from extraction.identifiers.namespace_discovery import categories_in, discover
from extraction.identifiers.namespace_files import read_published, read_subjects
from extraction.identifiers.namespace_names import Subject
from extraction.identifiers.namespace_validation import cross_validate_with_namespaces
from extraction.identifiers.namespaces import Namespace, Notation, Usage, filled, pooled
from tests.support.identifier_articles import article
from tests.support.needs import shared_path

FIELDS = {
    "Probability distributions": {r"\sigma": "deviation", r"\mu": "mean", "X": "random variable"},
    "Solid mechanics": {r"\sigma": "stress", r"\epsilon": "strain", "E": "stiffness"},
    "Optics": {r"\lambda": "wavelength", "n": "refractive index", "f": "focal length"},
    "Graphs": {"G": "graph", "V": "vertex set", "d": "degree"},
}
MSC = """code,text,description
62-XX,Statistics,Statistics
62-01,Introductory exposition,Introductory exposition
62Exx,Distribution theory,Distribution theory [See also 60Exx]
62E10,"Probability distributions, after Lévy","Probability distributions, after Lévy"
"""
STATISTICS = Subject("62Exx", "Statistics: Distribution theory", ("Probability distributions, after Lévy",))


def notation(meanings, *categories):
    answers = tuple(Candidate(identifier, text, 0.8) for identifier, text in meanings.items())
    return Notation(tuple(meanings), answers, categories)


def fields(*, filed=True):
    return [notation(meanings, *[name] * filed) for name, meanings in FIELDS.items() for _ in range(3)]


def members_by_name(discovery):
    return {namespace.name: members for namespace, members in discovery.namespaces}


def test_documents_on_one_subject_make_a_namespace_named_by_the_msc_or_their_category():
    found = discover([*fields(), notation({"z": "zest"}, "Optics")], subjects=[STATISTICS])
    assert members_by_name(found) == {
        "Statistics: Distribution theory (62Exx)": (0, 1, 2),
        "Solid mechanics": (3, 4, 5),
        "Optics": (6, 7, 8),
        "Graphs": (9, 10, 11),
    }
    assert (found.documents, found.clusters, found.large_purity) == (12, 4, 1)
    assert [namespace.offers(r"\sigma")[0].definiens for namespace, _ in found.namespaces[:2]] == [
        "deviation",
        "stress",
    ]


def test_shuffled_categories_make_no_namespace_unless_they_are_ignored():
    categories = [(name,) for name in FIELDS] * 3
    mixed = [replace(each, categories=names) for each, names in zip(fields(), categories, strict=True)]
    assert discover(mixed).namespaces == ()
    found = discover(mixed, ignore_categories=True)
    assert [namespace.purity for namespace, _ in found.namespaces] == [1 / 3] * 4


@pytest.mark.parametrize(("strays", "purities"), [(1, [0.8]), (2, [])])
def test_a_namespace_needs_a_purity_of_four_fifths(strays, purities):
    categories = ["Optics", "optics", "Optics", "Optics"][: 5 - strays] + ["Lenses"] * strays
    found = discover([notation(FIELDS["Optics"], name) for name in categories])
    assert [namespace.purity for namespace, _ in found.namespaces] == purities


def test_without_categories_documents_must_agree_on_meanings():
    found = discover(fields(filed=False))
    assert members_by_name(found)["graph, vertex set, degree"] == (9, 10, 11)
    assert {namespace.purity for namespace, _ in found.namespaces} == {None}
    at_odds = [notation({"x": f"{word} one", "y": f"{word} two"}) for word in ("red", "green", "blue")]
    assert discover(at_odds).namespaces == ()


@pytest.mark.parametrize("count", [0, 1, 2])
def test_too_few_documents_make_none(count):
    assert discover(fields()[:count]).namespaces == ()


def test_categories_of_any_shape_are_read_without_those_of_wikipedias_housekeeping():
    listed = ["Optics", "Articles containing proofs", "Use dmy dates", 7, " ", "Articles of faith"]
    assert categories_in({"categories": listed}) == ("Optics", "Articles of faith")
    assert categories_in({"categories": "Optics"}) == ("Optics",)
    assert categories_in({"categories": {"a": 1}}) == categories_in({}) == ()


def test_near_equal_meanings_are_merged_but_opposites_and_inferences_are_not():
    wordings = ["speed of light", "Light speeds", "speed of light", "light-speed", "lightspeed"]
    notations = [notation({"c": text}) for text in wordings]
    notations += [notation({"x": "dependent variable"}), notation({"x": "independent variable"})]
    notations.append(Notation(("c",), (Candidate("c", "heat", 1, inferred_from="a namespace"),)))
    usages = pooled(notations)
    assert [(usage.definiens, usage.documents) for usage in usages] == [
        ("speed of light", 5),
        ("dependent variable", 1),
        ("independent variable", 1),
    ]
    assert set(usages[0].variants) == {"Light speeds", "light-speed", "lightspeed"}


def test_only_identifiers_without_an_answer_are_filled_from_the_first_namespace_that_has_them():
    ours = Namespace("Heat", (Usage("T", "time", 1), Usage("T", "temperature", 3), Usage("m", "mole", 1)))
    theirs = Namespace("Other", (Usage("T", "tree", 9), Usage("E_{k}", "energy", 1)))
    own = [
        Candidate("m", "mass", 0.9),
        Candidate("T", "gas", 0.3, answer=False),
        Candidate("T", "Temperature", 0.2, answer=False, place=Place(0, 4, 15)),
    ]
    found = filled(own, ["m", "T", r"E_{\mathrm{k}}", "z"], [ours, theirs])
    assert [(each.identifier, each.definiens, each.answer, each.inferred_from) for each in found] == [
        ("m", "mass", True, ""),
        ("T", "temperature", True, "the namespace “Heat”"),
        ("T", "gas", False, ""),
        ("T", "time", False, "the namespace “Heat”"),
        (r"E_{\mathrm{k}}", "energy", True, "the namespace “Other”"),
    ]
    assert found[1].place == Place(0, 4, 15)


def test_a_lent_answer_also_leads_a_formulas_own_list():
    heat = Namespace("Heat", (Usage("T", "temperature", 1),))
    found = filled([Candidate("T", "gas", 0.3, answer=False, fid=4)], ["T"], [heat])
    assert [(each.fid, each.definiens, each.answer) for each in found] == [
        (None, "temperature", True),
        (4, "temperature", True),
        (4, "gas", False),
    ]


def test_cross_validation_lends_what_the_model_read_elsewhere_and_never_the_gold():
    def judged(number, *texts):
        meanings = (Meaning("c", definientia=(Definiens("celerity"),)),)
        gold = GoldFormula(str(number), f"Article {number}", 0, "c m = 1", meanings)
        made = article("So $c m = 1$.", *texts, title=gold.title, gold=[gold])
        return replace(made, document=replace(made.document, metadata={"categories": ["Optics"]}))

    articles = [judged(0), *(judged(number, "Here $c$ is the speed.") for number in (1, 2))]

    def first(rows):
        return [(row.identifier, row.definiens) for row in rows if row.qid == "0"]

    assert first(cross_validate("pm", articles)) == []
    assert first(cross_validate_with_namespaces("pm", articles)) == [("c", "speed")]
    given = [[Namespace("Theirs", (Usage("m", "mass", 1),))], [], []]
    assert first(cross_validate_with_namespaces("pm", articles, given)) == [("m", "mass")]


def published(**changes):
    relation = {
        "identifier": "W",
        "top_definition": "[[wave]]",
        "top_definition_score": 2.5,
        "all_definitions": ["[[wave]]", "waves"],
    }
    entry = {
        "document_title": "Light",
        "category_name": "Optics -- General",
        "other_documents": ["Sound", "Light"],
        "purity": 0.5,
        "document_relations": [{"identifier": "k", "top_definition": "their answer"}],
        "namespace_relations": [relation],
    }
    return entry | changes


def test_published_namespaces_take_only_the_namespaces_relations():
    entries = [published(), published(document_title="Heat"), published(category_name="OTHER")]
    wave = (Usage("W", "wave", 2.5, variants=("waves",), link="wave"),)
    assert read_published(json.dumps(entries).encode("utf-16"), "nd.json") == [
        (Namespace("Optics: General", wave, 0.5), ("Light", "Sound", "Heat")),
        (Namespace("Around Light", wave, 0.5), ("Light", "Sound")),
    ]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"namespace_relations": None}, '"namespace_relations" is missing'),
        ({"namespace_relations": [{"identifier": "x"}]}, '"top_definition" is missing'),
        ({"namespace_relations": [{"identifier": " ", "top_definition": "x"}]}, '"identifier" is empty'),
        ({"document_title": 7}, '"document_title" must be a string'),
        ({"purity": 80}, '"purity" must be from 0 to 1'),
    ],
)
def test_a_bad_entry_is_refused_with_its_line(changes, cause):
    text = f"[{json.dumps(published())},\n{json.dumps(published(**changes))}]"
    with pytest.raises(InputError, match=f"nd.json, line 2: .*{cause}"):
        read_published(text.encode(), "nd.json")


@pytest.mark.parametrize(
    "data",
    [
        MSC.encode("latin-1"),
        f"MSC 2020\n\n{MSC}".replace("\n", "\r\n").encode("utf-8-sig"),
        MSC.replace(",", "\t").replace("\t after", ", after").encode(),
        MSC.split("\n", 1)[1].replace("62Exx", "62exx").encode(),
    ],
)
def test_the_msc_is_read_as_people_save_it(data):
    assert read_subjects(data, "msc.csv") == [STATISTICS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no row has a class"),
        ("a,b\n1,2\n", "no row has a class"),
        (f"{MSC}62Fxx,,\n", "line 6: .* no name"),
    ],
)
def test_another_file_is_refused_as_the_msc(text, message):
    with pytest.raises(InputError, match=message):
        read_subjects(text.encode(), "msc.csv")


def test_the_real_files_are_read():
    namespaces = read_published(shared_path("data/identifier-gold/nd.json").read_bytes(), "nd.json")
    assert len(namespaces) == 96
    assert namespaces[0][0].offers("L")[0].definiens == "distance"
    subjects = read_subjects(shared_path("data/msc/MSC_2020.csv").read_bytes(), "MSC_2020.csv")
    names = {subject.code: subject.name for subject in subjects}
    assert names["68Rxx"] == "Computer science: Discrete mathematics in relation to computer science"
