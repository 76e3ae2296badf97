"""Whatever a check reads of another file is recorded, with no help from the reader."""

import pytest

import harness
from symlint.workspace import questions
from symlint.workspace.dependencies import Dependencies, revalidated
from symlint.workspace.files import Workspace

OTHER = """
    limit = 1
    is_small = flag

    class Node:
        width: int

        def grow(self):
            self.depth = 2

    def helper():
        return 3
"""


def node(module):
    return module.scope.definitions("Node")[0]


def still_stands(folder, read, old, new):
    """Whether the records of a check that made `read` outlast an edit to the other file."""
    checked, other = harness.write_tree(folder, {"a.py": "", "other.py": OTHER})
    workspace = Workspace({})
    for _ in range(2):  # The second check finds the scopes' own caches full.
        dependencies = Dependencies(workspace, str(checked))
        read(dependencies.module(str(other)))
        records = dependencies.records()
    assert old in other.read_text()
    other.write_text(other.read_text().replace(old, new))
    return revalidated(Workspace({}), records) is not None


BY_NAME = {
    "bindings": (lambda m: m.scope.bindings("limit"), "= 1", "= 9"),
    "binds": (lambda m: m.scope.binds("later"), "limit", "later"),
    "sole_value": (lambda m: m.scope.sole_value("limit"), "return 3", "global limit"),
    "is_rebound": (lambda m: m.scope.is_rebound("limit"), "return 3", "global limit"),
    "declares_global": (lambda m: m.scope.declares_global("x"), "limit = 1", "global x"),
    "a function's body": (lambda m: m.scope.definitions("helper")[0].graph, "3", "4"),
    "bases": (lambda m: node(m).bases, "Node:", "Node(dict):"),
    "attribute_stores": (lambda m: node(m).attribute_stores("depth"), "= 2", "= 5"),
    "names": (lambda m: m.scope.names, "limit", "later"),
    "class_names": (lambda m: m.scope.class_names, "def helper", "class helper"),
    "field_names": (lambda m: node(m).field_names, "width: int", "width = 1"),
    "tested_keys": (
        lambda m: m.scope.tested_keys(m.scope.sole_value("is_small")),
        "limit = 1",
        "flag = size",
    ),
}
WHOLE = {
    "source": lambda m: m.source,
    "node": lambda m: node(m).node,
    "graph": lambda m: m.scope.graph,
    "mentions": lambda m: node(m).mentions,
    "rebound_names": lambda m: m.scope.rebound_names,
}


@pytest.mark.parametrize(("read", "old", "new"), BY_NAME.values(), ids=BY_NAME)
def test_a_read_by_name_depends_on_that_name_alone(tmp_path, read, old, new):
    assert not still_stands(tmp_path, read, old, new)
    assert still_stands(tmp_path, read, "class Node", "# moved down\nclass Node")


@pytest.mark.parametrize("read", WHOLE.values(), ids=WHOLE)
def test_any_other_read_depends_on_the_whole_file(tmp_path, read):
    assert not still_stands(tmp_path, read, "class Node", "# moved down\nclass Node")
    assert still_stands(tmp_path, read, "limit", "limit")


@pytest.mark.parametrize("name", ["os:system", "symlint.workspace.files:digest_of", "this:s"])
def test_a_cache_file_can_name_nothing_but_a_question(name):
    with pytest.raises(LookupError):
        questions.question_named(name)
