"""The Project screen, the first run and the server."""
