import os
import sys
from contextlib import contextmanager

import pytest

from command_line import BUGGY, FIXED
from editor import Editor


@contextmanager
def held_up(project, editor, path):
    """The server is amid a check of `path`, waiting for its baseline to come through a pipe."""
    project.configure('baseline = "old.json"')
    os.mkfifo(pipe := project.root / "old.json")
    empty = '{"version": 1, "findings": []}'
    editor.type(path, BUGGY)
    with pipe.open("w") as stream:
        project.write("new.json", empty).replace(pipe)
        yield
        stream.write(empty)


def test_a_cancelled_request_is_answered_at_once(project, editor):
    with held_up(project, editor, path := project.write("mini/a.py")):
        number = editor.ask_for_actions(path, 6)
        editor.notify("$/cancelRequest", id=number)
        assert editor.response(number)["error"]["code"] == -32800
        editor.notify("$/cancelRequest", id="never asked")
    assert len(editor.actions(path, 6)) == 3
    assert sum(message.get("id") == number for message in editor.received) == 1


def test_work_on_an_old_text_is_dropped(project, editor):
    with held_up(project, editor, path := project.write("mini/a.py")):
        number = editor.ask_for_actions(path, 6)
        editor.catch_up()
        for count in range(5):
            editor.type(path, FIXED + "\n" * count)
        editor.catch_up()
    assert editor.published(path) == []
    assert sum("publishDiagnostics" in each.get("method", "") for each in editor.received) == 1
    (response,) = (each for each in editor.received if each.get("id") == number)
    assert response["error"]["code"] == -32801


@pytest.mark.parametrize(
    ("body", "identifier", "code"),
    [
        (b'{"jsonrpc": "2.0", "id": 1', None, -32700),
        (b'"\xff"', None, -32700),
        (b"[" * 100_000, None, -32700),
        (b"[1]", None, -32600),
        (b'{"id": "a", "method": "shutdown"}', "a", -32600),
        (b'{"jsonrpc": "2.0", "id": "a", "method": 4}', "a", -32600),
        (b'{"jsonrpc": "2.0", "id": "a", "method": "textDocument/hover"}', "a", -32601),
        (
            b'{"jsonrpc": "2.0", "id": "a", "method": "codeAction/resolve", "params": 1}',
            "a",
            -32602,
        ),
    ],
    ids=lambda value: ascii(value)[:50],
)
def test_a_malformed_message_gets_an_error_and_the_server_goes_on(
    project, editor, body, identifier, code
):
    editor.send_bytes(body)
    assert editor.response(identifier)["error"]["code"] == code
    assert len(editor.check(project.write("mini/a.py"), BUGGY)) == 1


def test_notifications_that_make_no_sense_do_no_harm(project, editor):
    unopened = {"uri": (project.root / "other.py").as_uri(), "version": 1}
    editor.notify("textDocument/didOpen", textDocument={"uri": 3})
    editor.notify("textDocument/didChange", textDocument=unopened, contentChanges=[{"text": ""}])
    editor.notify("textDocument/didClose", textDocument=unopened)
    editor.notify(
        "textDocument/didOpen",
        textDocument=unopened | {"uri": "git:/a.py", "text": "(", "languageId": "python"},
    )
    editor.send(id="never asked", result=None)
    assert editor.actions(project.root / "other.py", 0) == []
    (found,) = editor.check(project.root / "mini/a.py", "x = '\ud83d'")
    assert found["code"] == "SYM900"
    assert editor.messages() == []
    assert "didOpen has wrong parameters" in editor.messages("window/logMessage")[0]


def test_the_life_of_a_server(project):
    project.write("other.toml", 'ignore = ["SYM101"]\n' + project.read("symlint.toml"))
    with Editor(project.root, "--stdio", "--config=other.toml") as editor:
        assert editor.request("shutdown")["error"]["code"] == -32002
        editor.initialize()
        request = editor.wait(lambda each: each.get("method") == "client/registerCapability")
        assert request["params"]["registrations"][0]["method"] == "workspace/didChangeWatchedFiles"
        editor.send(id=request["id"], result=None)
        (found,) = editor.check(project.write("mini/a.py"), BUGGY.replace("// 2", "// 2, size % 2"))
        assert found["code"] == "SYM102"
        assert editor.request("shutdown")["result"] is None
        assert editor.request("shutdown")["error"]["code"] == -32600
        editor.send(method="exit")
        assert editor.process.wait(120) == 0
    assert editor.messages() == editor.messages("window/logMessage") == []


def test_it_ends_when_the_editor_goes_away(project):
    with Editor(project.root) as editor:
        editor.initialize().type(project.write("mini/a.py"), BUGGY)
        editor.process.stdin.close()
        assert editor.process.wait(120) == 1


def test_without_the_extra_it_says_what_to_install(project):
    start = "import sys; sys.modules['pygls'] = None; from symlint.server import main; main()"
    run = project.shell(sys.executable, "-c", start)
    assert (run.returncode, run.stdout) == (2, "")
    assert "`server` extra" in run.stderr
