"""Where the user's torch is found."""

import os

import pytest

import symlint
from symlint.project import environments

BACKEND = """\
from torch._inductor.utils import extent


def half(node):
    return extent(node) // 2
"""
SITE = "lib/python3.12/site-packages"


@pytest.fixture
def backend(project, monkeypatch):
    monkeypatch.setattr(environments, "_INSTALL_FOLDERS", ())  # This Python may have a torch.
    project.write("symlint.toml", "")
    project.write("backend.py", BACKEND)
    return project


def torch_in(folder):
    """Its one helper is unknown to the profile, so a finding shows that it was read."""
    (folder / "torch/_inductor").mkdir(parents=True)
    (folder / "torch/__init__.py").write_text("")
    (folder / "torch/_inductor/utils.py").write_text(
        "import sympy\ndef extent(n) -> sympy.Expr: ..."
    )
    return folder / "torch"


def environment(prefix, configuration="", site=SITE, python="python"):
    """A virtual one, unless `configuration` is None. Its interpreter could not be run."""
    (prefix / site).mkdir(parents=True)
    (prefix / "bin").mkdir()
    (prefix / "bin" / python).touch(0o755)
    if configuration is not None:
        (prefix / "pyvenv.cfg").write_text(configuration)
    return prefix / site


def source(project, *flags):
    run = project.run("--show-settings", *flags, "backend.py")
    assert run.status == 0, run.err
    return run.out.partition("source of torch: ")[2].strip()


@pytest.mark.parametrize("spelling", ["my env", "my env/", "my env/bin/python"])
def test_the_flag_the_setting_and_the_keyword(backend, spelling):
    torch = torch_in(environment(backend.root / "my env"))
    assert source(backend, "--python", spelling) == str(torch)
    assert backend.found("--python", spelling) == [("backend.py", 5, "SYM101")]
    assert len(symlint.check("backend.py", python=spelling).findings) == 1
    backend.write("symlint.toml", f'python = "{spelling}"')
    assert len(backend.found("../backend.py", cwd=backend.root / "mini")) == 1


def test_a_chosen_environment_is_the_only_one_and_the_flag_wins(backend, monkeypatch):
    torch = torch_in(environment(backend.root / ".venv"))
    environment(backend.root / "bare")
    monkeypatch.setenv("VIRTUAL_ENV", str(backend.root / ".venv"))
    assert source(backend) == str(torch)
    assert source(backend, "--python=bare") == "not found"
    assert "`torch` was not found" in backend.run("--python=bare").out
    backend.write("symlint.toml", 'python = "only on another machine"')
    assert source(backend, "--python=.venv") == str(torch)


def test_a_systems_interpreter_by_name_and_behind_a_link(backend, tmp_path, monkeypatch):
    prefix = tmp_path.resolve() / "usr"
    torch = torch_in(environment(prefix, None, "local/lib/python3.12/dist-packages", "python3.12"))
    torch_in(prefix / "local/lib/python3.11/dist-packages")
    (link := tmp_path / "links/bin/python3").parent.mkdir(parents=True)
    link.symlink_to(prefix / "bin/python3.12")
    monkeypatch.setenv("PATH", str(link.parent))
    monkeypatch.setenv("HOME", str(tmp_path.resolve()))
    assert source(backend, "--python=python3") == str(torch)
    users = torch_in(tmp_path.resolve() / ".local" / SITE)
    assert source(backend, "--python=python3") == str(users)


@pytest.mark.parametrize("shares", [True, False])
def test_an_environment_that_shares_the_systems_packages(backend, tmp_path, shares):
    torch = torch_in(environment(base := tmp_path.resolve() / "base", None))
    flag = f"include-system-site-packages = {str(shares).lower()}"
    environment(backend.root / "env", f"home = {base}/bin\r\n{flag}\r\n")
    assert source(backend, "--python=env") == (str(torch) if shares else "not found")


@pytest.mark.parametrize(
    ("value", "cause"),
    [("gone", "does not exist"), ("mini", "is neither"), ("mini/ops.py", "is neither")],
)
def test_a_wrong_choice_is_an_error(backend, value, cause):
    run = backend.run("--python", value)
    assert run.status == 2
    assert run.err.startswith(f"error: --python: {backend.root / value} {cause}")
    backend.write("symlint.toml", f'python = "{value}"')
    assert f"symlint.toml: python: {backend.root / value} {cause}" in backend.run().err


@pytest.mark.parametrize("checkout", ["pytorch", "py torch é", "it's", "back\\slash"])
@pytest.mark.parametrize(
    ("name", "form"),
    [
        (
            "__editable___torch_2_finder.py",
            "MAPPING: dict = {{'other': '/x', 'torch': {folder!r}}}",
        ),
        ("_editable_skbc_torch.py", "install({{'torch': {file!r}, 'torch.a': 'a.py'}}, {{}})"),
        ("_editable_impl_torch.py", "F.map_module('torch', {file!r})"),
        ("torch.pth", "import hook\r\n{parent}\r\n"),
    ],
)
def test_an_editable_install(backend, tmp_path, name, form, checkout):
    torch = torch_in(tmp_path.resolve() / checkout)
    site = environment(backend.root / ".venv")
    (site / "torch/lib").mkdir(parents=True)  # The build's products lie here.
    places = {"folder": str(torch), "file": f"{torch}/__init__.py", "parent": torch.parent}
    (site / name).write_text(f"raise SystemExit\n{form.format(**places)}", encoding="utf-8")
    assert source(backend) == str(torch)


@pytest.mark.parametrize("is_virtual", [True, False])
def test_a_hook_reads_the_torch_that_the_command_line_would(
    backend, tmp_path, monkeypatch, is_virtual
):
    hook, own, other = (tmp_path.resolve() / name for name in ("hook", "any name", "other"))
    environment(hook)
    torch = torch_in(environment(own, "" if is_virtual else None))
    torch_in(environment(other))
    folders = (hook / "bin", tmp_path, own / "bin", other / "bin")
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    monkeypatch.setenv("VIRTUAL_ENV", str(hook))
    monkeypatch.setenv("HOME", str(tmp_path))
    assert source(backend) == "not found"
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert source(backend) == str(torch)
    nearest = torch_in(environment(backend.root / ".venv"))
    assert source(backend) == str(torch if is_virtual else nearest)
