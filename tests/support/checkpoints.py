"""Checkpoints for the encoder's tests."""

import pytest

from extraction.terms import CheckpointUnavailable
from extraction.terms.checkpoints import checkpoint_folder
from tests.support.corpus import labelled_rows
from tests.support.needs import lacking


def pretrained(name):
    try:
        return str(checkpoint_folder(name))
    except CheckpointUnavailable as error:
        return lacking(str(error))


@pytest.fixture(scope="session")
def tiny_checkpoint(tmp_path_factory):
    """A real BERT, untrained and small enough to learn the made-up corpus in a moment."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = {word for row in labelled_rows(200) for word in row["text"].lower().replace(".", " .").split()}
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words)]
    folder = tmp_path_factory.mktemp("checkpoint")
    BertTokenizer(vocab={word: number for number, word in enumerate(vocabulary)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(
        BertConfig(vocab_size=len(vocabulary), hidden_dropout_prob=0, initializer_range=0.2, **sizes)
    ).save_pretrained(folder)
    return str(folder)
