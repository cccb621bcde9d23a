"""Where a model fails, and why: errors, thresholds, explanations and spot checks."""
