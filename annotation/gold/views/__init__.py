"""The gold's pages, and the requests of their scripts."""
