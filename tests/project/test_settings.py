import pytest

from command_line import PROFILE, documented_blocks
from symlint.catalogue import RULES, RuleInfo, selection
from symlint.catalogue.selection import DEFAULT_RULES, Selection
from symlint.project.globs import Globs

ALL = {rule.code for rule in RULES}


def shown(project, key, *arguments, **options):
    run = project.run("--show-settings", *arguments, **options)
    assert run.status == 0, run.err
    return dict(line.split(": ", 1) for line in run.out.splitlines())[key].split(", ")


def rules(project, *arguments, **options):
    return set(shown(project, "rules", *arguments, **options))


@pytest.mark.parametrize(
    ("settings", "flags", "expected"),
    [
        ("", "", DEFAULT_RULES),
        ("", "--select ALL", ALL),
        ("", "--select SYM101", {"SYM101", "SYM900"}),
        ("", "--select raw-mod,sym101 --select SYM901", {"SYM101", "SYM102", "SYM900", "SYM901"}),
        ("", "--select SYM101 --ignore SYM900", {"SYM101"}),
        ("", "--select SYM101 --ignore SYM1", {"SYM101", "SYM900"}),
        ("", "--select SYM101 --ignore raw-floordiv", {"SYM900"}),
        ("", "--ignore ALL", set()),
        ("select = []", "", {"SYM900"}),
        ('select = ["SYM9"]\nextend-select = ["SYM101"]', "", {"SYM101", "SYM900", "SYM901"}),
        ('ignore = ["SYM101"]', "", DEFAULT_RULES - {"SYM101"}),
        ('ignore = ["SYM101"]', "--ignore SYM102", DEFAULT_RULES - {"SYM101", "SYM102"}),
        ('ignore = ["SYM101"]', "--select ALL", ALL),
        ('ignore = ["SYM101"]', "--extend-select SYM101", DEFAULT_RULES),
        ('ignore = ["SYM101"]', "--isolated", DEFAULT_RULES),
    ],
)
def test_selection(project, settings, flags, expected):
    project.configure(settings)
    assert rules(project, *flags.split()) - {"none"} == expected


@pytest.mark.parametrize(
    ("word", "expected"),
    [("SYM1", {"SYM101"}), ("SYM2", {"SYM201"}), ("ALL", {"SYM101", "SYM102", "SYM201"})],
)
def test_a_prefix_passes_over_opt_in_rules_unless_it_has_no_others(monkeypatch, word, expected):
    defaults = {"SYM101": True, "SYM102": False, "SYM201": False}
    catalogue = [RuleInfo(code, code, "", default=default) for code, default in defaults.items()]
    monkeypatch.setattr(selection, "RULES", catalogue)
    assert Selection(extend_select=(word,)).applied_to(frozenset()) == expected


def test_the_nearest_file_wins_whole(project):
    project.configure('ignore = ["SYM101"]')
    project.write("a/pyproject.toml", '[tool.symlint]\nignore = ["SYM102"]')
    project.write("a/b/pyproject.toml", '[project]\ndependencies = ["symlint"]')
    project.write("a/b/c/pyproject.toml", "not TOML, and none of our business")
    assert rules(project, project.write("a/b/c/m.py")) == DEFAULT_RULES - {"SYM102"}
    project.write("a/symlint.toml", "")
    assert rules(project, "a/b/c/m.py") == DEFAULT_RULES


def test_paths_start_from_the_settings_file(project, tmp_path):
    project.configure('search-path = ["../deps"]\nbaseline = "old.json"')
    (tmp_path / "deps").mkdir()
    project.write("src/__init__.py", "")
    folders = [tmp_path.resolve() / "deps", project.root, project.root / "src"]
    cwd = project.root / "mini"
    assert shown(project, "search path", cwd=cwd) == [*map(str, folders)]
    assert shown(project, "baseline", cwd=cwd) == [str(project.root / "old.json")]


def test_config_flag_replaces_the_search_and_anchors_at_the_working_directory(project):
    project.write("ci/lint.toml", 'select = ["SYM102"]\nexclude = ["mini/a.py"]')
    project.write("mini/a.py")
    assert rules(project, "--config", "ci/lint.toml") == {"SYM102", "SYM900"}
    assert project.files("--config", "ci/lint.toml") == set()


