"""The search for a function's callers leaves none out, and the cache knows what it found."""

import pytest

import harness

MAKER = "import torch\ndef half(node):\n    return node.get_numel() // 2\n"
METHOD = "class Tile:\n    def half(self, node):\n        return node.get_numel() // 2\n"
PRINTED = "is turned into text on line 2 of `pkg.user`"
UNSEEN = "callers that cannot all be found"


def reason(path, **execution):
    [finding] = harness.check([path], **execution).findings
    return finding.fix.reason


@pytest.mark.parametrize(
    ("maker", "user", "expected"),
    [
        (MAKER, "from .maker import half\ndef f(n): return half(n)", ""),
        (MAKER, "from .maker import half\ndef f(n): return str(half(n))", PRINTED),
        (MAKER, "from .maker import half as h\ndef f(n): return str(h(n))", PRINTED),
        (MAKER, "from . import maker\ndef f(n): return str(maker.half(n))", PRINTED),
        (MAKER, "from .maker import *\ndef f(n): return str(half(n))", PRINTED),
        (MAKER, "def half(n): return 1\ndef f(n): return str(half(n))", ""),
        (MAKER, "from .maker import half\n__all__ = ['half']  # half", ""),
        (MAKER, "from .maker import half\ndef f(ns): return map(half, ns)", UNSEEN),
        (MAKER, "from . import maker\ndef f(): return getattr(maker, 'half')", UNSEEN),
        (MAKER, "def f(: half", UNSEEN),
        (MAKER.replace("def", "@register\ndef"), "", UNSEEN),
        (METHOD, "def f(tile, n):\n    return f'{tile.half(n)}'", PRINTED),
        (METHOD.replace("Tile", "Tile(unread.Base)"), "", UNSEEN),
    ],
)
def test_callers_in_another_file(tmp_path, maker, user, expected):
    files = {"pkg/maker.py": maker, "pkg/user.py": user, "pkg/__init__.py": ""}
    found = reason(harness.write_tree(tmp_path, files)[0])
    assert expected in found
    assert bool(found) == bool(expected)


@pytest.mark.parametrize(("count", "expected"), [(12, False), (13, True)])
def test_too_many_files_are_not_read(tmp_path, count, expected):
    users = {f"pkg/user{number}.py": "# half" for number in range(count)}
    paths = harness.write_tree(tmp_path, {"pkg/maker.py": MAKER, "pkg/__init__.py": ""} | users)
    assert (UNSEEN in reason(paths[0])) == expected


def test_a_caller_that_comes_changes_or_goes_shows_through_the_cache(tmp_path):
    maker, _ = harness.write_tree(tmp_path, {"pkg/maker.py": MAKER, "pkg/__init__.py": ""})
    user, reasons = maker.with_name("user.py"), []
    for use in (None, "str(half(n))", "half(n)", "int(half(n))", None):
        user.unlink(missing_ok=True)
        if use:
            user.write_text(f"from .maker import half\ndef f(n): return {use}\n")
        reasons.append(reason(maker, cache_dir=tmp_path / "cache"))
        assert reasons[-1] == reason(maker)
    assert list(map(bool, reasons)) == [False, True, False, True, False]
