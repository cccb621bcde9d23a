"""The public corpora: where their files are pinned, who made them, and how they are read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from annotation.formats import deft, symlink, w00, wcl
from annotation.formats.gold_json import read_gold, with_aliases
from annotation.formats.problems import InputError, Notify
from annotation.formats.reading import read_records
from annotation.formats.records import Record

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class PinnedFile:
    """`path` is OWNER/REPOSITORY/COMMIT/PATH on GitHub. Its name keeps `folders` of the folders above it."""

    path: str
    sha256: str
    optional: bool = False
    folders: int = 0

    @property
    def name(self) -> str:
        return "/".join(PurePosixPath(self.path).parts[-1 - self.folders :])


@dataclass(frozen=True)
class Corpus:
    """`archive` is the address of a download that holds all the files, where they are too many to list."""

    name: str
    title: str
    contents: str
    credit: str
    licence: str
    files: tuple[PinnedFile, ...]
    read: Callable[[Files, Notify], list[Record]]
    archive: str = ""


def _read_w00(files: Files, notify: Notify) -> list[Record]:
    return [w00.read(files["W00_dataset.zip"], "W00_dataset.zip", notify)]


def _read_wcl(files: Files, notify: Notify) -> list[Record]:
    return [wcl.read(files["wiki_good.txt"], files["wiki_bad.txt"], notify)]


def _read_identifier_gold(files: Files, notify: Notify) -> list[Record]:
    gold = read_gold(files["gold.json"], "gold.json")
    if aliases := files.get("gold_with_alias.json"):
        gold = with_aliases(gold, read_gold(aliases, "gold_with_alias.json"))
    articles = read_records(files["eval_dataset.xml"], "eval_dataset.xml", notify=notify)
    by_title = {record.document.title: record for record in articles}
    for formula in gold:
        title = formula.title.replace("_", " ")
        if title not in by_title:
            raise InputError("gold.json", None, f"the article “{title}” is not in eval_dataset.xml")
        by_title[title] = replace(by_title[title], gold=(*by_title[title].gold, formula))
    return list(by_title.values())


def _read_symlink(files: Files, notify: Notify) -> list[Record]:
    return list(symlink.read_files(files, notify))


def _read_deft(files: Files, notify: Notify) -> list[Record]:
    return list(deft.read_files(files, notify))


def _deft_files() -> tuple[PinnedFile, ...]:
    listed = map(str.split, Path(__file__).with_name("deft.sha256").read_text().splitlines())
    folder = f"{DEFT}/{DEFT_COMMIT}/data/deft_files"
    return tuple(PinnedFile(f"{folder}/{name}", sha256, folders=1) for sha256, name in listed)


DEFT, DEFT_COMMIT = "adobe-research/deft_corpus", "db8c95565c2e58d861537cb8cb4621c50b75cd13"
DEFMINER = "YipingNUS/DefMiner/75d3fdd843478d91f963daf6d65e31f8306fa9b6"
WCL = f"{DEFMINER}/corpus/wcl_datasets/wikipedia_original"
MATHOSPHERE = "gipplab/mathosphere/557bb3ebf7a410070641eea333ec571286e0305b"
GOLD = f"{MATHOSPHERE}/evaluation/src/main/resources/formulasearchengine/mlp/gold"
ARTICLES = f"{MATHOSPHERE}/mathosphere-core/src/test/resources/com/formulasearchengine/mathosphere/mlp/gold"
SYMLINK = "ZIZUN/symlink/2fc46cb0ae2c842bce15b71b675f4b6f1e40efb1/RE/data/semeval/train"
SYMLINK_FILES = {
    "cs.ai-ann0.json": "4717ac14273576c83b4f43764fcbfc5249552b53bf3ce3f9d9e435657b9186ed",
    "cs.ai-ann2.json": "ebb3a1582348b0de45684006e769303a13f7bd682cc3ab8b2515bcd24425b2c1",
    "cs.ai-ann3.json": "880da50c12631ca342f2ee968d7318d5b1dc768d634b43975724093db8c9e3da",
    "econ.th-ann4.json": "dea60685e9d43a602c1c677fe2a91d86041caf67f3592b19da23bef8ade05c9d",
    "econ.th-ann5.json": "a7d1b96c0ada0f5495385b6dd681d611ccdab118ada9d062e1b784fa745fe3af",
    "econ.th-ann6.json": "037fa0a4eede98c22967db5b85323bc27a366aeaa549bc6d55117df22d27b1e8",
    "math.co-ann7.json": "e9fe55531e8a2a2a30f3ddb1482838e5df0203311578d67f914974c75bdd53b8",
    "physics.atom_ph-ann10.json": "303a7504bdae18cb257acec6f4f9353730f1905fb4129ace8335a325c52e1060",
    "physics.atom_ph-ann8.json": "78c8d7d690d204724a50e09edae353ba67fd86b1754c41404b396ec952741257",
    "physics.atom_ph-ann9.json": "d2cf50c0b3c696379f6d33871cbdda7dbd801d284d50968ecf3b04764b816b67",
    "q_bio.qm-ann11.json": "a813ae4fe5c9b987457d1145b0dfe93a025ddb0577d35d862e4e1d93a02195bb",
}

_CORPORA = (
    Corpus(
        name="w00",
        title="W00",
        contents="2,184 sentences of ACL workshop papers from 2000, labelled with terms and definitions.",
        credit="Jin, Kan, Ng and He 2013",
        licence="Its repository is under GPL-2.0.",
        files=(
            PinnedFile(
                f"{DEFMINER}/W00_dataset.zip",
                "29221ec75e69aa02094c530c879387540a4abe4538e6a54db30d77ca61c84f84",
            ),
        ),
        read=_read_w00,
    ),
    Corpus(
        name="wcl",
        title="WCL",
        contents="About 4,600 Wikipedia sentences, two in five of them definitions.",
        credit="Navigli, Velardi and Ruiz-Martínez 2010",
        licence="It states no licence; its authors ask to be cited.",
        files=(
            PinnedFile(
                f"{WCL}/wiki_good.txt", "3a8f45cee8ca96b1503e7ae94eb90601b5a4991b0e65f43c2146edb641d613d5"
            ),
            PinnedFile(
                f"{WCL}/wiki_bad.txt", "63b361b77577dfe5a5754af24c62b4280038adc87adc838b39db059ffb00ec7c"
            ),
        ),
        read=_read_wcl,
    ),
    Corpus(
        name="deft",
        title="DEFT",
        contents="About 16,300 sentences of open textbooks, with terms linked to their definitions.",
        credit="Spala et al. 2019",
        licence="It is under CC BY-NC-SA 4.0, which rules out commercial use.",
        files=_deft_files(),
        read=_read_deft,
        archive=f"https://github.com/{DEFT}/archive/{DEFT_COMMIT}.tar.gz",
    ),
    Corpus(
        name="identifier-gold",
        title="Identifier gold",
        contents="100 Wikipedia articles. In one formula of each, the identifiers have meanings: 310 in all.",
        credit="Schubotz et al. 2016, 2017",
        licence="The gold is under Apache-2.0, the articles under CC BY-SA.",
        files=(
            PinnedFile(
                f"{GOLD}/gold.json", "ec423ebbafa9cd86359bf750124efb1632c3719aef3e8506e13d58f3183fded8"
            ),
            PinnedFile(
                f"{ARTICLES}/eval_dataset.xml",
                "7d75cebc510a0ea40bb27e015bfc8de9c0294feab119f428423d0f08da3c2d52",
            ),
            PinnedFile(
                f"{ARTICLES}/gold_with_alias.json",
                "56881df2c931299f3e583554f05ca8856b448bd42cbb9702a67eae3233df82c1",
                optional=True,
            ),
        ),
        read=_read_identifier_gold,
    ),
    Corpus(
        name="symlink",
        title="Symlink",
        contents="Paragraphs of 95 LaTeX papers, with symbols linked to their descriptions.",
        credit="Lai et al. 2022 (SemEval task 12)",
        licence="This copy states no licence.",
        files=tuple(PinnedFile(f"{SYMLINK}/{name}", sha256) for name, sha256 in SYMLINK_FILES.items()),
        read=_read_symlink,
    ),
)
CORPORA = {corpus.name: corpus for corpus in _CORPORA}