def test_per_file_ignores(project):
    project.configure("""
        [per-file-ignores]
        "tests" = ["SYM101"]
        "*_slow.py" = ["raw-mod"]
        "!mini/*" = ["SYM201"]
    """)
    off = DEFAULT_RULES - rules(project, project.write("tests/deep/a_slow.py"))
    assert off == {"SYM101", "SYM102", "SYM201"}
    assert rules(project, "mini/ops.py") == DEFAULT_RULES


def test_environments_in_order(project, monkeypatch, tmp_path):
    active = tmp_path.resolve() / "active/lib/python3.12/site-packages"
    active.mkdir(parents=True)
    monkeypatch.setenv("VIRTUAL_ENV", str(active.parents[2]))
    pth = project.write(
        ".venv/Lib/site-packages/a.pth", f"import os\n# note\n{project.root}/mini\n"
    )
    expected = [active, pth.parent, project.root / "mini"]
    assert shown(project, "environments")[:3] == [*map(str, expected)]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ('selct = ["SYM101"]', ["`selct`", "`select`"]),
        ('search_path = ["."]', ["`search_path`", "`search-path`"]),
        ('select = "SYM101"', ["`select` is a string", '["SYM101"]']),
        ("ignore = [101]", ["`ignore` holds a number"]),
        ('ignore = ["SYM1O1"]', ["ignore: unknown rule `SYM1O1`", "`SYM101`"]),
        ('select = ["raw-flordiv"]', ["select: unknown rule", "raw-floordiv"]),
        ('per-file-ignores = ["a.py"]', ["`per-file-ignores` is a list"]),
        ('per-file-ignores = { "a.py" = ["E501"] }', ['per-file-ignores."a.py"', "`E501`"]),
        ("baseline = true", ["`baseline` is a boolean"]),
        ('search-path = ["nowhere"]', ["search-path", "nowhere is not a folder"]),
        ('profile = "inducter"', ["profile", "inductor"]),
        ('profile = { floordiv = "a.b" }', ["floordiv", "floor-div"]),
        ("select = [", ["not valid TOML"]),
        ("select =\xa0[]", ["not valid TOML", "select =\\xa0[]"]),
    ],
)
@pytest.mark.parametrize("file", ["symlint.toml", "pyproject.toml"])
def test_a_wrong_setting_names_the_file_the_key_and_the_nearest(project, file, settings, words):
    (project.root / "symlint.toml").unlink()
    path = project.write(file, "[tool.symlint]\n" * (file == "pyproject.toml") + settings)
    run = project.run("--exit-zero")
    assert (run.status, run.out) == (2, "")
    assert [word for word in (str(path), *words) if word not in run.err] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_settings_as_editors_save_them(project, encoding, newline):
    text = f'# café\nselect = ["SYM102"]{PROFILE}'.replace("\n", newline)
    project.write("symlint.toml", text.encode(encoding))
    assert rules(project) == {"SYM102", "SYM900"}


def test_settings_in_another_encoding_name_the_line(project):
    project.write("symlint.toml", "\n# café\n".encode("latin-1"))
    assert "line 2 is not UTF-8" in project.run().err


def test_the_documented_settings_work_in_either_file(project):
    for name in ("a/pyproject.toml", "b/symlint.toml"):
        folder = project.write(name, documented_blocks("configuration.md", "toml")[0]).parent
        assert "SYM102" not in rules(project, project.write(folder / "m.py"))


@pytest.mark.parametrize(
    ("glob", "matched", "missed"),
    [
        ("gen", "x/gen/a.py", "generic/a.py"),
        ("gen/", "x/gen/a.py", "gen.py"),
        ("./gen", "gen/a.py", "x/gen/a.py"),
        ("a/*.py", "a/b/c.py", "x/a/c.py"),
        ("a/**/c.py", "a/c.py", "a/bc.py"),
        ("**/t/*", "x/y/t/a.py", "x/yt/a.py"),
        ("{a,b}_?.py", "b_1.py", "c_1.py"),
        ("[!a-c].py", "d.py", "b.py"),
        ("a\\b.py", "a/b.py", "ab.py"),
        ("../other/*", "../other/a.py", "other/a.py"),
        ("[z-a", "[z-a", "z"),
    ],
)
def test_globs(tmp_path, glob, matched, missed):
    root = tmp_path / "gen" / "odd [root]+"
    globs = Globs([glob], root)
    assert globs.cover(str((root / matched).resolve()))
    assert not globs.cover(str(root / missed))


def test_a_broken_file_further_up_does_not_matter(project, tmp_path):
    (tmp_path / "symlint.toml").write_text("broken = ")
    assert rules(project) == DEFAULT_RULES
