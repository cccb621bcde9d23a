"""The training loop of the encoder. Importing this module imports torch."""

import random
from collections.abc import Iterator, Sequence

import torch

from extraction.terms.examples import Example, Progress
from extraction.terms.network import TAGS, WINDOWS_PER_BATCH, Network, Window

# After the first epoch, the second and each later one: three as a rule, more for few labels, and fewer for
# many, which would take hours on a processor.
STEPS_TO_STOP_AT = (1000, 300, 80)
# Chosen on DEFT, for a network 384 wide. Wider ones take it in proportion.
LEARNING_RATE = 1e-4
LAST_LAYER_RATE = 2e-3
WARM_UP = 0.1
# The loss is summed and divided by a constant, so that words in short sentences do not count for more.
WORDS_PER_BATCH = 30 * WINDOWS_PER_BATCH


def fine_tune(network: Network, examples: Sequence[Example], seed: int, progress: Progress) -> None:
    model = network.model
    tags = [[TAGS.index(tag) for tag in each.labels.tags(each.sentence.tokens)] for each in examples]
    windows = network.windows([example.sentence.words for example in examples])
    epochs = _epochs(windows, [any(row) for row in tags], random.Random(seed))
    batches: list[list[Window]] = []
    for done, epoch in enumerate(epochs, 1):
        batches += epoch
        if len(batches) >= STEPS_TO_STOP_AT[min(done, len(STEPS_TO_STOP_AT)) - 1]:
            break

    # Most pieces never occur in a few thousand sentences; moving the others would set them apart.
    model.get_input_embeddings().requires_grad_(False)
    body = [weights for weights in model.base_model.parameters() if weights.requires_grad]
    last = [
        weights for name, weights in model.named_parameters() if not name.startswith(model.base_model_prefix)
    ]
    rate = LEARNING_RATE * 384 / model.config.hidden_size
    optimiser = torch.optim.AdamW(
        [{"params": body, "lr": rate}, {"params": last, "lr": LAST_LAYER_RATE}], fused=True
    )
    total = len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser,
        lambda step: min((step + 1) / (WARM_UP * total), (total - step) / ((1 - WARM_UP) * total), 1),
    )
    model.train()
    for step, batch in enumerate(batches, 1):
        wanted = [tag for each in batch for tag in tags[each.sentence][each.offset :][: len(each.firsts)]]
        loss = torch.nn.functional.cross_entropy(
            network.logits(batch), torch.tensor(wanted, device=network.device), reduction="sum"
        )
        (loss / WORDS_PER_BATCH).backward()
        torch.nn.utils.clip_grad_norm_([*body, *last], 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        progress(step / total)
    network.round_weights()


def _epochs(
    windows: Sequence[Window], marked: Sequence[bool], draw: random.Random
) -> Iterator[list[list[Window]]]:
    """Each has every sentence with a span, and as many of the others, which take turns."""
    positives = [window for window in windows if marked[window.sentence]]
    negatives = [window for window in windows if not marked[window.sentence]]
    draw.shuffle(negatives)
    while True:
        taken = negatives[: len(positives)]
        negatives = negatives[len(taken) :] + taken
        # Batches of about one length need little padding.
        ordered = sorted(positives + taken, key=lambda window: len(window.ids) * draw.uniform(0.9, 1.1))
        batches = [ordered[at : at + WINDOWS_PER_BATCH] for at in range(0, len(ordered), WINDOWS_PER_BATCH)]
        draw.shuffle(batches)
        yield batches
