"""What `linker` reads, infers and learns."""

from dataclasses import replace

import pytest

from annotation.text.meanings import Candidate, Definiens, GoldFormula, Meaning
from extraction.identifiers import answer_rows, cross_validate, make_linker
from extraction.identifiers.articles import CandidateLists
from extraction.identifiers.ranking.questions import Asker
from extraction.identifiers.ranking.roles import roles_in
from extraction.identifiers.validation import trial_of
from extraction.scoring.policy import score_run
from tests.support.identifier_articles import article, made_up_articles
from tests.support.parsers import spacy_parser


def best(source, identifier, fid=None, linker=None):
    return CandidateLists((linker or make_linker("linker")).predict(source)).ranked(identifier, fid)[0]


def judged(number, texts, tex, definiens):
    source = article(*texts, title=f"Article {number}")
    fid = next(formula.fid for formula in source.document.formulae if formula.tex == tex)
    meaning = Meaning(tex[-1], definientia=(definiens,))
    return replace(source, gold=(GoldFormula(str(number), f"Article {number}", fid, tex, (meaning,)),))


@pytest.mark.parametrize("parsed", [True, False])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We get $1 = q w$, where $q$ is the budget and $w$ stands for the harvest.", "budget harvest"),
        ("Here $q$ and $w$ are the budget and the harvest, respectively.", "budget harvest"),
        ("The budget and the harvest are denoted by $q$ and $w$, respectively.", "budget harvest"),
        ("Let $q, w$ be budgets.", "budget budget"),
        ("We denote the budget by $q$, and the harvest ($w$) is known.", "budget harvest"),
        ("The budget $q$ and the harvest $0 < w < 1$ are known.", "budget harvest"),
        ("The budget of a farm is given by $q = 2 w$, where $w$ is the harvest.", "budget harvest"),
    ],
)
def test_untrained_it_reads_the_usual_ways_to_define(text, expected, parsed):
    source = article(text, parser=spacy_parser() if parsed else None)
    found = [best(source, name) for name in "qw"]
    assert [each.definiens for each in found] == expected.split()
    assert all(each.answer and not each.inferred_from for each in found)
    assert all(text[each.place.start : each.place.end].startswith(each.definiens) for each in found)


def test_a_link_answers_with_its_page():
    source = article("The poset $Q$ is finite.", marks=[(4, 9, "link", "Partially ordered set")])
    found = best(source, "Q")
    assert (found.definiens.lower(), found.link) == ("partially ordered set", "Partially ordered set")


def test_a_redefined_letter_has_each_meaning_in_its_own_formulae():
    texts = [
        "Let $q$ be the budget.",
        "So $1 = q$.",
        *["It is so."] * 6,
        "Let $q$ be the harvest.",
        "So $2 = q$.",
    ]
    source = article(*texts, gold=[GoldFormula(str(fid), "Test", fid, "q", ()) for fid in (1, 3)])
    rows = answer_rows(source, make_linker("linker").predict(source))
    assert [row.definiens for row in rows] == ["budget", "harvest"]


def test_what_is_said_of_one_index_holds_for_another():
    assert best(article("Let $q_i$ be the budget.", "So $1 = q_2$."), "q_{2}").definiens == "budget"


@pytest.mark.parametrize(
    ("tex", "identifier", "meaning", "source"),
    [
        (r"1 = \sum_{j=1}^9 w_j", "j", "index", "under a sum"),
        (r"z \in \mathbb{C}", "z", "complex number", "membership of ℂ"),
        (r"g : A \to B", "g", "function", "domain and range"),
        (r"1 = 2 \hbar", r"\hbar", "reduced Planck constant", "usual symbol"),
    ],
)
def test_an_unstated_meaning_is_inferred_and_says_from_what(tex, identifier, meaning, source):
    found = best(article(f"So ${tex}$."), identifier)
    assert (found.definiens, found.answer, found.place) == (meaning, True, None)
    assert source in found.inferred_from


