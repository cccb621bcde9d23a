"""Running a project's live models over a text that is sent to the API and joins no project."""
