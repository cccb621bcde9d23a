"""Clients of the configured wiki and of Wikidata. Never call them inside a transaction."""

from annotation.gold.wikimedia.articles import Article, fetch_article

__all__ = ["Article", "fetch_article"]
