"""Fitting a model and deciding whether it goes live. No Django: a child process runs it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from defreview.jobs.child import Report
from extraction.learning.archives import FULL, PROBE, pack, unpacked
from extraction.learning.methods import Tally, mean_f1, method_of
from extraction.scoring.intervals import gain_interval

SET_ASIDE_ONE_IN = 5
MIN_DOCUMENTS = 10
MIN_POSITIVES_ASIDE = 20
OUT_OF_FOLD = "out-of-fold"
# The basis of a version that knows another project's labels only.
BORROWED = "borrowed"


def is_set_aside(content: str) -> bool:
    """Stable, so that no version's probe has ever seen what a later one is compared with it on."""
    return int.from_bytes(hashlib.sha256(content.encode()).digest()[:8]) % SET_ASIDE_ONE_IN == 0


@dataclass(frozen=True)
class TrainingSet:
    """Examples or articles. `basis` says whether whole "documents" or "sentences" are set aside.

    `borrowed` are another project's, which are trained on and never scored.
    """

    items: Sequence[Any]
    aside: Sequence[bool]
    basis: str
    borrowed: Sequence[Any] = ()

    def part(self, *, aside: bool) -> list[Any]:
        return [item for item, is_aside in zip(self.items, self.aside, strict=True) if is_aside == aside]


@dataclass(frozen=True)
class Champion:
    """The live version."""

    title: str
    name: str
    basis: str
    score: float
    archive: bytes


@dataclass(frozen=True)
class Verdict:
    rival: str
    rival_score: float
    won: bool


@dataclass(frozen=True)
class Entry:
    """How a version did. `tally` is of the held-out fifth, and None for a score out of fold."""

    name: str
    basis: str
    score: float
    tally: Tally | None
    baseline_score: float


@dataclass(frozen=True)
class Trained:
    archive: bytes
    settings: dict[str, Any]
    entry: Entry
    verdict: Verdict


def train(name: str, data: TrainingSet, champion: Champion | None, *, seed: int, progress: Report) -> Trained:
    method = method_of(name)
    held, rest = data.part(aside=True), data.part(aside=False)
    baseline = method.make(method.baseline, seed)
    models = {FULL: method.fit(name, data.items, data.borrowed, seed, lambda done: progress(done / 2))}

    def second_half(done: float) -> None:
        progress((1 + done) / 2)

    if min(method.positives(held), method.positives(rest)) < MIN_POSITIVES_ASIDE:
        score = method.score_out_of_fold(name, data.items, data.borrowed, seed, second_half)
        basis = BORROWED if data.basis == BORROWED else OUT_OF_FOLD
        entry = Entry(name, basis, score, None, mean_f1(method.tally(baseline, data.items)))
    else:
        models[PROBE] = method.fit(name, rest, data.borrowed, seed, second_half)
        tally = method.tally(models[PROBE], held)
        entry = Entry(name, data.basis, mean_f1(tally), tally, mean_f1(method.tally(baseline, held)))
    verdict = judge(entry, data, champion, seed=seed, progress=progress)
    return Trained(pack(models), dict(models[FULL].settings), entry, verdict)


def judge(
    entry: Entry, data: TrainingSet, champion: Champion | None, *, seed: int, progress: Report
) -> Verdict:
    """A version must beat the baseline, and not be worse than the champion."""
    method = method_of(entry.name)
    untrained = f"untrained {method.baseline}" if method.baseline in method.trained else method.baseline
    verdict = Verdict(untrained, entry.baseline_score, entry.score > entry.baseline_score)
    if not verdict.won or champion is None:
        return verdict
    is_successor = champion.name == entry.name
    is_unspoilt = champion.basis == BORROWED != entry.basis
    if not is_unspoilt and (entry.tally is None or champion.basis != entry.basis):
        # The champion has seen what was scored, so only the score that it was chosen on is left to go by.
        return (
            verdict
            if is_successor
            else Verdict(champion.title, champion.score, entry.score >= champion.score)
        )
    with unpacked(champion.archive, FULL if is_unspoilt else PROBE) as directory:
        scored = data.part(aside=True) if entry.tally else data.items
        champions = method.tally(method.load(champion.name, directory), scored)
    progress(1)
    verdict = Verdict(champion.title, mean_f1(champions), entry.score >= mean_f1(champions))
    if is_successor and entry.tally and not verdict.won:
        # Held to the plain score, one lucky version would keep people's corrections out for good.
        return replace(verdict, won=gain_interval(entry.tally, champions, seed)[1] >= 0)
    return verdict
