"""The identifier models by name."""

from pathlib import Path

from extraction.identifiers.articles import LINKER, Linker
from extraction.identifiers.features import VARIANTS
from extraction.identifiers.storing import read_settings
from extraction.identifiers.untrained import UntrainedLinker

TRAINED_MODELS = (*VARIANTS, LINKER)
IDENTIFIER_MODELS = ("pm", "st", "union", *TRAINED_MODELS)


def make_linker(name: str, seed: int = 0, *, tuned: bool = True) -> Linker:
    """`tuned=False` gives the paper's settings, or a `linker` that keeps its set weights."""
    if name not in IDENTIFIER_MODELS:
        raise ValueError(
            f'There is no identifier model "{name}"; choose from {", ".join(IDENTIFIER_MODELS)}.'
        )
    if name not in TRAINED_MODELS:
        return UntrainedLinker(name, tuned)
    if name == LINKER:
        from extraction.identifiers.ranking.model import RankingLinker

        return RankingLinker(seed, tuned)
    from extraction.identifiers.svm import SvmLinker

    return SvmLinker(name, seed, tuned)


def load_linker(name: str, directory: Path) -> Linker:
    """Raises ValueError if the directory holds another model, or one of another feature version."""
    settings = read_settings(directory, name)
    if name not in TRAINED_MODELS:
        return make_linker(name, tuned=settings["tuned"])
    if name == LINKER:
        from extraction.identifiers.ranking.model import RankingLinker

        return RankingLinker.load(directory, settings)
    from extraction.identifiers.svm import SvmLinker

    return SvmLinker.load(directory, settings)
