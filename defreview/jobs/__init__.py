"""Background work: the Job row, its lease and progress, and the worker."""
