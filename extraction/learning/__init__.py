"""Stored parses, model versions, and the jobs that pre-label and retrain."""
