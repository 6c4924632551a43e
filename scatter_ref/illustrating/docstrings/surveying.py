"""List the calls that a docstring's examples make of its object, each with how much it would teach."""

import hashlib
import math
from collections.abc import Sequence
from types import EllipsisType
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Array, kind
from ...core.rules import Refusal
from ...movement import are_same, is_tensor, parts_of, values_of
from .running import Caught, Docstring, Finished, Runner
from .worker import Send

# The arguments and results of a call that fills a legend, and of the largest that anyone would read.
_BEST_CELLS, _MOST_CELLS = 28, 400
_MOST_CALLS = 40
_LAST_RESORT = 100


class Sighting(NamedTuple):
    """The call of this `number`, from 0. Equal calls with equal results have the same `digest`.

    It has a `flaw` if it is not worth drawing.
    """

    number: int
    digest: bytes = b""
    score: float = -math.inf
    flaw: str | None = None


class Unfit(Exception):
    """Why a call is not drawn."""


class Made(NamedTuple):
    """A call that was made. Its arrays are copies, and `inputs` are from before it."""

    returned: Any
    inputs: list[Array]
    outputs: list[Array]
    digest: bytes


def survey(docstring: Docstring, seed: int, send: Send) -> None:
    """Send a `Sighting` of each call that returned, and each unexpected error as text."""

    def handle(call: Caught) -> None:
        if call.number >= _MOST_CALLS:
            raise Finished
        try:
            made = make(call)
        except Unfit as unfit:
            # If the call fails as well, that says more.
            call.make()
            send(Sighting(call.number, flaw=str(unfit)))
        else:
            score = _score(made) - _LAST_RESORT * call.is_namesake
            send(Sighting(call.number, made.digest, score, _flaw(made)))

    Runner(docstring, handle, seed, garbage=0).run(send)


def make(call: Caught) -> Made:
    """Make the call. One that returns None has its first array for a result."""
    given = list(parts_of([call.args, call.kwargs]))
    inputs, returned = _arrays(given), call.make()
    outputs = results_in(list(filter(is_tensor, given))[:1] if returned is None else returned)
    settings = [part for part in given if isinstance(part, int | float | complex | str | EllipsisType)]
    contents = [(array.shape, array.tolist()) for array in (*inputs, *outputs)]
    digest = hashlib.sha256(repr((call.statement, settings, contents)).encode()).digest()
    return Made(returned, inputs or _listed(call.args), outputs, digest)


def results_in(returned: Any) -> list[Array]:
    return _arrays([np.asarray(part) if np.isscalar(part) else part for part in parts_of(returned)])


def _arrays(parts: Sequence[Any]) -> list[Array]:
    tensors = [part for part in parts if is_tensor(part)]
    try:
        if sum(math.prod(tensor.shape) for tensor in tensors) > _MOST_CELLS:
            raise Unfit("the arrays are too large to read")
        return [values_of("an array", tensor) for tensor in tensors]
    except Unfit:
        raise
    except Exception:
        # They are traced, sparse, symbolic or text. Each library has its own error.
        raise Unfit("the arrays hold no plain numbers") from None


def _listed(args: Sequence[Any]) -> list[Array]:
    """In a call without arrays, the first list stands for one."""
    try:
        return [values_of("a list", first) for first in [arg for arg in args if isinstance(arg, list)][:1]]
    except Refusal:
        return []


def _flaw(made: Made) -> str | None:
    if not any(array.size for array in made.inputs):
        return "the call takes no array"
    is_unchanged = made.returned is None and are_same(made.inputs[:1], made.outputs)
    if is_unchanged or not any(array.size for array in made.outputs):
        return "the call gives no array"
    if are_same(made.inputs, made.outputs):
        return "the result equals the input"
    return None


def _score(made: Made) -> float:
    """High for distinct, short values in a matrix of a fitting size, which come out in another order."""
    if _flaw(made):
        return -math.inf
    data = max(made.inputs, key=lambda array: (kind(array.dtype) != "b", array.size))
    before, after = (
        [v for array in arrays for v in array.ravel().tolist()] for arrays in (made.inputs, made.outputs)
    )
    distinct = len(set(data.ravel().tolist())) / data.size
    are_short = all(len(repr(value)) <= 6 for value in before)
    cells = len(before) + len(after)
    # Numbers that were given in a list beside the arrays are drawn as constants.
    foreign = len(set(after) - set(before)) / len(set(after))
    return (
        3 * distinct
        + 1.5 * are_short
        + 1.5 * (before[: len(after)] != after)
        + 0.75 * (sum(size > 1 for size in data.shape) > 1)
        + 0.25 * (len(set(data.shape)) == data.ndim)
        + 0.5 * all(array.size for array in made.outputs)
        - 3 * foreign
        # An axis or a shape reads better as a number than as one more array.
        - 0.3 * len(made.inputs)
        - 2 * (len(after) == 1 or data.size == 1)
        - abs(math.log2(cells / _BEST_CELLS))
    )
