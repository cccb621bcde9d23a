import pytest

from annotation.formats.gold_json import read_gold
from annotation.formats.problems import InputError
from annotation.formats.run_csv import read_run
from annotation.text.meanings import Definiens, GoldFormula, Meaning, RunRow
from extraction.scoring.plurals import singular
from extraction.scoring.policy import Verdict, accepts, score_run
from tests.support.needs import shared_path

GOLD = "identifier-gold/gold.json"
SAMPLE = "evaluator-cases/extraction_sample"
MASS = Meaning("m", definientia=(Definiens("rest mass (of a body (at rest))", "Q7", aliases=("weight",)),))
SPEED = Meaning("c", definientia=(Definiens(" Speed (scalar)"),))
ENERGY = GoldFormula("1", "Mass_energy", 4, "mc^2", (MASS, SPEED))


def score_files(run, gold=GOLD, **options):
    formulae = read_gold(shared_path(f"data/{gold}").read_bytes(), gold)
    return score_run(formulae, read_run(shared_path(f"data/{run}").read_bytes(), run), source=run, **options)


def rows(*answers, qid="1", title="Mass_energy"):
    return [RunRow(qid, title, *answer.split(":")) for answer in answers]


def counts(score):
    return score.tp, score.fp, score.ignored, score.fn


@pytest.mark.parametrize(
    ("run", "options", "expected"),
    [
        ("identifier-gold/extraction.csv", {}, (69, 351, 5, 241)),
        (f"{SAMPLE}_link_wikidata_normal.csv", {}, (1, 0, 2, 309)),
        (f"{SAMPLE}_wikidata2.csv", {}, (1, 0, 1, 309)),
        (f"{SAMPLE}_wikidata.csv", {}, (1, 0, 0, 309)),
        (f"{SAMPLE}_noQid.csv", {"by_title": True}, (1, 0, 0, 309)),
        (f"{SAMPLE}.csv", {}, (0, 1, 0, 310)),
        (f"{SAMPLE}_parens.csv", {}, (0, 1, 0, 310)),
        (
            "evaluator-cases/extraction_unsorted.csv",
            {"gold": "evaluator-cases/gold_unsorted_sample.json"},
            (3, 12, 0, 4),
        ),
    ],
)
def test_the_authors_runs_get_the_authors_counts(run, options, expected):
    assert counts(score_files(run, **options)) == expected


@pytest.mark.parametrize("case", ["wrong", "wrong2", "noQid"])
def test_the_authors_bad_runs_are_refused_with_their_line(case):
    with pytest.raises(InputError, match=rf"{case}\.csv, line 1: .*qId"):
        score_files(f"{SAMPLE}_{case}.csv")


def test_the_interval_of_the_papers_run_holds_its_f1():
    score = score_files("identifier-gold/extraction.csv")
    low, high = score.interval(0)
    assert round(score.f1, 3) == 0.189
    assert 0.1 < low < score.f1 < high < 0.3


def test_every_count_has_its_item():
    score = score_run([ENERGY], rows("m:body", "m:[[Rest mass]]", "m:q7", "E:energy"))
    assert [verdict.kind for verdict in score.outcomes] == ["fp", "tp", "ignored", "fp", "fn"]
    assert score.outcomes[-1] == Verdict("fn", "1", "Mass_energy", 4, "c", "", ("Speed (scalar)",))
    assert score.to_json() == pytest.approx(
        {"tp": 1, "fp": 2, "fn": 1, "ignored": 1, "precision": 1 / 3, "recall": 0.5, "f1": 0.4}
    )


@pytest.mark.parametrize(
    ("meaning", "definiens", "strictly", "leniently"),
    [
        (MASS, " REST MASS ", True, True),
        (MASS, "rest\u00a0mass", True, True),
        (MASS, "rest_mass", False, True),
        (MASS, "rest masses", False, True),
        (MASS, "weights", False, True),
        (MASS, "mass", False, False),
        (SPEED, "speed (scalar)", True, True),
        (SPEED, "speed", False, False),
        (SPEED, "[[]]", False, False),
    ],
)
def test_what_each_policy_accepts(meaning, definiens, strictly, leniently):
    assert accepts(meaning, definiens) is strictly
    assert accepts(meaning, definiens, lenient=True) is leniently


def test_only_defined_identifiers_of_complete_formulae_can_be_missed():
    meanings = (Meaning("m", "meaningless"), Meaning("c", "struck", SPEED.definientia))
    gold = [GoldFormula("1", "Mass_energy", 0, "", meanings), GoldFormula("2", "B", 0, "", (MASS,), False)]
    run = rows("m:mass", "c:speed (scalar)") + rows("m:wrong", qid="2", title="B")
    assert counts(score_run(gold, run)) == (0, 2, 0, 0)


def test_a_repeated_row_names_both_lines():
    with pytest.raises(InputError, match="run, line 3: this row repeats line 1"):
        score_run([ENERGY], rows("m:mass", "m:Mass", "m:mass"))


def test_a_title_with_two_formulae_is_ambiguous():
    gold = [ENERGY, GoldFormula("2", "Mass energy", 5, "m", (MASS,))]
    with pytest.raises(InputError, match='2 formulae of the gold have the title "Mass_energy"'):
        score_run(gold, rows("m:mass"), by_title=True)


@pytest.mark.parametrize(
    "pair",
    [
        "sets:set",
        "masses:mass",
        "matrices:matrix",
        "radii:radius",
        "densities:density",
        "hypotheses:hypothesis",
        "phases:phase",
        "maxima:maximum",
        "fluxes:flux",
        "zeroes:zero",
        "series:series",
        "radius:radius",
        "mass:mass",
        "axis:axis",
    ],
)
def test_singulars(pair):
    plural, expected = pair.split(":")
    assert singular(plural) == expected
