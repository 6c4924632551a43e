"""The answer of a check, in words and as a figure."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..catalog import find
from ..core.arrays import Array, ArrayLike, as_array, cast_if_lossless, is_literal, kind, literal_as, to_host
from ..core.call import Call
from ..core.rules import listed
from ..core.trace import Trace, same_value
from ..draw import Drawable, mismatch_scene
from ..draw.scene import Scene
from ..draw.words.arithmetic import equation
from ..draw.words.numbers import counted, number
from ..explanation import Explanation
from .diagnosis import diagnose
from .legality import tolerances, wrong_cells
from .mistakes import MISTAKES

SHOWN_CELLS = 5
SHOWN_ALTERNATIVES = 4
# About two steps of bfloat16, the coarsest precision in use.
NEAR_MISS = 0.01
LOW_PRECISION = "kept too few digits: it computed in a narrower dtype, or its values were copied from a print"


class Verdict(Drawable):
    """True if an output is a legal result of a call. Print it for the reasons, or `save` it as a figure."""

    def __init__(self, explanation: Explanation, actual: ArrayLike) -> None:
        self.explanation = explanation
        self.expected: Array = to_host(explanation.result)
        """The reference's result, which is one of the legal ones."""
        assert explanation.trace is not None
        self.trace: Trace = explanation.trace
        self.actual = self._read(actual)
        self.misfit = next(
            (
                name
                for name in ("shape", "dtype")
                if getattr(self.actual, name) != getattr(self.expected, name)
            ),
            None,
        )
        self.wrong_cells = (
            np.arange(self.expected.size) if self.misfit else wrong_cells(self.trace, self.actual)
        )

    def __bool__(self) -> bool:
        return not self.misfit and not self.wrong_cells.size

    @cached_property
    def wrong(self) -> Array:
        """For each cell of the result, whether it is wrong. All are if the shape or the dtype is."""
        marks = np.zeros(self.expected.size, bool)
        marks[self.wrong_cells] = True
        return marks.reshape(self.expected.shape)

    @cached_property
    def causes(self) -> tuple[str, ...]:
        """The names of the usual mistakes that would give exactly this output, the likeliest first."""
        if self.misfit:
            return (f"wrong-{self.misfit}",)
        if self:
            return ()
        found = tuple(mistake.name for mistake in diagnose(self.trace, self.actual, self.wrong_cells))
        return found or (("low-precision",) if self._is_near_miss() else ())

    def __str__(self) -> str:
        op = self.explanation.op.name
        if self.misfit:
            have, want = (getattr(array, self.misfit) for array in (self.actual, self.expected))
            return f"Not a legal result of {op}: actual has {self.misfit} {have}, but the result has {want}."
        if self:
            return f"A legal result of {op}. {self._agreement()}"
        count = self.wrong_cells.size
        lines = [
            f"Not a legal result of {op}: {count:,} of {counted(self.expected.size, 'cell')} "
            f"{'is' if count == 1 else 'are'} wrong.",
            *(f"  {line}" for line in self._wrong_lines()),
        ]
        if count > SHOWN_CELLS:
            lines.append(f"  and {count - SHOWN_CELLS:,} more")
        sentences = [MISTAKES[name].sentence if name in MISTAKES else LOW_PRECISION for name in self.causes]
        if not sentences:
            return "\n".join([*lines, "None of the usual mistakes gives this output."])
        lines.append(f"Likely cause: the implementation {sentences[0]}.")
        return "\n".join(
            [*lines, *(f"On this input, it may instead be that it {other}." for other in sentences[1:])]
        )

    __repr__ = __str__

    def scene(self, view: str, width: int) -> Scene:
        if self or self.misfit:
            return self.explanation.scene(view, width)
        return mismatch_scene(self.explanation.panel, self.actual, self.wrong_cells, width)

    def _read(self, actual: ArrayLike) -> Array:
        """A dtype counts only where both the call's data and `actual` state one."""
        op, call, plan = self.explanation.op, self.explanation.call, self.trace.plan
        data = plan.updates.name if plan.implicit_target and plan.updates else plan.target.name
        given = op.bind(call.args, call.kwargs).arguments
        dtype = self.expected.dtype
        with op.refusals():
            if is_literal(actual):
                return literal_as("actual", actual, dtype)
            array = to_host(as_array("actual", actual)).copy()
        return cast_if_lossless(array, dtype) if data in given and is_literal(given[data]) else array

    def _agreement(self) -> str:
        differing = int(np.count_nonzero(~same_value(self.actual, self.expected)))
        if not differing:
            return "It equals the reference."
        reduction = self.trace.plan.reduction
        why = "another update may win" if reduction.overwrites else "rounding allows"
        why = "NaN allows" if reduction.kind in ("min", "max") else why
        return f"It differs from the reference in {counted(differing, 'cell')}, as {why}."

    def _wrong_lines(self) -> list[str]:
        cells, trace = self.wrong_cells[:SHOWN_CELLS], self.trace
        lines = []
        for flat, tolerance in zip(cells.tolist(), tolerances(trace, cells), strict=True):
            line = f"{equation(trace, flat)}, but actual has {number(self.actual.flat[flat], exact=True)}"
            others = trace.cell(flat).others if trace.unpromised[flat] else ()
            if others:
                shown = [number(value, exact=True) for value in others[:SHOWN_ALTERNATIVES]]
                more = len(others) - len(shown)
                line += f" (also legal: {listed([*shown, f'{more:,} more'] if more else shown)})"
            elif tolerance > 1e-30:
                line += f" (rounding allows ±{tolerance:.2g})"
            lines.append(line)
        return lines

    def _is_near_miss(self) -> bool:
        if kind(self.expected.dtype) not in "fc":
            return False
        have, want = (
            array.reshape(-1)[self.wrong_cells].astype(complex) for array in (self.actual, self.expected)
        )
        with np.errstate(all="ignore"):
            error = np.abs(have - want)
            # Terms that cancel leave a small result with the error of a large one.
            scale = np.maximum(np.abs(want), np.median(np.abs(want)))
            only_whole_numbers = np.all((want == np.rint(want)) & (have == np.rint(have)))
            return bool(
                np.all(error <= NEAR_MISS * scale) and np.isfinite(error).all() and not only_whole_numbers
            )


def check(op: str | Callable[..., Any], /, *args: Any, actual: ArrayLike, **kwargs: Any) -> Verdict:
    """Say whether `actual` is a result that `op` may give for these arguments, which are left unchanged.

    Any update may win where the order is not promised, and sums and products may be taken in any order.
    Everything else is exact. A call that the op refuses raises `ScatterError`.
    """
    return check_call(Call(find(op).name, args, kwargs), actual)


def check_call(call: Call, actual: ArrayLike) -> Verdict:
    return Verdict(Explanation(call), actual)
