import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def verify(tmp_path_factory):
    """Run the real command in a new folder. `scenarios` holds its JSON results by name."""

    cache = tmp_path_factory.mktemp("cache")

    def verify(*arguments, launcher=("-m", "runtime_check"), **environment):
        folder = tmp_path_factory.mktemp("verify")
        process = subprocess.run(
            [sys.executable, *launcher, "--json", "out.json", *map(str, arguments)],
            cwd=folder,
            env={**os.environ, "SYMLINT_CACHE_DIR": str(cache), **environment},
            capture_output=True,
            text=True,
        )
        written = folder / "out.json"
        document = json.loads(written.read_text()) if written.exists() else {"scenarios": []}
        return SimpleNamespace(
            status=process.returncode,
            output=process.stdout + process.stderr,
            folder=folder,
            document=document,
            scenarios={each["name"]: each for each in document["scenarios"]},
            programs={each["name"]: each for each in document.get("programs", ())},
            verdicts={each["name"]: each["verdict"] for each in document["scenarios"]},
        )

    return verify
