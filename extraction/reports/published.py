"""The papers' own figures, which stand beside runs on the papers' corpora."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Published:
    """Each row has a name and scores in the shape of a run's."""

    rows: tuple[tuple[str, dict[str, Any]], ...]
    caveat: str


def _terms(term: float, definition: float, **others: Any) -> dict[str, Any]:
    return {"term": {"f1": term}, "definition": {"f1": definition}, **others}


def _identifiers(tp: int, fp: int, precision: float, recall: float, f1: float) -> dict[str, Any]:
    return {"tp": tp, "fp": fp, "precision": precision, "recall": recall, "f1": f1}


PUBLISHED = {
    "w00": Published(
        (
            ("Jin et al. 2013, baseline", _terms(0.40, 0.45, macro_f1=0.44)),
            ("Jin et al. 2013, one stage", _terms(0.45, 0.49, macro_f1=0.48)),
            ("Jin et al. 2013, two stages", _terms(0.45, 0.56, macro_f1=0.51)),
            ("Kang et al. 2020, SciBERT", _terms(0.71, 0.73)),
        ),
        "The public W00 has 2,184 sentences where the paper counts 2,512. "
        "A third of them are definitions, far more than in raw text.",
    ),
    "wcl": Published(
        (
            ("Jin et al. 2013, two stages", _terms(0.80, 0.81, sentence={"f1": 0.85})),
            ("Espinosa-Anke and Schockaert 2018", {"sentence": {"f1": 0.94}}),
        ),
        "In WCL only definitions have terms of several words, or garbled characters, which makes it easy.",
    ),
    "symlink": Published(
        (),
        "Symlink gives meanings by paragraph, and none to many identifiers. "
        "Answers for those count as wrong, so this score is low.",
    ),
    "identifier-gold": Published(
        (
            ("Schubotz et al. 2017, PM", _identifiers(56, 199, 0.2200, 0.1806, 0.1980)),
            ("Schubotz et al. 2017, ST", _identifiers(70, 322, 0.1785, 0.2258, 0.1994)),
            ("Schubotz et al. 2017, union", _identifiers(77, 551, 0.1226, 0.2484, 0.1642)),
            ("Schubotz et al. 2017, SVM, ST and PM", _identifiers(60, 181, 0.2490, 0.1935, 0.2178)),
            ("Schubotz et al. 2017, SVM, no DG", _identifiers(79, 171, 0.3160, 0.2548, 0.2821)),
            ("Schubotz et al. 2017, SVM, no PM", _identifiers(86, 111, 0.4365, 0.2774, 0.3392)),
            ("Schubotz et al. 2017, SVM", _identifiers(87, 92, 0.4860, 0.2806, 0.3558)),
        ),
        "The paper's rows are scored against the imported gold. "
        "With 310 identifiers, two points of F1 are noise.",
    ),
}
