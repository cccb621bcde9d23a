"""What machines propose: parses, suggestions, models and reports."""
