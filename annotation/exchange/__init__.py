"""Import, export and public corpora."""
