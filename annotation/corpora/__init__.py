"""Documents, sentences and formulae."""
