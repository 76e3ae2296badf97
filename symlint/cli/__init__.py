"""The `symlint` command."""

from symlint.cli.command import main

__all__ = ["main"]
