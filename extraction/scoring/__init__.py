"""Token scores for terms, and the tp/fp/ignore policy for identifiers."""

from extraction.scoring.policy import PolicyScore, Verdict, score_run
from extraction.scoring.tokens import Counts, Outcome, TermScores, compare

__all__ = ["Counts", "Outcome", "PolicyScore", "TermScores", "Verdict", "compare", "score_run"]
