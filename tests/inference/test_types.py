"""In fixtures/inference, `reveal(x)  # is: T` asserts the type that is inferred for `x`."""

import random

import pytest

import harness
from symlint.inference.expressions import Inference
from symlint.inference.names import Resolver
from symlint.inference.symints import SymIntInference
from symlint.inference.types import describe
from symlint.profiles import ProfileChoice
from symlint.syntax.outline import Outline
from symlint.workspace.dependencies import Dependencies
from symlint.workspace.files import Workspace

FOLDER = harness.FIXTURES / "inference"
FILES = [path for path in sorted(FOLDER.rglob("*.py")) if "reveal(" in path.read_text("utf-8")]


def revealed(path, seed):
    """(line, inferred, expected) for each assertion, asked in an order that `seed` decides."""
    workspace = Workspace({})
    module = workspace.load(str(path))
    profile = ProfileChoice("inductor").resolve("", bool)
    outline = Outline(module.source.tree)
    resolver = Resolver(Dependencies(workspace, module.path), profile, (), (), module)
    kind = SymIntInference if path.stem == "symints" else Inference
    inference = kind(module, outline, resolver, profile)
    calls = list(outline.calls("reveal"))
    random.Random(seed).shuffle(calls)
    for call in calls:
        expected = module.source.lines[call.end_lineno - 1].partition("# is: ")[2].strip()
        yield call.lineno, describe(inference.type_of(call.args[0])), expected


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_inferred_types_in_any_order(path, seed):
    results = sorted(revealed(path, seed))
    assert len(results) >= path.read_text("utf-8").count("# is: ") > 0
    assert [result for result in results if result[1] != result[2]] == []
