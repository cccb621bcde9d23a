"""Backups, which hold a site in the same form whichever database and storage it uses."""
