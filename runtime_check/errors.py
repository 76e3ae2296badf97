"""The error whose message is written for the user."""


class VerifyError(Exception):
    """The check cannot be made. The command line prints the cause and exits 2."""
