"""Runs the engine on files, with no settings and no installed torch in sight."""

import textwrap
from pathlib import Path

from symlint.catalogue import RULES
from symlint.engine import run
from symlint.engine.job import Analysis, Execution, Target
from symlint.profiles import ProfileChoice

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
ALL_CODES = frozenset(rule.code for rule in RULES)
CORE_CODES = frozenset({"SYM101", "SYM102", "SYM103", "SYM201"})
SAMPLED_CODES = frozenset({"SYM107", "SYM205", "SYM501", "SYM502", "SYM503"})
"""Their findings are judged by a sample on a release of their own."""


def analysis(codes=CORE_CODES, profile="inductor", **others):
    choice = ProfileChoice.from_setting(profile, "the test")
    return Analysis(frozenset({*codes, "SYM900"}), choice, **others)


def targets(paths, settings):
    return [Target(Path(path), settings or analysis()) for path in paths]


def check(paths, settings=None, **execution):
    result = run.check(targets(paths, settings), Execution(**execution))
    assert not result.failures
    return result


def fix(paths, settings=None, *, unsafe=False, **execution):
    result = run.fix(targets(paths, settings), Execution(**execution), unsafe=unsafe)
    assert not result.failures
    return result


def write_tree(folder, files):
    """Writes dedented files under a folder and returns their paths."""
    paths = []
    for name, text in files.items():
        paths.append(path := folder / name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return paths
