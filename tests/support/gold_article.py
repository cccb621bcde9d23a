"""A small article with formulae, and short ways to decide and read its gold."""

from annotation.corpora.selectors import DocumentText
from annotation.gold import editing
from annotation.gold.definientia import stored_definiens
from annotation.gold.log import Step
from annotation.gold.selectors import document_gold
from annotation.gold.services import candidates_replace
from annotation.text.meanings import Candidate, Definiens, Place
from defreview.accounts.services import contributor_of
from tests.support.documents import add_file

WIKITEXT = """\
The [[energy]] of a body 𝔅 at rest is <math>E = m c^2</math>, where ''m'' is
the [[Mass|rest mass]] of the body.

Here <math>c</math> is the speed of light in a vacuum.

The momentum is <math>p = m v</math>, and each component of the velocity ''v'' is small.

A line has the slope <math>m = y / x</math>.
"""


def add_article(project, wikitext=WIKITEXT, title="Relativity"):
    return DocumentText(add_file(project, wikitext.encode(), "article.wiki", title=title)[0])


def place_of(text, words):
    index, sentence = next((i, each) for i, each in enumerate(text.sentences) if words in each.text)
    start = sentence.text.index(words)
    return Place(index, start, start + len(words))


def add_candidates(text, version=0):
    def offer(identifier, words, score, link=""):
        return Candidate(identifier, words, score, answer=score > 0.5, place=place_of(text, words), link=link)

    candidates = [
        offer("E", "energy", 0.9, link="energy"),
        offer("E", "body", 0.2),
        offer("m", "body", 0.3),
        offer("m", "rest mass", 0.85, link="Mass"),
        offer("c", "speed of light", 0.8),
        offer("c", "vacuum", 0.1),
        offer("p", "momentum", 0.7),
        offer("v", "velocity", 0.7),
        offer("v", "component", 0.3),
        Candidate("p", "pressure", 0.1, answer=False, inferred_from="the letter's usual meaning in physics"),
    ]
    candidates_replace(text=text, candidates=candidates, model="svm" if version else "pm", version=version)
    return candidates


def step_of(user, **fields):
    return Step(contributor_of(user), **fields)


def decide(text, user, fid, identifier, *wordings, state="defined", shared=False, **step):
    """Wordings are strings or Definiens."""
    definientia = [Definiens(each) if isinstance(each, str) else each for each in wordings]
    (editing.meaning_share if shared else editing.meaning_set)(
        formula=text.formulae[fid],
        identifier=identifier,
        state=state,
        definientia=[stored_definiens(text, each) for each in definientia],
        step=step_of(user, **step),
    )


def complete(text, user, fid):
    editing.formula_complete(formula=text.formulae[fid], complete=True, step=step_of(user))


def gold_of(text, fid, **options):
    return next((each for each in document_gold(DocumentText(text.row), **options) if each.fid == fid), None)


def wordings(text, fid, **options):
    """By identifier: its definientia's texts, or else its state."""
    formula = gold_of(text, fid, **options)
    return {
        meaning.identifier: [each.text for each in meaning.definientia] or meaning.state
        for meaning in (formula.meanings if formula else ())
    }
