"""The papers' own figures, and the run that repeats each row."""

from dataclasses import dataclass
from typing import Any

from extraction.reports.recipes import Recipe
from extraction.reports.summaries import RATIOS

Scores = dict[str, Any]


class Printed(float):
    """A figure that its paper gives to two places, and which is shown with no more."""

    def __format__(self, specification: str) -> str:
        return super().__format__(".2f")


@dataclass(frozen=True)
class Row:
    """`scores` are the paper's, in the shape of a run's. Without a `recipe` it cannot be repeated here."""

    name: str
    recipe: Recipe | None
    scores: Scores


def _terms(*, micro: float | None = None, macro: float | None = None, **levels: tuple[float, ...]) -> Scores:
    """Each level has precision, recall and F1, or F1 alone."""
    means = {f"{name}_f1": Printed(value) for name, value in (("micro", micro), ("macro", macro)) if value}
    return means | {
        level: dict(zip(RATIOS[-len(ratios) :], map(Printed, ratios), strict=True))
        for level, ratios in levels.items()
    }


def _ablation(name: str, recipe: Recipe, figures: str) -> Row:
    *ratios, micro, macro = map(float, figures.split())
    return Row(name, recipe, _terms(term=(*ratios[:3],), definition=(*ratios[3:],), micro=micro, macro=macro))


def _single(*later: str, including: tuple[str, ...] = ()) -> Recipe:
    """One stage, without the classes that later rows add."""
    return Recipe("crf-single", without=(*later, "FC6", "FC10", "FC11", "FC12"), including=including)


_SHALLOW = ("FC7", "FC8", "FC9")
JIN_3 = (
    _ablation("1: FC1", _single("FC2", "FC3", "FC4", *_SHALLOW), ".49 .34 .40 .41 .49 .45 .45 .44"),
    _ablation("2: 1 + orthography", _single("FC3", "FC4", *_SHALLOW), ".46 .35 .40 .42 .51 .46 .46 .44"),
    _ablation("3: 2 + dictionary", _single("FC4", *_SHALLOW), ".48 .36 .41 .41 .49 .44 .44 .43"),
    _ablation("4: 3 + corpus", _single(*_SHALLOW), ".50 .35 .41 .40 .52 .45 .45 .44"),
    _ablation("5: 4 + position", _single(*_SHALLOW, including=("FC5",)), ".47 .37 .42 .36 .48 .41 .41 .41"),
    _ablation("6: 4 + chunk tags", _single("FC7", "FC9"), ".51 .38 .43 .41 .50 .45 .45 .44"),
    _ablation("7: 6 + chunk patterns", _single("FC7"), ".50 .40 .45 .42 .52 .47 .47 .47"),
    _ablation("8: 7 + surface patterns", _single(), ".49 .39 .44 .43 .53 .48 .48 .47"),
    _ablation("9: 8 + dependencies, acronyms", Recipe("crf-single"), ".50 .41 .45 .45 .54 .49 .49 .48"),
    _ablation("10: 9 in two stages", Recipe("crf"), ".50 .41 .45 .55 .58 .56 .55 .51"),
    _ablation("11: 9 in reverse", Recipe("crf-reverse"), ".50 .40 .44 .45 .54 .49 .49 .48"),
    Row("12: 9 + term oracle", Recipe("crf-oracle"), _terms(definition=(0.79, 0.82, 0.80))),
)
JIN_4 = (
    Row(
        "Two stages",
        Recipe("crf"),
        _terms(term=(0.82, 0.78, 0.80), definition=(0.82, 0.79, 0.81), sentence=(0.92, 0.79, 0.85)),
    ),
    Row("Navigli and Velardi 2010", None, _terms(sentence=(0.99, 0.61, 0.77))),
)


def _linking(name: str, model: str, tp: int, fp: int, *ratios: float) -> Row:
    scores = {"tp": tp, "fp": fp} | dict(zip(RATIOS, ratios, strict=True))
    return Row(name, Recipe(model) if model else None, scores)


