import pytest

from fake_torch import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path.resolve())
