"""Errors whose message is written for the user."""

from collections.abc import Iterable


class SymlintError(Exception):
    """Bad usage or bad configuration. The command line prints it and exits 2."""


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.0) -> str | None:
    """The choice that `word` is most likely a misspelling of."""
    import difflib

    by_folded = {choice.casefold(): choice for choice in sorted(choices)}
    matches = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None
