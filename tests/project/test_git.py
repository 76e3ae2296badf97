"""What git ignores is passed over, and nothing else."""

import random

import pytest


def git(project, *arguments):
    return project.shell("git", *arguments, check=True).stdout


def assert_checked(project, expected, written, cwd=None):
    """A walk, and the same files named one by one as a hook does."""
    assert project.files(cwd=cwd) == expected
    assert project.files("--force-exclude", *written, cwd=cwd) == expected


def write(project, *names):
    for name in names:
        project.write(name)
    return names


def test_a_tracked_file_is_never_ignored(project):
    names = write(project, "mini/lib/deep/a.py", "mini/lib/deep/b.py", "mini/lib/other/c.py")
    project.write(".gitignore", "lib/\n")
    git(project, "init")
    git(project, "add", "--force", names[0])
    assert_checked(project, {names[0]}, names)
    assert project.files("mini/lib") == {names[0]}
    assert project.files("--force-exclude", "mini/lib/deep", "mini/lib/other") == {names[0]}


def test_the_global_rules_and_those_of_a_worktree(project, tmp_path, monkeypatch):
    project.commit_all()
    git(project, "worktree", "add", second := tmp_path / "second")
    project.write(".git/info/exclude", "scratch.py\n")
    project.write(tmp_path / "ignore", "*_local.py\n")
    settings = project.write(tmp_path / "gitconfig", f"[core]\nexcludesFile = {tmp_path}/ignore")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    names = ("scratch.py", "a_local.py", 'é "new".py')
    write(project, *(second / name for name in names))
    assert_checked(project, {names[2]}, names, cwd=second)


@pytest.mark.parametrize("is_submodule", [True, False])
def test_an_inner_repository_has_its_own_rules_also_in_a_hook(project, monkeypatch, is_submodule):
    names = write(project, "inner/outer_rule.py", "inner/inner_rule.py", "outer_rule.py")
    project.write(".gitignore", "outer_rule.py\n")
    project.write("inner/.gitignore", "inner_rule.py\n")
    git(project, "init")
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(project, "-C", "inner", *command)
    if is_submodule:
        git(project, "add", ".")
    monkeypatch.setenv("GIT_DIR", str(project.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    assert_checked(project, {names[0]}, names)


def test_a_named_folder_is_walked_though_it_is_ignored(project):
    project.write(".gitignore", "old\n")
    project.write("old/deep/.gitignore", "b.py\n")
    write(project, "old/deep/a.py", "old/deep/b.py")
    git(project, "init")
    assert project.files("old/deep") == project.files("old", "mini") == {"old/deep/a.py"}
    assert project.files("--force-exclude", "old", "old/deep") == set()


def test_a_repository_behind_a_link(project, tmp_path):
    project.write(".gitignore", "/mini/b.py\n")
    write(project, "mini/a.py", "mini/b.py")
    git(project, "init")
    (link := tmp_path / "link").symlink_to(project.root / "mini")
    assert project.files(link) == {"mini/a.py"}
    assert project.files("--force-exclude", link / "a.py", link / "b.py") == {"mini/a.py"}


def test_text_that_is_yet_to_be_saved(project):
    project.write(".gitignore", "old\n")
    git(project, "init")
    assert project.files("--force-exclude", "--stdin-filename=new/a.py") == {"new/a.py"}
    assert project.files("--force-exclude", "--stdin-filename=old/a.py") == set()


def test_no_program_that_the_repository_names_is_run(project):
    project.commit_all()
    monitor = project.write("monitor", f"#!/bin/sh\ntouch '{project.root}/ran'\n")
    monitor.chmod(0o755)
    git(project, "config", "core.fsmonitor", monitor)
    assert project.files() == set()
    assert not (project.root / "ran").exists()
    git(project, "ls-files", "--others")
    assert (project.root / "ran").exists()


def test_without_git_the_ignore_files_are_read(project, monkeypatch):
    names = write(project, "a.py", "b.py", "mini/c.py", "mini/d.py", "old/e.py")
    git(project, "init")
    project.write(".git/info/exclude", "a.py")
    project.write(".gitignore", "\ufeffold/\r\n!\r\n[b-a]\r\nx\\\r\n[cd].py  \r\n")
    project.write("mini/.gitignore", "!c.py")
    assert_checked(project, {"b.py", "mini/c.py"}, names)
    monkeypatch.setenv("PATH", "")
    assert_checked(project, {"b.py", "mini/c.py"}, names)


def test_random_rules_agree_with_git(project):
    rng = random.Random(4)
    folders = ["", "a/", "b/", "a/a/", "a/b/", "a/b/c d/", "b/ab/"]
    files = ("a.py", "ab.py", "b1.py", "#c.py", "!d.py")
    names = write(project, *(folder + name for folder in folders for name in files))
    git(project, "init")
    git(project, "add", "mini")
    parts = ["a", "b", "*", "**", "a*", "*.py", "a.py", "?b.py", "[ab]*", "[!a]*.py", "c\\ d"]
    parts += ["b[[:digit:]].py", "\\#c.py", "#c.py", "\\!d.py", "[b-a]*", "[]a].py"]

    def pattern():
        body = "/".join(rng.choices(parts, k=rng.choice([1, 1, 2, 3])))
        return rng.choice(["", "", "!", "/", "!/"]) + body + rng.choice(["", "", "/", "  ", "\r"])

    sizes = set()
    for _ in range(30):
        for folder in ("", "a/"):
            project.write(f"{folder}.gitignore", "".join(f"{pattern()}\n" for _ in range(4)))
        ignored = project.shell("git", "check-ignore", "--", *names).stdout.splitlines()
        assert_checked(project, set(names) - set(ignored), names)
        sizes.add(len(ignored))
    assert len(sizes) > 5
