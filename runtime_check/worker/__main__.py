import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any

from runtime_check.errors import Unsupported, VerifyError

_LONGEST_REASON = 200


def serve(overlay: Path) -> None:
    # Requests and replies keep the pipes to themselves, whatever torch or a scenario prints.
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "w") as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        for line in requests:
            request, arguments = json.loads(line)
            print(json.dumps(_answer(overlay, request, arguments)), file=replies, flush=True)


def _answer(overlay: Path, request: str, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        # Imported here, so that a change that breaks `import torch` is reported with its cause.
        import torch

        if not Path(torch.__file__).is_relative_to(overlay):
            raise VerifyError(f"torch came from {torch.__file__} instead of the overlay")

        from runtime_check.worker.requests import HANDLERS

        return HANDLERS[request](**arguments)
    except (Unsupported, VerifyError) as error:
        return {"error": str(error), "traceback": None, "skip": isinstance(error, Unsupported)}
    except (Exception, SystemExit) as error:
        first_line = str(error).strip().partition("\n")[0][:_LONGEST_REASON]
        reason = f"{type(error).__name__}: {first_line}".removesuffix(": ")
        return {"error": reason, "traceback": traceback.format_exc()}


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
