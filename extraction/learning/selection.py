"""Fitting a model and deciding whether it goes live. No Django: a child process runs it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from defreview.jobs.child import Report
from extraction.learning.archives import FULL, PROBE, pack, unpacked
from extraction.learning.methods import mean_f1, method_of
from extraction.scoring.intervals import gain_interval

SET_ASIDE_ONE_IN = 5
MIN_DOCUMENTS = 10
MIN_POSITIVES_ASIDE = 20
SELECTION_FOLDS = 5
OUT_OF_FOLD = "out-of-fold"


def is_set_aside(content: str) -> bool:
    """Stable, so that no version's probe has ever seen what a later one is compared with it on."""
    return int.from_bytes(hashlib.sha256(content.encode()).digest()[:8]) % SET_ASIDE_ONE_IN == 0


@dataclass(frozen=True)
class TrainingSet:
    """Examples or articles. `basis` says whether whole "documents" or "sentences" are set aside."""

    items: Sequence[Any]
    aside: Sequence[bool]
    basis: str


@dataclass(frozen=True)
class Champion:
    """The live version."""

    title: str
    name: str
    basis: str
    archive: bytes


@dataclass(frozen=True)
class Trained:
    archive: bytes
    settings: dict[str, Any]
    basis: str
    score: float
    rival: str
    rival_score: float
    won: bool


def train(name: str, data: TrainingSet, champion: Champion | None, *, seed: int, progress: Report) -> Trained:
    """A version must beat the baseline, and not be worse than the champion by more than chance."""
    method = method_of(name)
    held = [item for item, aside in zip(data.items, data.aside, strict=True) if aside]
    rest = [item for item, aside in zip(data.items, data.aside, strict=True) if not aside]
    baseline = method.make(method.baseline, seed)
    models = {FULL: method.make(name, seed).fit(data.items, lambda done: progress(done / 2))}

    def second_half(done: float) -> None:
        progress((1 + done) / 2)

    rival = method.baseline
    if min(method.positives(held), method.positives(rest)) < MIN_POSITIVES_ASIDE:
        basis = OUT_OF_FOLD
        score = method.score_out_of_fold(name, data.items, SELECTION_FOLDS, seed, second_half)
        rival_score = mean_f1(method.tally(baseline, data.items))
        won = score > rival_score
    else:
        basis = data.basis
        models[PROBE] = method.make(name, seed).fit(rest, second_half)
        tally = method.tally(models[PROBE], held)
        score, rival_score = mean_f1(tally), mean_f1(method.tally(baseline, held))
        won = score > rival_score
        if won and champion and champion.basis == basis:
            with unpacked(champion.archive, PROBE) as directory:
                champions = method.tally(method.load(champion.name, directory), held)
            rival, rival_score = champion.title, mean_f1(champions)
            # Held to the plain score, one lucky version would keep people's corrections out for good.
            won = gain_interval(tally, champions, seed)[1] >= 0
    return Trained(pack(models), dict(models[FULL].settings), basis, score, rival, rival_score, won)
