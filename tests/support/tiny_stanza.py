"""A real Stanza model that trains in seconds on three sentences, which it learns by heart."""

import hashlib
import json

# word/Penn tag/universal tag/head/relation
TREEBANK = [
    "A/DT/DET/2/det ring/NN/NOUN/5/nsubj is/VBZ/AUX/5/cop a/DT/DET/5/det set/NN/NOUN/0/root "
    "with/IN/ADP/8/case two/CD/NUM/8/nummod operations/NNS/NOUN/5/nmod ././PUNCT/5/punct",
    "Here/RB/ADV/5/advmod Alpha/NN/NOUN/5/nsubj is/VBZ/AUX/5/cop the/DT/DET/5/det mass/NN/NOUN/0/root "
    "././PUNCT/5/punct",
    "Dogs/NNS/NOUN/2/nsubj bark/VBP/VERB/0/root ././PUNCT/2/punct",
]
NETWORK = (
    "--lang en --no_pretrain --no_char --word_cutoff 1 --hidden_dim 32 --word_emb_dim 16 --num_layers 1 "
    "--deep_biaff_hidden_dim 16 --dropout 0 --word_dropout 0 --lr 0.02 --max_steps 60 --eval_interval 60 "
    "--augment_nopunct 0 --optim adam --no_second_optim"
)


def train_tiny_stanza(directory):
    """Lay the model out as Stanza's download does."""
    from stanza.models import lemmatizer, parser, tagger

    treebank = directory / "train.conllu"
    treebank.write_text("".join(map(_conllu, TREEBANK)))
    trainers = {
        "pos": (tagger, f"{NETWORK} --composite_deep_biaff_hidden_dim 8"),
        "lemma": (lemmatizer, "--dict_only"),
        "depparse": (parser, f"{NETWORK} --no_checkpoint"),
    }
    english = {"lang_name": "English", "tokenize": {"tiny": {}}}
    english["packages"] = {"default": dict.fromkeys(["tokenize", *trainers], "tiny")}
    for processor, (trainer, options) in trainers.items():
        folder = directory / "en" / processor
        folder.mkdir(parents=True)
        files = {"train_file": treebank, "eval_file": treebank}
        files |= {"save_dir": folder, "save_name": "tiny.pt", "shorthand": "en_tiny", "seed": 1}
        trainer.main([*options.split(), *(f"--{name}={value}" for name, value in files.items())])
        english[processor] = {"tiny": {"md5": hashlib.md5((folder / "tiny.pt").read_bytes()).hexdigest()}}
    (directory / "resources.json").write_text(json.dumps({"en": english}))
    return directory


def _conllu(sentence):
    rows = [token.split("/") for token in sentence.split()]
    lines = [
        f"{number}\t{word}\t{word.lower()}\t{universal}\t{tag}\t_\t{head}\t{relation}\t_\t_\n"
        for number, (word, tag, universal, head, relation) in enumerate(rows, 1)
    ]
    return "".join(lines) + "\n"
