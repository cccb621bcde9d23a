"""The terms of a project, merged and ranked, and its documents' notation."""
