import pytest

from command_line import Project


@pytest.fixture
def project(tmp_path, monkeypatch):
    return Project(tmp_path.resolve() / "project", monkeypatch)
