"""A pretrained transformer, fine-tuned on the labels. It needs no parse."""

import json
import random
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from extraction.scoring.folds import text_key
from extraction.terms.chains import Marginals
from extraction.terms.checkpoints import CheckpointUnavailable, checkpoint_folder
from extraction.terms.decoding import Decoder, logistic, logit, tune_decoder
from extraction.terms.examples import (
    Example,
    NotEnoughLabels,
    Prediction,
    Progress,
    UnusableModel,
    no_progress,
)

if TYPE_CHECKING:
    from extraction.terms.network import Network

ENCODER = "encoder"
MANIFEST = "encoder.json"
FEWEST_OF_EACH = 10
# One sentence in ten of each kind, within these bounds, is kept from training to calibrate the confidence.
CALIBRATION = range(4, 201)
# Chosen on DEFT. The calibration sentences are too few to choose them.
LEAST_PROBABILITY = 1 / 3
TERM_SHARE = DEFINITION_SHARE = 0.5


class EncoderLabeller:
    def __init__(self, checkpoint: str, seed: int) -> None:
        self._checkpoint = checkpoint
        self._seed = seed
        self._fitted: tuple[Network, Decoder] | None = None

    @property
    def settings(self) -> dict[str, Any]:
        given = {"checkpoint": self._checkpoint, "seed": self._seed}
        return given | ({"decoder": asdict(self._fitted[1])} if self._fitted else {})

    def fit(self, examples: Sequence[Example], progress: Progress = no_progress) -> Self:
        training, calibration = _set_apart([each for each in examples if each.sentence.tokens], self._seed)
        folder = checkpoint_folder(self._checkpoint)
        import torch

        from extraction.terms.finetuning import fine_tune
        from extraction.terms.network import Network

        torch.manual_seed(self._seed)
        try:
            network = Network(folder)
        except Exception as error:  # Each library that reads a part of the checkpoint has its own errors.
            raise CheckpointUnavailable(self._checkpoint, error) from error
        fine_tune(network, training, self._seed, lambda done: progress(0.95 * done))
        marginals = network.marginals([example.sentence.words for example in calibration])
        self._fitted = network, _decoder(calibration, marginals)
        progress(1)
        return self

    def predict(self, examples: Sequence[Example]) -> list[Prediction]:
        decoder = self._require_fitted()[1]
        return list(map(decoder.decode, (example.sentence for example in examples), self.marginals(examples)))

    def marginals(self, examples: Sequence[Example]) -> list[Marginals]:
        """Each token's probability of being T, and of being D."""
        return self._require_fitted()[0].marginals([example.sentence.words for example in examples])

    def save(self, directory: Path) -> None:
        self._require_fitted()[0].save(directory)
        (directory / MANIFEST).write_text(json.dumps(self.settings), encoding="utf-8")

    @classmethod
    def load(cls, directory: Path) -> Self:
        from extraction.terms.network import Network

        try:
            settings = json.loads((directory / MANIFEST).read_bytes())
            labeller = cls(settings["checkpoint"], settings["seed"])
            labeller._fitted = Network(directory), Decoder(**settings["decoder"])
        except Exception as error:  # As in `fit`.
            raise UnusableModel(
                f"The encoder in {directory} cannot be used ({error}). Train it again."
            ) from error
        return labeller

    def _require_fitted(self) -> tuple["Network", Decoder]:
        if self._fitted is None:
            raise RuntimeError("This encoder has not been fitted.")
        return self._fitted


def _set_apart(examples: Sequence[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """Those to train on, and those to calibrate on: the same share of the definitions and of the rest."""
    defines = {text_key(example.sentence.text): example.labels.has_pair for example in examples}
    kinds = [sorted(key for key in defines if defines[key] == kind) for kind in (True, False)]
    fewest = min(map(len, kinds))
    if fewest < FEWEST_OF_EACH:
        raise NotEnoughLabels(
            f"The encoder needs at least {FEWEST_OF_EACH} different sentences with a term and its "
            f"definition, and {FEWEST_OF_EACH} without; it has {len(kinds[0])} and {len(kinds[1])}. "
            "Label more sentences."
        )
    share = min(max(fewest // 10, CALIBRATION[0]), CALIBRATION[-1]) / fewest
    draw = random.Random(seed)
    apart = {key for keys in kinds for key in draw.sample(keys, round(share * len(keys)))}
    return (
        [example for example in examples if text_key(example.sentence.text) not in apart],
        [example for example in examples if text_key(example.sentence.text) in apart],
    )


def _decoder(examples: Sequence[Example], marginals: Sequence[Marginals]) -> Decoder:
    """It labels the sentences whose calibrated probability is high enough."""
    tuned = replace(
        tune_decoder(examples, marginals), term_share=TERM_SHARE, definition_share=DEFINITION_SHARE
    )
    if tuned.slope <= 0:
        return tuned
    return replace(tuned, threshold=logistic((logit(LEAST_PROBABILITY) - tuned.intercept) / tuned.slope))
