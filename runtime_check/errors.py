"""Errors whose message is written for the user."""


class VerifyError(Exception):
    """The check cannot be made. The command line prints the cause and exits 2."""


class Unsupported(Exception):
    """A scenario cannot show anything on this machine or release, so it is skipped."""
