import pytest

from editor import Editor


@pytest.fixture(scope="session")
def shared_editor(tmp_path_factory):
    """One server for the tests that need no fresh one, as it takes a second to start."""
    with Editor(tmp_path_factory.getbasetemp().resolve()) as editor:
        yield editor.initialize()


@pytest.fixture
def editor(shared_editor):
    shared_editor.received.clear()
    yield shared_editor
    for path in list(shared_editor.texts):
        shared_editor.close(path)
    shared_editor.catch_up()
