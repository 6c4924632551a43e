"""`translate`, and the equivalents that an op's entry shows."""

import contextlib
import textwrap
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from ..backends import execute
from ..calltext import parse
from ..catalog import Op, find, suggestion
from ..core.arrays import Array, to_host
from ..core.call import Call
from ..core.plan import Plan
from ..core.rules import Fault, ScatterError, rule
from . import problem, recipe
from .notes import Note, find_notes
from .targets import WRITERS

# Each target under its short name and its title, such as "tf" and "tensorflow".
TARGETS = {key.lower(): name for name, writer in WRITERS.items() for key in (name, writer.framework.title)}


@rule("known-target", f"`to` is one of {', '.join(WRITERS)}.")
def known_target(to: object) -> Fault | None:
    if isinstance(to, str) and to.lower() in TARGETS:
        return None
    return Fault("to", f"to is {to!r:.40}", mend=suggestion(str(to).lower()[:40], WRITERS))


class Translation:
    """Source for another framework in `code`, and in `notes` what still differs. Print it to see both."""

    def __init__(self, call: Call, to: str) -> None:
        self._op = op = find(call.op)
        self._arguments, self._positional = op.bind(call.args, call.kwargs).arguments, len(call.args)
        with op.refusals():
            known_target(to)
            execute(op.lower(call.args, call.kwargs).map_arrays(to_host))
            self._problem = problem.read(op, self._arguments, self._positional)
            writer = WRITERS[TARGETS[to.lower()]](self._problem.inputs)
            self.code, self._job = recipe.write(self._problem, writer)

    @cached_property
    def notes(self) -> list[str]:
        return [note.text for note in self._notes]

    @cached_property
    def _notes(self) -> list[Note]:
        def lower(arrays: Mapping[problem.Input, Array]) -> Plan:
            arguments = self._problem.with_arrays(self._arguments, arrays)
            return self._op.lower(*problem.split(arguments, self._positional))

        return find_notes(self._job, self._op.name, lower)

    def __str__(self) -> str:
        comments = [
            textwrap.fill(note, 88, initial_indent="# ", subsequent_indent="#   ") for note in self.notes
        ]
        return "\n".join([self.code, "", *comments, ""]) if comments else self.code

    __repr__ = __str__


def translate(op: str | Callable[..., Any], /, *args: Any, to: str, **kwargs: Any) -> Translation:
    """Write the call as a function `ported` for the framework `to`.

    `ported` takes the call's arrays in order, and holds for any valid values and sizes of their ranks. For
    "onnx", `ported()` returns a model with those inputs. A call with no faithful recipe raises
    `ScatterError`.

    >>> print(sr.translate("tf.scatter_add", [[1, 2], [3, 4]], [1, 1], [[5, 6], [7, 8]], to="torch").code)
    import torch
    <BLANKLINE>
    <BLANKLINE>
    def ported(ref, indices, updates):
        return ref.index_add(0, indices, updates)
    <BLANKLINE>
    """
    return Translation(Call(find(op).name, args, kwargs), to)


def equivalents(op: Op) -> dict[str, str]:
    """The first call of the op's legend in each other framework that it ports to, by title, with notes."""
    call, sources = parse(op.text(op.entry.legend))[0], {}
    for name, writer in WRITERS.items():
        if name != op.entry.framework.name:
            with contextlib.suppress(ScatterError):
                sources[writer.framework.title] = str(Translation(call, name))
    return sources
