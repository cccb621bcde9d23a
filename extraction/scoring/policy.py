"""The scoring policy of Schubotz et al. (2017): each identifier of the gold is found once, or missed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from annotation.formats.gold_json import wording
from annotation.formats.problems import InputError
from annotation.text.meanings import GoldFormula, Meaning, RunRow
from extraction.scoring.intervals import f1_interval
from extraction.scoring.plurals import singular
from extraction.scoring.tokens import Counts

Kind = Literal["tp", "fp", "fn", "ignored"]


@dataclass(frozen=True, slots=True)
class Verdict:
    """One row's outcome, or a missed identifier's, whose `definiens` is empty. `expected` is the gold's."""

    kind: Kind
    qid: str
    title: str
    fid: int
    identifier: str
    definiens: str
    expected: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PolicyScore:
    outcomes: tuple[Verdict, ...]

    @property
    def tp(self) -> int:
        return self._count("tp")

    @property
    def fp(self) -> int:
        return self._count("fp")

    @property
    def fn(self) -> int:
        return self._count("fn")

    @property
    def ignored(self) -> int:
        return self._count("ignored")

    @property
    def precision(self) -> float:
        return self._counts.precision

    @property
    def recall(self) -> float:
        return self._counts.recall

    @property
    def f1(self) -> float:
        return self._counts.f1

    def to_json(self) -> dict[str, float]:
        return {"tp": self.tp, "fp": self.fp, "fn": self.fn, "ignored": self.ignored} | self._counts.to_json()

    def interval(self, seed: int) -> tuple[float, float]:
        """The 95% bootstrap interval of F1, over documents."""
        documents = defaultdict(list)
        for verdict in self.outcomes:
            documents[verdict.title].append(verdict.kind)
        counts = [(kinds.count("tp"), kinds.count("fp"), kinds.count("fn")) for kinds in documents.values()]
        return f1_interval(counts, seed)

    @property
    def _counts(self) -> Counts:
        return Counts(self.tp, self.fp, self.fn)

    def _count(self, kind: Kind) -> int:
        return sum(verdict.kind == kind for verdict in self.outcomes)


def score_run(
    gold: Sequence[GoldFormula],
    rows: Sequence[RunRow],
    *,
    source: str = "run",
    by_title: bool = False,
    lenient: bool = False,
) -> PolicyScore:
    """Score the complete formulae, in the gold's order. A row that fits no formula raises InputError."""
    answers = _answers(gold, rows, source, by_title)
    return PolicyScore(
        tuple(
            verdict
            for index, formula in enumerate(gold)
            if formula.complete
            for verdict in _verdicts(formula, answers[index], lenient)
        )
    )


def accepts(meaning: Meaning, definiens: str, *, lenient: bool = False) -> bool:
    """The lenient policy also accepts plurals, other hyphenation, and the aliases of Wikidata items."""
    comparable = _leniently if lenient else plain_definiens
    offered = comparable(definiens)
    return (
        meaning.state == "defined"
        and bool(offered)
        and any(
            comparable(name) == offered
            for entry in meaning.definientia
            for name in (entry.wikidata, wording(entry), *(entry.aliases if lenient else ()))
        )
    )


def plain_definiens(text: str) -> str:
    """The form in which the strict policy compares definientia."""
    return _as_typed(text).replace("[[", "").replace("]]", "").strip().lower()


def _as_typed(text: str) -> str:
    """Without the differences that an editor brings in unseen."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ").replace("’", "'")


def _leniently(text: str) -> str:
    return " ".join(map(singular, re.findall(r"[^\s_‐‑–-]+", plain_definiens(text))))


def _plain_title(title: str) -> str:
    return _as_typed(title).replace("_", " ").strip()


def _answers(
    gold: Sequence[GoldFormula], rows: Sequence[RunRow], source: str, by_title: bool
) -> dict[int, list[RunRow]]:
    """The rows of each formula, by its index in the gold."""
    formulae = defaultdict(list)
    for index, formula in enumerate(gold):
        formulae[_plain_title(formula.title) if by_title else formula.qid].append(index)
    answers = defaultdict(list)
    seen: dict[tuple[int, str, str], int] = {}
    for number, row in enumerate(rows, 1):
        line = row.line or number
        matches = formulae.get(_plain_title(row.title) if by_title else row.qid, [])
        key = f'the title "{row.title}"' if by_title else f'the qId "{row.qid}"'
        if len(matches) != 1:
            cause = f"{len(matches)} formulae of the gold have" if matches else "no formula of the gold has"
            raise InputError(source, line, f"{cause} {key}")
        title = gold[matches[0]].title
        if _plain_title(title) != _plain_title(row.title):
            raise InputError(source, line, f'{key} belongs to "{title}", not to "{row.title}"')
        answer = (matches[0], row.identifier, row.definiens)
        if answer in seen:
            raise InputError(source, line, f"this row repeats line {seen[answer]}")
        seen[answer] = line
        answers[matches[0]].append(row)
    return answers


def _verdicts(formula: GoldFormula, rows: Sequence[RunRow], lenient: bool) -> Iterator[Verdict]:
    meanings = {
        meaning.identifier: meaning
        for meaning in formula.meanings
        if meaning.state == "defined" and meaning.definientia
    }

    def verdict(kind: Kind, identifier: str, definiens: str) -> Verdict:
        entries = meanings[identifier].definientia if identifier in meanings else ()
        expected = tuple(wording(entry) or entry.wikidata for entry in entries)
        return Verdict(kind, formula.qid, formula.title, formula.fid, identifier, definiens, expected)

    found = set()
    for row in rows:
        if row.identifier in meanings and accepts(meanings[row.identifier], row.definiens, lenient=lenient):
            yield verdict("ignored" if row.identifier in found else "tp", row.identifier, row.definiens)
            found.add(row.identifier)
        else:
            yield verdict("fp", row.identifier, row.definiens)
    yield from (verdict("fn", identifier, "") for identifier in meanings if identifier not in found)
