"""The glossary's pages. None of them waits for a rebuild."""
