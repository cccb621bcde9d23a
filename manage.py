#!/usr/bin/env python
"""Django's own commands, beside those of `defreview`."""

from defreview.cli import manage

if __name__ == "__main__":
    manage()
