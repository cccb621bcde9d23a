"""Small made-up articles with gold, for testing the identifier models."""

import random

from annotation.text.documents import Document, Formula, Mark, Sentence, is_formula
from annotation.text.meanings import Definiens, GoldFormula, Meaning
from annotation.text.tokenising import tokenise
from extraction.identifiers import Article

NOUNS = ["mass", "speed", "radius", "pressure", "charge", "volume", "angle", "density", "length", "energy"]
OTHERS = ["sample", "engine", "model", "river", "crystal", "circuit", "planet", "membrane"]
DEFINING = [
    "In a {other}, ${letter}$ is the {noun}.",
    "The {noun} ${letter}$ grows in the {other}.",
    "For this {other}, we write ${letter}$ for the {noun}.",
]


def article(*texts, parser=None, title="Test", marks=(), gold=()):
    """`marks` belong to the first sentence."""
    sentences = tuple(
        Sentence(text, tokenise(text), tuple(Mark(*mark) for mark in marks) if index == 0 else ())
        for index, text in enumerate(texts)
    )
    places = [
        (word[1:-1], index, token)
        for index, sentence in enumerate(sentences)
        for token, word in enumerate(sentence.words)
        if is_formula(word)
    ]
    formulae = tuple(Formula(fid, *place) for fid, place in enumerate(places))
    parses = tuple(parser.parse(sentences)) if parser else (None,) * len(sentences)
    return Article(Document(title, sentences, formulae), parses, tuple(gold))


def made_up_articles(count, parser=None, *, shuffled=False):
    """Each defines three letters. `shuffled` gold takes any of the four nouns that stand with a letter."""
    generator = random.Random(0)
    articles = []
    for number in range(count):
        letters = generator.sample("bcfgkpqruvw", 3)
        texts, meanings = [], []
        for letter, noun in zip(letters, generator.sample(NOUNS, 3), strict=True):
            others = generator.sample(OTHERS, 3)
            texts.append(generator.choice(DEFINING).format(letter=letter, noun=noun, other=others[0]))
            texts.append(f"The {others[1]} fails when ${letter}$ falls near the {others[2]}.")
            answer = generator.choice([noun, *others]) if shuffled else noun
            meanings.append(Meaning(letter, definientia=(Definiens(answer),)))
        tex = r"1 = \frac{{{}}}{{{} {}}}".format(*letters)
        gold = GoldFormula(str(number), f"Article {number}", 6, tex, tuple(meanings))
        articles.append(article(*texts, f"So ${tex}$.", parser=parser, title=gold.title, gold=[gold]))
    return articles
