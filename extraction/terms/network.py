"""A transformer that tags words as O, T or D. Importing this module imports torch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import torch
import transformers

from extraction.terms.chains import Marginals

TAGS = "OTD"
# A formula or an address would fill the window, and its start says what it is.
PIECES_PER_WORD = 5
WINDOW_PIECES = 192
WINDOWS_PER_BATCH = 16

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@dataclass(frozen=True, slots=True)
class Window:
    """A sentence as piece ids, or a long sentence's part from word `offset`. `firsts` begin its words."""

    sentence: int
    offset: int
    ids: list[int]
    firsts: list[int]


class Network:
    def __init__(self, folder: Path) -> None:
        """From a pretrained checkpoint, which gets a new last layer, or from what `save` wrote."""
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        # Without the flag, byte-pair tokenisers would read every word as the tail of another.
        self.tokeniser = transformers.AutoTokenizer.from_pretrained(
            folder, add_prefix_space=True, trust_remote_code=False
        )
        config = transformers.AutoConfig.from_pretrained(
            folder, num_labels=len(TAGS), trust_remote_code=False
        )
        # It takes a tenth of the time on a processor, and the other dropout does its job.
        config.attention_probs_dropout_prob = 0.0
        self.model = transformers.AutoModelForTokenClassification.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            ignore_mismatched_sizes=True,
            # On a processor the fused attention takes almost twice as long for sentences.
            attn_implementation="eager" if self.device.type == "cpu" else None,
        ).to(self.device)
        if None in (self.tokeniser.cls_token_id, self.tokeniser.sep_token_id, self.tokeniser.pad_token_id):
            raise ValueError("it is no encoder of BERT's kind")

    @property
    def uses_bfloat16(self) -> bool:
        """Only where the hardware has it, since emulating it is slower than float32."""
        if self.device.type == "cuda":
            return bool(torch.cuda.is_bf16_supported(including_emulation=False))
        return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())

    def windows(self, sentences: Sequence[Sequence[str]]) -> list[Window]:
        words = sorted({word for sentence in sentences for word in sentence})
        cut = self.tokeniser(words, add_special_tokens=False, split_special_tokens=True) if words else {}
        unknown = [self.tokeniser.unk_token_id]
        pieces = {
            word: ids[:PIECES_PER_WORD] or unknown
            for word, ids in zip(words, cut.get("input_ids", ()), strict=True)
        }
        found = []
        for number, sentence in enumerate(sentences):
            for start, end in _stretches([len(pieces[word]) for word in sentence]):
                inner = [pieces[word] for word in sentence[start:end]]
                ids = [
                    self.tokeniser.cls_token_id,
                    *(each for ids in inner for each in ids),
                    self.tokeniser.sep_token_id,
                ]
                found.append(Window(number, start, ids, list(accumulate(map(len, inner[:-1]), initial=1))))
        return found

    def logits(self, batch: Sequence[Window]) -> Any:
        """A row for each word of the batch."""
        width = max(len(window.ids) for window in batch)
        padding = [width - len(window.ids) for window in batch]
        ids = [
            window.ids + [self.tokeniser.pad_token_id] * n for window, n in zip(batch, padding, strict=True)
        ]
        mask = [[1] * (width - n) + [0] * n for n in padding]
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.uses_bfloat16):
            output = self.model(
                input_ids=torch.tensor(ids, device=self.device),
                attention_mask=torch.tensor(mask, device=self.device),
            )
        places = [row * width + first for row, window in enumerate(batch) for first in window.firsts]
        return output.logits.float().flatten(0, 1)[places]

    def marginals(self, sentences: Sequence[Sequence[str]]) -> list[Marginals]:
        found: list[Marginals] = [{tag: [0.0] * len(words) for tag in "TD"} for words in sentences]
        windows = sorted(self.windows(sentences), key=lambda window: len(window.ids))
        self.model.eval()
        with torch.inference_mode():
            for start in range(0, len(windows), WINDOWS_PER_BATCH):
                batch = windows[start : start + WINDOWS_PER_BATCH]
                rows = self.logits(batch).softmax(-1).split([len(window.firsts) for window in batch])
                for window, row in zip(batch, rows, strict=True):
                    for tag, column in found[window.sentence].items():
                        column[window.offset : window.offset + len(row)] = row[:, TAGS.index(tag)].tolist()
        return found

    def round_weights(self) -> None:
        """To what `save` writes, so that the saved model is the one that was scored."""
        with torch.no_grad():
            for weights in self.model.parameters():
                weights.copy_(weights.half())

    def save(self, directory: Path) -> None:
        halves = {name: weights.half() for name, weights in self.model.state_dict().items()}
        self.model.save_pretrained(directory, state_dict=halves)
        self.tokeniser.save_pretrained(directory)


def _stretches(lengths: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Runs of words whose pieces fit a window."""
    start = filled = 0
    for index, length in enumerate(lengths):
        if filled + length > WINDOW_PIECES:
            yield start, index
            start, filled = index, 0
        filled += length
    if filled:
        yield start, len(lengths)
