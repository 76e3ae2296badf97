"""Turn an exception into a reply."""

import re
import traceback
from collections.abc import Callable
from typing import Any

from runtime_check.errors import Unsupported, VerifyError

Reply = dict[str, Any]

_LONGEST_REASON = 200
_NO_DEVICE = re.compile("No CUDA GPUs are available|Found no NVIDIA driver")


def reply_of(work: Callable[[], Reply]) -> Reply:
    try:
        return work()
    except (Unsupported, VerifyError) as error:
        return {"error": str(error), "traceback": None, "skip": isinstance(error, Unsupported)}
    except (Exception, SystemExit) as error:
        return {"error": reason_for(error), "traceback": traceback.format_exc()}


def with_the_simulation_named(reply: Reply) -> Reply:
    """Torch would tell the user of a working GPU that there is none."""
    if not _NO_DEVICE.search(reply.get("error", "")):
        return reply
    return {**reply, "error": "it asks for a real GPU while code is generated on a simulated one"}


def reason_for(error: BaseException) -> str:
    # Dynamo and Inductor wrap the error that says what happened.
    error = getattr(error, "inner_exception", None) or error
    first_line = str(error).strip().partition("\n")[0][:_LONGEST_REASON]
    return f"{type(error).__name__}: {first_line}".removesuffix(": ")