def test_a_letters_usual_meaning_follows_the_document():
    assert (
        best(article("The temperature and the pressure rise.", "So $1 = T$."), "T").definiens == "temperature"
    )
    assert best(article("Each vertex of a graph is in a tree.", "So $1 = T$."), "T").definiens == "tree"


def test_a_stated_meaning_beats_the_usual_one():
    assert best(article("The mass grows.", "Here $m$ is the slope."), "m").definiens == "slope"


@pytest.mark.parametrize(
    ("tex", "identifier", "expected"),
    [
        (r"\sum\limits_{k=0}^{n} x_k", "k", {"index", "subscript"}),
        (r"\prod_{k=0}^{N_0} 2", "N_{0}", {"bound", "exponent"}),
        (r"a, b \in \R", "a", {"real", "element"}),
        (r"v \in \mathbb{R}^3", "v", {"tuple", "element"}),
        (r"a (b + c)", "a", set()),
        (r"f\colon X \to Y", "f", {"map"}),
        (r"\cos\left( \phi \right)", r"\phi", {"angle", "argument"}),
        (r"\int_0^1 \infty x", "x", set()),
    ],
)
def test_roles_are_read_from_the_formula(tex, identifier, expected):
    assert roles_in(tex)[identifier] == expected


def test_it_learns_what_the_gold_calls_a_letter():
    inferred = Definiens("budget", evidence="inferred")
    linker = make_linker("linker").fit([judged(n, ["So $1 = q$."], "1 = q", inferred) for n in range(8)])
    found = best(article("Thus $2 = q$."), "q", linker=linker)
    assert (found.definiens, found.answer) == ("budget", True)
    assert found.inferred_from == "this letter's meanings in the gold"


def test_it_learns_a_wording_that_no_cue_has_and_nothing_from_shuffled_labels():
    def f1(articles):
        return score_run([each.gold[0] for each in articles], cross_validate("linker", articles, folds=3)).f1

    assert f1(made_up_articles(15, spacy_parser())) > 0.9
    assert f1(made_up_articles(30, spacy_parser(), shuffled=True)) < 0.4


def test_it_learns_to_keep_plurals():
    def plural(number, noun):
        return judged(number, [f"The {noun} $q$ vary."], "q", Definiens(noun))

    articles = [plural(number, f"stock{chr(97 + number)}ers") for number in range(20)]
    unseen = plural(20, "budgets")
    assert best(unseen, "q").definiens == "budget"
    assert best(unseen, "q", linker=make_linker("linker").fit(articles)).definiens == "budgets"


def test_a_question_is_no_larger_in_a_longer_document():
    def options(count):
        reading = article(*["Let $q$ be the budget of the farm."] * count).reading
        return len(Asker(reading, "q").ask(reading.document.formulae[count // 2]).options)

    assert options(400) == options(40)


@pytest.mark.parametrize(
    "text", ["$x$", "$x$ $x$ and", "'s $x$ 's -", "($x$, …, and $y$ is", "__ $x$ é of", "$$ $ $"]
)
def test_odd_sentences_are_read(text):
    for parser in (None, spacy_parser()):
        found = make_linker("linker").predict(article(text, parser=parser, title="(…)"), ["x", "?", ""])
        assert all(each.definiens and bool(each.place or each.inferred_from) for each in found)


def test_the_first_five_are_the_formulas_own_and_then_the_documents():
    class Listing:
        def predict(self, source, identifiers):
            own = [Candidate("x", "own", 0.1, False, fid=0)]
            return [Candidate("x", wording, 0.5, wording == "a") for wording in "abcde"] + own

    def trial(wording):
        gold = GoldFormula("1", "Test", 0, "x", (Meaning("x", definientia=(Definiens(wording),)),))
        return trial_of([(Listing(), [article("So $x$.", gold=[gold])])])

    assert [trial(wording).first_five for wording in ("own", "d", "e")] == [1, 1, 0]
    assert trial("a").rows == []
