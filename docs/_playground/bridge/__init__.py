"""What the playground's worker runs: one request of JSON in, one reply out.

A request is {text, edits, view, width, call, to}. `edits` change the text first. `call` numbers the call that
the views "others" and "port" are about, and `to` is the framework to port to.

A reply has the `text` after the edits, then `controls` and `output`, or an `error` of {cause, line, column}.
An edit that cannot be made leaves the text alone and is explained in `rejected`.
"""

import json
from collections.abc import Callable, Sequence
from typing import Any

from scatter_ref.calltext import CallTextError, parse
from scatter_ref.core.call import Call

from . import cells, modes, views

_EDITS: dict[str, Callable[..., tuple[str, list[Call]]]] = {"cell": cells.edit, "mode": modes.edit}


def answer(request: str) -> str:
    return json.dumps(reply_to(**json.loads(request)), separators=(",", ":"))


def reply_to(
    text: str,
    edits: Sequence[dict[str, Any]] = (),
    view: str = "flow",
    width: int = 720,
    call: int = 0,
    to: str = "",
) -> dict[str, Any]:
    reply: dict[str, Any] = {"text": text}
    try:
        calls = parse(text)
        for edit in edits:
            try:
                reply["text"], calls = _EDITS[edit["kind"]](reply["text"], calls, **edit["change"])
                reply.pop("rejected", None)
            except ValueError as error:
                reply["rejected"] = str(error)
        reply["controls"] = controls(calls)
        reply["output"] = views.output(calls, view, width, min(call, len(calls) - 1), to)
    except CallTextError as error:
        reply["error"] = {"cause": error.cause, "line": error.line, "column": error.column}
    except views.Unshown as error:
        reply["error"] = {"cause": str(error)}
    except MemoryError:
        reply["error"] = {"cause": "This call needs more memory than the browser gives."}
    return reply


def controls(calls: Sequence[Call]) -> dict[str, Any]:
    return {
        "ops": [call.op for call in calls],
        "grids": cells.grids(calls),
        "modes": [modes.choices(call) for call in calls],
    }
