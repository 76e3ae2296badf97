"""The `symlint-server` command: a language server on standard input and output."""

import gc
import signal
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from symlint.project.lookup import Overrides
from symlint.version import VERSION

_PATH = click.Path(path_type=Path, readable=False)


@click.command("symlint-server", context_settings={"max_content_width": 100})
@click.option("--config", metavar="FILE", type=_PATH, help="Take all settings from FILE.")
@click.option("--python", metavar="PATH", type=_PATH, help="Look for torch in this environment.")
@click.option(
    "--search-path", metavar="DIR", type=_PATH, multiple=True, help="Look for imports in DIR too."
)
@click.option("--stdio", is_flag=True, expose_value=False, help="Does nothing; editors pass it.")
@click.version_option(VERSION, "-V", "--version", message="symlint-server %(version)s")
@click.help_option("-h", "--help")
def main(config: Path | None, python: Path | None, search_path: tuple[Path, ...]) -> None:
    """Serve symlint's findings and fixes to an editor, which starts this command.

    Paths start from the folder that the editor has open.
    """
    if not find_spec("pygls"):
        raise click.UsageError("this needs pygls. Install symlint with its `server` extra.")
    from symlint.server.server import Server

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.disable()  # The session collects between rounds.
    status = Server(Overrides(config=config, python=python, search_path=search_path)).serve()
    gc.freeze()
    sys.exit(status)