LENT = (
    Row("ST + published namespaces", Recipe("st+published-namespaces"), {}),
    Row("SVM + published namespaces", Recipe("svm+published-namespaces"), {}),
)
SCHUBOTZ_2 = (
    _linking("ST before", "", 69, 351, 0.1643, 0.2226, 0.1890),
    _linking("ST", "st", 70, 322, 0.1785, 0.2258, 0.1994),
    _linking("PM before", "", 56, 290, 0.1618, 0.1806, 0.1707),
    _linking("PM", "pm", 56, 199, 0.2200, 0.1806, 0.1980),
    _linking("Union", "union", 77, 551, 0.1226, 0.2484, 0.1642),
    _linking("SVM, ST and PM", "svm-st-pm", 60, 181, 0.2490, 0.1935, 0.2178),
    _linking("SVM, no DG", "svm-no-dg", 79, 171, 0.3160, 0.2548, 0.2821),
    _linking("SVM, no PM", "svm-no-pm", 86, 111, 0.4365, 0.2774, 0.3392),
    _linking("SVM", "svm", 87, 92, 0.4860, 0.2806, 0.3558),
    _linking("ST + namespaces", "st+namespaces", 75, 340, 0.1807, 0.2419, 0.2069),
    _linking("SVM + namespaces", "svm+namespaces", 93, 118, 0.4366, 0.3000, 0.3556),
    *LENT,
    Row("Linker", Recipe("linker"), {}),
)


def _feature(numbers: int | tuple[int, int], name: str, merit: float, rank: int) -> Row:
    alone = (numbers,) if isinstance(numbers, int) else numbers
    label = f"{', '.join(map(str, alone))}: {name}"
    return Row(label, Recipe("svm", tuned=False, features=alone), {"merit": merit, "rank": rank})


# A merit printed as "<0.001" is 0 here. Features that share one in the paper are tried together.
SCHUBOTZ_1 = (
    Row("All features", Recipe("svm", tuned=False, features=tuple(range(1, 30))), {}),
    _feature(1, "meaning x", 0.196, 5),
    _feature(2, "x meaning", 0.0, 27),
    _feature(3, "x denotes meaning", 0.001, 20),
    _feature(4, "x denotes the meaning", 0.001, 19),
    _feature(5, "x is meaning", 0.001, 21),
    _feature(6, "x is the meaning", 0.059, 13),
    _feature(7, "x is denoted by meaning", 0.0, 24),
    _feature(8, "x is denoted by the meaning", 0.0, 25),
    _feature(9, "let x be denoted by meaning", 0.0, 22),
    _feature(10, "let x be denoted by the meaning", 0.0, 23),
    _feature(11, "colon between", 0.037, 15),
    _feature(12, "comma between", 0.121, 7),
    _feature(13, "mathematics between", 0.122, 6),
    _feature(14, "meaning in parentheses", 0.016, 16),
    _feature(15, "identifier in parentheses", 0.060, 12),
    _feature(16, "identifier first", 0.015, 17),
    _feature((17, 18), "words around the meaning", 0.441, 1),
    _feature((19, 20), "words around the identifier", 0.398, 2),
    _feature(21, "first verb between", 0.093, 9),
    _feature(22, "length of the dependency path", 0.001, 18),
    _feature(23, "path from the meaning", 0.292, 4),
    _feature(24, "path from the identifier", 0.328, 3),
    _feature(25, "direction at the meaning", 0.064, 11),
    _feature(26, "direction at the identifier", 0.0, 26),
    _feature(27, "distance in words", 0.064, 10),
    _feature(28, "sentences since the first mention", 0.101, 8),
    _feature(29, "frequency of the meaning", 0.044, 14),
)


@dataclass(frozen=True)
class Published:
    """What stands beside the runs on a public corpus. Each row has a name and scores."""

    rows: tuple[tuple[str, Scores], ...]
    caveat: str


PUBLISHED = {
    "w00": Published(
        (
            ("Jin et al. 2013, baseline", JIN_3[0].scores),
            ("Jin et al. 2013, one stage", JIN_3[8].scores),
            ("Jin et al. 2013, two stages", JIN_3[9].scores),
            ("Kang et al. 2020, SciBERT", _terms(term=(0.71,), definition=(0.73,))),
        ),
        "The public W00 has 2,184 sentences where the paper counts 2,512. "
        "A third of them are definitions, far more than in raw text.",
    ),
    "wcl": Published(
        (
            ("Jin et al. 2013, two stages", JIN_4[0].scores),
            ("Espinosa-Anke and Schockaert 2018", _terms(sentence=(0.94,))),
        ),
        "In WCL only definitions have terms of several words, or garbled characters, which makes it easy.",
    ),
    "symlink": Published(
        (),
        "Symlink gives meanings by paragraph, and none to many identifiers. "
        "Answers for those count as wrong, so this score is low.",
    ),
    "identifier-gold": Published(
        tuple(
            (f"Schubotz et al. 2017, {row.name}", row.scores)
            for row in SCHUBOTZ_2
            if row.recipe and row.scores
        ),
        "The paper's rows are scored against the imported gold. "
        "With 310 identifiers, two points of F1 are noise.",
    ),
}
