"""The `egm-studio` command. Each command imports what it needs when it runs, to start at once."""

from egm_studio.cli.app import main

__all__ = ["main"]
