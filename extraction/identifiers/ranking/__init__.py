"""The model `linker`: every wording that could name an identifier in a formula, ranked together."""
