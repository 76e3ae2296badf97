"""A call leaves the settings of the process as it found them."""

import gc
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import symlint
from symlint.engine import workers


def settings():
    stack_size = threading.stack_size()  # Asking also resets it.
    threading.stack_size(stack_size)
    return sys.getrecursionlimit(), gc.isenabled(), stack_size, list(warnings.filters)


@pytest.fixture(params=[gc.enable, gc.disable], autouse=True)
def collector(request):
    request.param()
    yield
    gc.enable()


def test_overlapping_calls_put_everything_back(project, monkeypatch):
    """The first to start is the first to end, which defeats a plain save and restore."""
    paths = [project.write(f"mini/{name}.py") for name in ("first", "second")]
    started, may_end = ({str(path): threading.Event() for path in paths} for _ in range(2))
    check_here = workers.check_here

    def held(workspace, task):
        started[task[0]].set()
        may_end[task[0]].wait()
        return check_here(workspace, task)

    monkeypatch.setattr(workers, "check_here", held)
    before, calls, seen = settings(), [], []
    with ThreadPoolExecutor(2) as pool:
        for path in paths:
            calls.append(call := pool.submit(symlint.check, path))
            call.add_done_callback(lambda _, event=started[str(path)]: event.set())
            started[str(path)].wait()
        for path, call in zip(paths, calls, strict=True):
            seen.append(settings())
            may_end[str(path)].set()
            call.exception()
    assert [len(call.result().findings) for call in calls] == [1, 1]
    assert seen[0] == seen[1] != before
    assert settings() == before


def test_a_call_that_raises_puts_everything_back(project, monkeypatch):
    monkeypatch.setattr(workers, "check_here", lambda *_: 1 / 0)
    before = settings()
    with pytest.raises(ZeroDivisionError):
        symlint.check(project.write("mini/a.py"))
    assert settings() == before
