"""Which release of each framework the ops were checked against."""

import functools
import json
from importlib.resources import files


@functools.cache
def _releases() -> dict[str, str]:
    # `python -m conformance --record` writes this file.
    return json.loads(files("scatter_ref").joinpath("checked.json").read_text("utf-8"))


def checked_against(op_name: str) -> str:
    """The release whose answers the op was compared with, such as "PyTorch 2.13.0"."""
    return _releases()[op_name.partition(".")[0]]
