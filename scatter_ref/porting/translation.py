"""`translate`, and the equivalents that an op's entry shows."""

import contextlib
from collections.abc import Callable
from functools import cached_property
from typing import Any

from ..backends import execute
from ..calltext import parse
from ..catalog import Op, find, suggestion
from ..catalog.call import Call
from ..core.arrays import to_host
from ..core.rules import Fault, Refusal, ScatterError, rule
from .modules import comment, labelled_module, module
from .notes import find_notes
from .port import Port, write
from .source_call import read_source_call
from .targets import WRITERS

# Each target under its short name and its title, such as "tf" and "tensorflow".
TARGETS = {key.lower(): name for name, writer in WRITERS.items() for key in (name, writer.framework.title)}


@rule("known-target", f"`to` is one of {', '.join(WRITERS)}.")
def known_target(to: object) -> Fault | None:
    if isinstance(to, str) and to.lower() in TARGETS:
        return None
    return Fault("to", f"to is {to!r:.40}", mend=suggestion(str(to).lower()[:40], WRITERS))


def ports_of(call: Call, to: str) -> list[Port]:
    """The call's port, then those for data of other dtypes that come out as the same code."""
    with call.declared.refusals():
        known_target(to)
        execute(call.plan.map_arrays(to_host))
        writer = WRITERS[TARGETS[to.lower()]]
        ports = [write(read_source_call(call), writer)]
    # Code without parameters returns a model, which has one dtype.
    for source in ports[0].source.in_other_dtypes() if ports[0].code.parameters else ():
        with contextlib.suppress(Refusal):
            ports.append(write(source, writer))
    return [port for port in ports if port.code == ports[0].code]


class Translation:
    """Source for another framework in `code`, and in `notes` what still differs. Print it to see both."""

    def __init__(self, call: Call, to: str) -> None:
        self._ports = ports_of(call, to)
        self.code = module(self._ports)

    @cached_property
    def notes(self) -> list[str]:
        return [str(note) for note in find_notes(self._ports)]

    def __str__(self) -> str:
        return "\n".join([self.code, "", *map(comment, self.notes), ""]) if self.notes else self.code

    __repr__ = __str__


def translate(op: str | Callable[..., Any], /, *args: Any, to: str, **kwargs: Any) -> Translation:
    """Write the call as a function `ported` for the framework `to`.

    `ported` takes the call's arrays in order. It holds for any valid values and sizes of their ranks, in the
    dtypes that it lists. For "onnx", `ported()` returns a model with those inputs. A call with no faithful
    port raises `ScatterError`.

    >>> print(sr.translate("tf.scatter_add", [[1, 2], [3, 4]], [1, 1], [[5, 6], [7, 8]], to="torch").code)
    import torch
    <BLANKLINE>
    <BLANKLINE>
    def ported(ref, indices, updates):
        # ref: float32, float64, int32 or int64
        # indices: int32 or int64
        # updates: the dtype of ref
        return ref.index_add(0, indices, updates)
    <BLANKLINE>
    """
    return Translation(Call(find(op).name, args, kwargs), to)


def equivalents(op: Op) -> dict[str, str]:
    """By title, a module for each other framework that the op ports to, with each call of its legend."""
    calls, modules = parse(op.text(op.entry.legend)), {}
    for to, writer in WRITERS.items():
        if writer.framework is op.entry.framework:
            continue
        modes, refusals = [], []
        for call in calls:
            try:
                modes.append(ports_of(call, to))
            except ScatterError as error:
                refusals.append(f"Another of the op's example calls cannot be ported. {error}")
        if modes:
            modules[writer.framework.title] = labelled_module(modes, refusals)
    return modules
