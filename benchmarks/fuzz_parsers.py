"""Coverage-guided fuzzing of our parsers of TeX identifiers and label formats. It needs `atheris`.

python benchmarks/fuzz_parsers.py [--runs 100000] [--seed 1] [TARGET ...]

It prints the shortest input of each kind of fault, and fails if there is one.
"""

import argparse
import os
import random
import re
import sys
import traceback
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["annotation"]):
    from fuzz_targets import targets

PIECE = re.compile(rb'"(?:[^"\\\n]|\\.)*"|\\[a-zA-Z]+|[\w.-]+|\s|.', re.DOTALL)
# Changing bytes at random would mostly break the JSON, and never reach what reads its values.
VALUES = [
    *b"0 1 -1 2 7 1.5 1e999 99999999999999999999 NaN null true".split(),
    *b"[] {} [[]] [{}] [null] [[0,0]] _ * | ; { } ^".split(),
    *(rb'""', rb'" "', rb'"\u0000"', rb'"\ud800"', rb'"\r\n"', rb'"$"', rb'"$x$"', b"\t", b"\n", b"\r", b""),
    *(sign.encode() for sign in "𝔽²\u2028\u00a0\u0301\x1f"),
]


def mutated(data: bytes, longest: int, seed: int) -> bytes:
    """Its first byte names the target, and stays."""
    chance, pieces = random.Random(seed), PIECE.findall(data[1:])
    if not pieces or chance.random() < 0.2:
        return data[:1] + atheris.Mutate(data[1:], longest - 1)
    at = chance.randrange(len(pieces))
    if chance.random() < 0.7:
        at = chance.choice(
            [index for index, piece in enumerate(pieces) if len(piece) > 1 or piece.isalnum()] or [at]
        )
    if pieces[at].isdigit() and chance.random() < 0.5:
        pieces[at] = b"%d" % (int(pieces[at][:20]) + chance.randint(-4, 4))
    else:
        pieces[at] = chance.choice(chance.choice([VALUES, pieces])) + chance.choice([b"", b"", pieces[at]])
    return (data[:1] + b"".join(pieces))[:longest]


def main() -> None:
    every = targets()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="TARGET", help=", ".join(every))
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    names = arguments.names or list(every)
    runs: Counter[str] = Counter()
    faults: dict[str, bytes] = {}

    def run(data: bytes) -> None:
        name = names[data[0] % len(names) if data else 0]
        runs[name] += 1
        try:
            every[name].check(data[1:])
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            cause = re.sub(r"\d+|'.*|“.*", "", str(error))[:90]
            kind = f"{name}: {type(error).__name__} {cause}, at {Path(place.filename).name}:{place.lineno}"
            faults[kind] = min(faults.get(kind, data[1:]), data[1:], key=len)
        if runs.total() == arguments.runs:
            # libFuzzer never returns.
            print(dict(runs), *(f"{kind}\n    {data!r}" for kind, data in sorted(faults.items())), sep="\n")
            print(f"{runs.total():,} inputs, {len(faults)} kinds of fault", flush=True)
            corpus.cleanup()
            os._exit(bool(faults))

    corpus = TemporaryDirectory()
    for number, name in enumerate(names):
        for index, seed in enumerate(every[name].seeds):
            Path(corpus.name, f"{name}-{index}").write_bytes(bytes([number]) + seed)
    options = [f"-seed={arguments.seed}", "-max_len=4096", "-len_control=0", "-timeout=60", "-verbosity=0"]
    atheris.Setup([sys.argv[0], corpus.name, *options], run, custom_mutator=mutated)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
