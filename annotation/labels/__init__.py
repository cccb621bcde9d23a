"""Term and definition labels: answers, suggestions, the queue and curation."""
