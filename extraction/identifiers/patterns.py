"""The ten patterns of Pagel and Schubotz, numbered as in Table 1 of Schubotz et al. (2017)."""

import re

from extraction.identifiers.pairs import Pair

_ARTICLE = "(?:the|an?)"
# What stands between the two. The table's "the" is read as any article, and "let x be" needs no "denoted by".
_AFTER_IDENTIFIER = {
    2: "",
    3: "denotes?",
    4: f"denotes? {_ARTICLE}",
    5: "is|are",
    6: f"(?:is|are) {_ARTICLE}",
    7: "(?:is|are) denoted by",
    8: f"(?:is|are) denoted by {_ARTICLE}",
    9: "be(?: denoted by)?",
    10: f"be(?: denoted by)? {_ARTICLE}",
}
# People write the passive patterns with the definiens first.
_BEFORE_IDENTIFIER = {1: "", 7: _AFTER_IDENTIFIER[7], 9: "be denoted by"}
_LONGEST_GAP = 4


def matching_pattern(pair: Pair) -> int | None:
    # What is said of $a + b$ is not said of a.
    if len(pair.between) > _LONGEST_GAP or pair.mention.role == "leading":
        return None
    gap = " ".join(pair.context.words[token] for token in pair.between)
    patterns = _AFTER_IDENTIFIER if pair.identifier_first else _BEFORE_IDENTIFIER
    return next((number for number, pattern in patterns.items() if re.fullmatch(pattern, gap)), None)
