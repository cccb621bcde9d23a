"""The site: settings, accounts, jobs and the `defreview` command."""
