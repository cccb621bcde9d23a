"""The gold standard of identifiers and their meanings."""
