import functools
import gc
import json
import os
import sys
from pathlib import Path
from typing import Any

from runtime_check.errors import VerifyError
from runtime_check.process import SITES_VARIABLE, TRACE_VARIABLE
from runtime_check.worker import reach, tracing
from runtime_check.worker.failures import Reply, reply_of


def serve(overlay: Path) -> None:
    if sites := os.environ.get(SITES_VARIABLE):
        reach.watch(overlay, json.loads(Path(sites).read_bytes()))
    if granted := os.environ.get(TRACE_VARIABLE):
        tracing.start(json.loads(granted))
    # Requests and replies keep the pipes to themselves, whatever torch or a scenario prints.
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "w") as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        # A change that breaks `import torch` is reported with its cause, for every request.
        broken = reply_of(lambda: _import_torch(overlay))
        for line in requests:
            reply = broken or reply_of(functools.partial(_answer, *json.loads(line)))
            if sites:
                reply = {"reached": list(reach.REACHED.items()), **reply}
            print(json.dumps(reply), file=replies, flush=True)


def _import_torch(overlay: Path) -> Reply:
    gc.disable()  # An import makes much, and drops little.
    try:
        import torch
    finally:
        gc.freeze()
        gc.enable()

    if not Path(torch.__file__).is_relative_to(overlay):
        raise VerifyError(f"torch came from {torch.__file__} instead of the overlay")
    return {}


def _answer(request: str, arguments: dict[str, Any]) -> Reply:
    from runtime_check.worker.requests import handler_of

    return handler_of(request)(**arguments)


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
