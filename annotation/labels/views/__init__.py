"""The Label, Document and My answers screens, and what their scripts call."""
