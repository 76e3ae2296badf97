"""Fixes of checks, in files as people save them and against the torch that is being read."""

import pytest

import harness

HEAD = 'import torch\n@torch.library.register_fake("a::b")\ndef fake(x):\n'
BOTH = "x.size(0) == 1 and x.size(1) == 2"


def fixed(folder, body, newline="\n"):
    path = folder / "fake.py"
    path.write_bytes((HEAD + body).replace("\n", newline).encode())
    changes = harness.fix([path], harness.analysis({"SYM501"}), unsafe=True).changes
    after = changes[0].after if changes else path.read_bytes()
    return after.decode().removeprefix(HEAD.replace("\n", newline))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "layout",
    [
        "\ttorch._check({}, lambda: 'größe')\n",
        "  torch._check(\n      {},\n      lambda: 'a'\n      'b',\n  )\n",
        "  torch._check((\n    {}\n  ))\n",
    ],
)
def test_each_check_keeps_the_layout(tmp_path, layout, newline):
    expected = "".join(map(layout.format, BOTH.split(" and "))).replace("\n", newline)
    assert fixed(tmp_path, layout.format(BOTH), newline) == expected


def test_what_follows_on_the_line_stays_last(tmp_path):
    assert fixed(tmp_path, f"  torch._check({BOTH}); go()  # why") == (
        "  torch._check(x.size(0) == 1)\n  torch._check(x.size(1) == 2); go()  # why"
    )


@pytest.mark.parametrize(
    "body",
    [
        f"  go(); torch._check({BOTH})\n",
        f"  if x.is_cuda: \\\n    torch._check({BOTH})\n",
        "  torch._check(x.size(0) == 1  # why\n    and x.size(1) == 2)\n",
    ],
)
def test_a_check_that_cannot_be_repeated_stays_one(tmp_path, body):
    after = fixed(tmp_path, body)
    assert "expect_true(x.size(0) == 1" in after
    assert [after.count(part) for part in ("_check(", "#")] == [1, body.count("#")]


@pytest.mark.parametrize(("helpers", "has_fix"), [("def sym_or(a, b): ...", True), ("", False)])
def test_a_helper_is_written_only_if_the_sources_have_it(tmp_path, helpers, has_fix):
    packages = ("torch", "torch/fx", "torch/fx/experimental")
    files = {
        "torch/user.py": f"{HEAD}  torch._check({BOTH.replace('and', 'or')})\n",
        "torch/fx/experimental/symbolic_shapes.py": helpers,
    }
    path, *_ = harness.write_tree(tmp_path, files | {f"{p}/__init__.py": "" for p in packages})
    [finding] = harness.check([path], harness.analysis({"SYM501"})).findings
    assert (finding.fix is not None) == has_fix
