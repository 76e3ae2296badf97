import json
import re
import shutil
import sys

import pytest

from command_line import FIXED, HEADER, REPOSITORY, documented_blocks


def test_the_summary_holds_what_the_annotation_limit_cuts_off(project, monkeypatch):
    project.write(".git/HEAD", "")
    lines = "".join(f"    x{n} = size % {n}\n" for n in range(2, 62))
    project.write("mini/a.py", HEADER + lines)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(project.write("summary.md", "Earlier text\n")))
    run = project.run("--output-format=github", cwd=project.root / "mini")
    assert run.status == 1
    assert len(re.findall(r"^::(?:error|warning) .*file=mini/a.py,.*%25", run.out, re.M)) == 60
    assert not re.search(r"%(?!25|0A)", run.out)
    assert project.read("summary.md").startswith("Earlier text\n")
    assert project.read("summary.md").count("| SYM102 raw-mod |") == 60


@pytest.mark.parametrize("name", ["a\u3000b", "a\xa0b", "a\tb", "👩\u200d💻"])
def test_an_annotation_has_the_files_exact_name(project, name):
    project.write(f"mini/{name}.py")
    assert f",file=mini/{name}.py," in project.run("--output-format=github").out


def test_paths_start_at_the_repository_wherever_it_was_checked_out(project, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project.root))
    project.write("main/.git/HEAD", "")
    project.write("main/module/.git", "")
    project.write("main/a.py")
    assert ",file=a.py," in project.run("--output-format=github", "main").out
    assert '"uri": "a.py"' in project.run("--output-format=sarif", "main").out
    project.write("main/module/b.py")
    run = project.run("--output-format=github", cwd=project.root / "main")
    assert ",file=module/b.py," in run.out


@pytest.mark.tools
def test_our_workflows_and_the_documented_ones_pass_actionlint(project):
    shutil.copytree(REPOSITORY / ".github", project.root / ".github")
    shutil.copy(REPOSITORY / "action.yml", project.root)
    examples = [block for block in documented_blocks("adopting.md", "yaml") if "jobs:" in block]
    assert len(examples) == 2
    for number, text in enumerate(examples):
        # As a local action, its inputs are checked too.
        project.write(
            f".github/workflows/{number}.yml", text.replace("OWNER/symlint@REVISION", "./")
        )
    (caller,) = documented_blocks("verification.md", "yaml")
    project.write(".github/workflows/caller.yml", re.sub(r"OWNER/symlint(\S+)@\w+", r".\1", caller))
    project.commit_all()
    run = project.shell("actionlint")
    assert (run.returncode, run.stdout) == (0, "")


class Action:
    """Runs action.yml's shell steps as the runner does, with this Python for setup-python's."""

    def __init__(self, project, scratch):
        import yaml

        self.project = project
        self.manifest = yaml.safe_load((REPOSITORY / "action.yml").read_text())
        self.scratch = scratch
        checkout = scratch / "the action"
        project.shell("git", "clone", "-q", REPOSITORY, checkout, check=True)
        self.context = {
            "github.action_path": str(checkout),
            "steps.python.outputs.python-path": sys.executable,
        }

    def step(self, index, **inputs):
        step = [step for step in self.manifest["runs"]["steps"] if "run" in step][index]
        assert step["shell"] == "bash"
        assert "${{" not in step["run"]
        for name, declared in self.manifest["inputs"].items():
            self.context[f"inputs.{name}"] = inputs.get(name.replace("-", "_"), declared["default"])
        script, outputs = self.scratch / "step.sh", self.scratch / "outputs"
        script.write_text(step["run"])
        outputs.write_text("")
        environment = {name: self._expand(value) for name, value in step["env"].items()} | {
            "RUNNER_TEMP": str(self.scratch),
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_STEP_SUMMARY": str(self.scratch / "summary.md"),
            "GITHUB_WORKSPACE": str(self.project.root),
        }
        cwd = self.project.root / self._expand(step.get("working-directory", "."))
        shell = ("bash", "--noprofile", "--norc", "-eo", "pipefail")
        run = self.project.shell(*shell, script, env=environment, cwd=cwd)
        for name, _, value in (line.partition("=") for line in outputs.read_text().splitlines()):
            self.context[f"steps.{step['id']}.outputs.{name}"] = value
        return run

    def _expand(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: self.context[match[1]], text)


@pytest.mark.tools
def test_the_actions_shell_steps(project, tmp_path):
    project.write("mini/a b.py")
    project.write("mini/clean.py", FIXED)
    project.write("pip.py", "raise SystemExit('the checked repository was imported')")
    action = Action(project, tmp_path)
    install = action.step(0)
    assert install.returncode == 0, install.stderr

    run = action.step(1, sarif_file="out/a.sarif")
    assert run.returncode == 1
    assert re.match(r"::\w+ title=symlint SYM101 \(raw-floordiv\),file=mini/a b.py,", run.stdout)
    assert (tmp_path / "summary.md").read_text().count("| SYM101 raw-floordiv |") == 1
    assert len(json.loads(project.read("out/a.sarif"))["runs"][0]["results"]) == 1

    paths = "clean.py ops.py\na b.py\n"
    run = action.step(1, paths=paths, working_directory="mini", sarif_file="b.sarif")
    assert project.read("b.sarif") == project.read("out/a.sarif")
    assert "file=mini/a b.py," in run.stdout
    assert "Checked 3 files" in run.stderr
    run = action.step(1, paths=" \n", sarif_file=str(tmp_path / "c.sarif"))
    assert (run.returncode, run.stdout) == (0, "")
    assert json.loads((tmp_path / "c.sarif").read_text())["runs"][0]["results"] == []
    assert action.step(1, paths="mini/clean.py").returncode == 0
    assert action.step(1, args="--ignore SYM102\n--ignore SYM101").returncode == 0
    assert action.step(1, args="--select NONE").returncode == 2


@pytest.mark.tools
def test_the_gpu_job_verifies_a_pull_request_against_its_base(project):
    import yaml

    workflow = yaml.safe_load((REPOSITORY / ".github/workflows/gpu-verification.yml").read_text())
    (step,) = (step for step in workflow["jobs"]["verify"]["steps"] if step.get("name") == "Verify")
    project.write("temp/venv/bin/symlint-verify", '#!/bin/sh\necho "$@"\n').chmod(0o755)

    def git(*arguments):
        project.shell("git", "-C", "change", *arguments, check=True)

    def commit(name):
        project.write(f"change/torch/{name}.py", f"{name} = 1\n")
        git("add", ".")
        git("commit", "-m", name)

    def run(install):
        variables = dict.fromkeys(step["env"], "true") | {"INSTALL": install, "RUNNER_TEMP": "temp"}
        return project.shell("bash", "-eo", "pipefail", "-c", step["run"], env=variables)

    project.shell("git", "init", "-b", "main", "change", check=True)
    commit("start")
    git("checkout", "-b", "topic")
    commit("proposed")
    git("checkout", "main")
    commit("meanwhile")
    assert run("").returncode == 2  # This is no pull request's merge commit.

    git("merge", "topic")
    assert run("pip install -e .").stdout.endswith("--corpus --base HEAD^1\n")
    assert run("").stdout.endswith("--corpus --patch temp/pull-request.diff\n")
    added = re.findall(r"^\+(\w+)", project.read("temp/pull-request.diff"), re.MULTILINE)
    assert added == ["proposed"]
