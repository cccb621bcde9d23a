"""Identifier pairs scored per core-second, parsing included, on a fifth of the identifier gold's articles.

python benchmarks/identifier_speed.py

A pair is a mention of an identifier with a phrase near it in its sentence, as the SVM counts them. Both
models are charged for that same number, although `linker` also weighs inferred meanings, formula by formula.
"""

from time import process_time

from identifier_corpora import articles_in

from extraction.identifiers import Article, make_linker
from extraction.syntax import load_parser

MODELS = ("svm", "linker")
ONE_IN = 5


def main() -> None:
    articles = articles_in("identifier-gold")
    timed = articles[::ONE_IN]
    training = [article for number, article in enumerate(articles) if number % ONE_IN]
    pairs = sum(len(article.pairs.of(name)) for article in timed for name in article.pairs.identifiers)
    parser = load_parser("spacy")
    start = process_time()
    parses = [tuple(parser.parse(article.document.sentences)) for article in timed]
    parsing = process_time() - start
    print(f"{len(timed)} articles, {sum(map(len, parses)):,} sentences, {pairs:,} pairs.")
    print(f"Parsing: {parsing:.1f} s.")
    for name in MODELS:
        linker = make_linker(name).fit(training)
        start = process_time()
        for article, parsed in zip(timed, parses, strict=True):
            linker.predict(Article(article.document, parsed))
        linking = process_time() - start
        print(
            f"{name}: {linking:.1f} s, {linking / parsing:.2f} times the parsing; "
            f"{pairs / (parsing + linking):,.0f} pairs per core-second with it."
        )


if __name__ == "__main__":
    main()
