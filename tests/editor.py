"""A client of `symlint-server` that speaks the protocol's bytes, and uses none of its code."""

import itertools
import json
import queue
import re
import subprocess
import sys
import threading
from pathlib import Path

COMMAND = [sys.executable, "-c", "from symlint.server import main; main()"]
MODERN = {
    "textDocument": {
        "codeAction": {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}}
    },
    "workspace": {
        "workspaceEdit": {"documentChanges": True},
        "didChangeWatchedFiles": {"dynamicRegistration": True},
    },
}
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_SECONDS_TO_HANG = 120


class Editor:
    def __init__(self, root, *flags, command=COMMAND):
        self.root = root
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([*command, *flags], stdin=pipe, stdout=pipe, cwd=root)
        self.received = []
        self.texts, self.versions = {}, {}
        self._inbox, self._numbers = queue.SimpleQueue(), itertools.count(1)
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _read(self):
        stream = self.process.stdout
        while header := stream.readline():
            length = int(re.fullmatch(rb"Content-Length: (\d+)\r\n", header)[1])
            while stream.readline().strip():
                pass
            self._inbox.put(json.loads(stream.read(length)))
        self._inbox.put(None)

    def send_bytes(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def send(self, **message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def notify(self, method, **params):
        self.send(method=method, params=params)

    def ask(self, method, **params):
        self.send(id=(number := next(self._numbers)), method=method, params=params or None)
        return number

    def wait(self, is_it):
        while message := self._inbox.get(timeout=_SECONDS_TO_HANG):
            self.received.append(message)
            if is_it(message):
                return message
        raise AssertionError("the server has ended")

    def response(self, number):
        return self.wait(lambda message: "method" not in message and message["id"] == number)

    def request(self, method, **params):
        return self.response(self.ask(method, **params))

    def catch_up(self):
        """Whatever comes after this was sent once the server had read all that went before."""
        self.request("$/unknown")

    def initialize(self, capabilities=MODERN, encodings=None):
        general = {"general": {"positionEncodings": encodings}} if encodings else {}
        params = {"processId": None, "rootUri": self.root.as_uri()}
        result = self.request("initialize", capabilities=capabilities | general, **params)["result"]
        self.encoding = result["capabilities"]["positionEncoding"]
        self.notify("initialized")
        return self

    def type(self, path, text):
        """Opens the file if need be."""
        is_open, self.texts[path] = path in self.texts, text
        self.versions[path] = self.versions.get(path, 0) + 1
        name = {"uri": path.as_uri(), "version": self.versions[path]}
        if is_open:
            self.notify(
                "textDocument/didChange", textDocument=name, contentChanges=[{"text": text}]
            )
        else:
            item = name | {"languageId": "python", "text": text}
            self.notify("textDocument/didOpen", textDocument=item)

    def close(self, path):
        del self.texts[path]
        self.notify("textDocument/didClose", textDocument={"uri": path.as_uri()})

    def published(self, path, is_it=lambda diagnostics: True):
        """The next diagnostics of its present version that pass the test."""
        wanted = {"uri": path.as_uri(), "version": self.versions[path]}.items()

        def is_publication(message):
            is_one = message.get("method") == "textDocument/publishDiagnostics"
            params = message.get("params", {})
            return is_one and wanted <= params.items() and is_it(params["diagnostics"])

        return self.wait(is_publication)["params"]["diagnostics"]

    def check(self, path, text):
        self.type(path, text)
        return self.published(path)

    def ask_for_actions(self, path, line, **context):
        place = {"line": line, "character": 0}
        return self.ask(
            "textDocument/codeAction",
            textDocument={"uri": path.as_uri()},
            range={"start": place, "end": place},
            context={"diagnostics": [], **context},
        )

    def actions(self, path, line, **context):
        return self.response(self.ask_for_actions(path, line, **context))["result"]

    def edited(self, path, action):
        """The text that the action leads to."""
        edit = action.get("edit") or self.request("codeAction/resolve", **action)["result"]["edit"]
        if "changes" in edit:
            edits = edit["changes"][path.as_uri()]
        else:
            (change,) = edit["documentChanges"]
            assert change["textDocument"] == {"uri": path.as_uri(), "version": self.versions[path]}
            edits = change["edits"]
        text = self.texts[path]
        for each in reversed(edits):
            start, end = self._offsets(path, each["range"])
            text = text[:start] + each["newText"] + text[end:]
        return text

    def covered(self, path, where):
        return self.texts[path][slice(*self._offsets(path, where))]

    def _offsets(self, path, where):
        codec, width = _CODECS[self.encoding]
        lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", self.texts[path])
        for line, units in (each.values() for each in (where["start"], where["end"])):
            before = lines[line].encode(codec)[: units * width].decode(codec)
            yield sum(map(len, lines[:line])) + len(before)

    def summaries(self, path, diagnostics):
        """Of each finding, what `summaries_of_json` gives."""
        return [
            (
                d["code"],
                d["range"]["start"]["line"] + 1,
                self.covered(path, d["range"]),
                d["message"],
            )
            for d in diagnostics
        ]

    def messages(self, method="window/showMessage"):
        return [m["params"]["message"] for m in self.received if m.get("method") == method]


def summaries_of_json(findings, cwd, path):
    """The command line's findings in one saved file."""
    summaries, lines = [], path.read_text("utf-8").split("\n")
    for each in (each for each in findings if Path(cwd, each["path"]) == path):
        rows = lines[each["line"] - 1 : each["end_line"]]
        rows[-1] = rows[-1][: each["end_column"] - 1]
        notes = [f"note: {note}" for note in each["notes"]]
        parts = [each["message"], *notes, *([f"help: {each['help']}"] if each["help"] else [])]
        message = "\n".join(re.sub(r"[ \t]*\n[ \t]*", " ", part) for part in parts)
        summaries.append(
            (each["code"], each["line"], "\n".join(rows)[each["column"] - 1 :], message)
        )
    return summaries
