"""Which code the rules on `SymInt` look at, where that rests on more than one file."""

import pytest

import harness

CHECK = "import torch\ndef fits(x):\n    torch._check(x.size(0) == 1 and x.size(1) == 2)\n"


def codes(path, profile="inductor", **execution):
    settings = harness.analysis(harness.ALL_CODES, profile)
    return [finding.code for finding in harness.check([path], settings, **execution).findings]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("torch/_refs/fft.py", ["SYM501"]),
        ("torch/_refs/test_fft.py", []),
        ("torch/nn/linear.py", []),
    ],
)
def test_the_profile_names_whole_modules(tmp_path, name, expected):
    packages = dict.fromkeys((f"torch/{each}__init__.py" for each in ("", "_refs/", "nn/")), "")
    path, *_ = harness.write_tree(tmp_path, {name: CHECK} | packages)
    assert codes(path) == expected


@pytest.mark.parametrize("profile", ["inductor", "none"])
def test_a_new_registration_in_another_file_shows_despite_the_cache(tmp_path, profile):
    caller = "import torch\nfrom .checks import fits\n{}\ndef fake(x):\n    fits(x)\n"
    files = {"ops/checks.py": CHECK, "ops/fakes.py": caller.format(""), "ops/__init__.py": ""}
    checks, fakes, _ = harness.write_tree(tmp_path, files)
    assert codes(checks, profile, cache_dir=tmp_path / "cache") == []
    fakes.write_text(caller.format('@torch.library.register_fake("a::b")'))
    assert codes(checks, profile, cache_dir=tmp_path / "cache") == ["SYM501"]
