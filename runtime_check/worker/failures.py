"""Turn an exception into a reply."""

import traceback
from collections.abc import Callable
from typing import Any

from runtime_check.errors import Unsupported, VerifyError

Reply = dict[str, Any]

_LONGEST_REASON = 200


def reply_of(work: Callable[[], Reply]) -> Reply:
    try:
        return work()
    except (Unsupported, VerifyError) as error:
        return {"error": str(error), "traceback": None, "skip": isinstance(error, Unsupported)}
    except (Exception, SystemExit) as error:
        return {"error": reason_for(error), "traceback": traceback.format_exc()}


def reason_for(error: BaseException) -> str:
    # Dynamo and Inductor wrap the error that says what happened.
    error = getattr(error, "inner_exception", None) or error
    first_line = str(error).strip().partition("\n")[0][:_LONGEST_REASON]
    return f"{type(error).__name__}: {first_line}".removesuffix(": ")
