"""The answer of a check, in words and as a figure."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..catalog import find
from ..catalog.call import Call
from ..core.arrays import Array, ArrayLike, kind, to_host
from ..core.trace import Trace, same_value
from ..draw import Drawable, mismatch_scene
from ..draw.scene import Scene
from ..explanation import Explanation
from ..words.numbers import counted
from .aliasing import separate_output
from .diagnosis import diagnose, is_gathered
from .doubt import Doubt, doubt_about
from .legality import Checker
from .mismatches import Mismatch, mismatches
from .mistakes import MISTAKES
from .output import comparable, narrowed_call, read_output

SHOWN_CELLS = 5
# About two steps of bfloat16, the coarsest precision in use.
NEAR_MISS = 0.01
LOW_PRECISION = "lost precision: it computed in a narrower dtype, or its values were copied from a printout"
NARROWED = "The 64-bit arguments were narrowed to 32 bits first, as the framework does by default."
SENTENCES = {name: mistake.sentence for name, mistake in MISTAKES.items()} | {"low-precision": LOW_PRECISION}


class Verdict(Drawable):
    """True if an output is a legal result of a call. Print it for the reasons, or `save` it as a figure."""

    def __init__(self, explanation: Explanation, actual: ArrayLike) -> None:
        self.actual, dtype_counts = read_output(explanation, actual)
        narrowed = narrowed_call(explanation, self.actual)
        self._is_narrowed = narrowed is not None
        self.explanation = explanation if narrowed is None else Explanation(narrowed)
        self.expected: Array = to_host(self.explanation.result)
        """The reference's result, which is one of the legal ones."""
        assert self.explanation.trace is not None
        self.trace: Trace = self.explanation.trace
        self._checker = Checker.of(self.trace)
        self._dtype_differs = dtype_counts and self.actual.dtype != self.expected.dtype
        self.misfit = "dtype" if self._dtype_differs else None
        if self.actual.shape != self.expected.shape:
            self.misfit, self.wrong_cells = "shape", np.arange(self.expected.size)
            return
        self._values, self._unheld = comparable(self.actual, self.expected)
        self.wrong_cells = self._checker.wrong_cells(self._values)
        if self._unheld.size:
            self.wrong_cells = np.union1d(self.wrong_cells, self._unheld)

    def __bool__(self) -> bool:
        return not self.misfit and not self.wrong_cells.size

    @property
    def conclusive(self) -> bool:
        """False for a legal output in which rounding could hide a lost update."""
        return self.doubt is None

    @cached_property
    def doubt(self) -> Doubt | None:
        """A cell that keeps a legal output from being conclusive."""
        cell = self._checker.doubtful_cell() if self else None
        return None if cell is None else doubt_about(self.trace.plan, cell)

    @cached_property
    def wrong(self) -> Array:
        """For each cell of the result, whether its value is wrong. All are if the shape is."""
        marks = np.zeros(self.expected.size, bool)
        marks[self.wrong_cells] = True
        return marks.reshape(self.expected.shape)

    @cached_property
    def causes(self) -> tuple[str, ...]:
        """The names of the common mistakes that would give exactly this output, the likeliest first."""
        if self.misfit == "shape":
            values: tuple[str, ...] = ("gathered",) if is_gathered(self.trace.plan, self.actual) else ()
        else:
            values = self._value_causes()
        return (f"wrong-{self.misfit}", *values) if self.misfit else values

    def mismatches(self, most: int) -> list[Mismatch]:
        """About the first wrong cells. There are none if the shape is wrong."""
        if self.misfit == "shape" or not self.wrong_cells.size:
            return []
        return list(mismatches(self._checker, self.actual, self.wrong_cells[:most]))

    def __str__(self) -> str:
        op, count = self.explanation.op.name, self.wrong_cells.size
        notes = [NARROWED] if self._is_narrowed else []
        if self:
            notes += [self.doubt.sentence, self.doubt.mend] if self.doubt else []
            legal = f"A legal result of {op}{'' if self.conclusive else ', but not conclusive'}."
            return "\n".join([f"{legal} {self._agreement()}", *notes])
        faults = [self._misfit_clause("dtype")] if self._dtype_differs else []
        if self.misfit == "shape":
            headline = f"Not a legal result of {op}: {'; '.join([self._misfit_clause('shape'), *faults])}."
            return "\n".join([headline, *self._cause_lines()])
        if not count:
            return f"Not a legal result of {op}: {faults[0]}. Its values are legal."
        faults.append(
            f"{count:,} of {counted(self.expected.size, 'cell')} {'is' if count == 1 else 'are'} wrong"
        )
        lines = [f"Not a legal result of {op}: {'; '.join(faults)}.", *notes]
        lines += [f"  {mismatch}" for mismatch in self.mismatches(SHOWN_CELLS)]
        if count > SHOWN_CELLS:
            lines.append(f"  and {count - SHOWN_CELLS:,} more")
        return "\n".join(lines + (self._cause_lines() or ["None of the common mistakes explains it."]))

    __repr__ = __str__

    def scene(self, view: str, width: int) -> Scene:
        if self.misfit == "shape" or not self.wrong_cells.size:
            return self.explanation.scene(view, width)
        return mismatch_scene(self.explanation.panel, self.actual, self.wrong_cells, width)

    def _value_causes(self) -> tuple[str, ...]:
        if not self.wrong_cells.size or self._unheld.size:
            return ()
        # The text shows the same cells, so one search for their updates serves both.
        probes = self.wrong_cells[:SHOWN_CELLS]
        found = tuple(mistake.name for mistake in diagnose(self._checker, self._values, probes))
        return found or (("low-precision",) if self._is_near_miss() else ())

    def _cause_lines(self) -> list[str]:
        sentences = [SENTENCES[name] for name in self.causes if name in SENTENCES]
        likeliest = [f"Likely cause: the implementation {sentence}." for sentence in sentences[:1]]
        return likeliest + [f"Another possible cause: it {other}." for other in sentences[1:]]

    def _misfit_clause(self, what: str) -> str:
        have, want = (getattr(array, what) for array in (self.actual, self.expected))
        return f"actual has {what} {have}, but the result has {want}"

    def _agreement(self) -> str:
        differing = int(np.count_nonzero(~same_value(self._values, self.expected)))
        if not differing:
            return "It equals the reference."
        reduction = self.trace.plan.reduction
        why = "any update to a repeated index may win" if reduction.overwrites else "of rounding"
        why = "of NaN or a subnormal number" if reduction.kind in ("min", "max") else why
        return f"It differs from the reference in {counted(differing, 'cell')} because {why}."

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

    Any update to a cell may win an assignment, and sums and products may be taken in any order.
    Everything else is exact. A call that the op refuses raises `ScatterError`, and so does an `actual`
    that shares memory with an argument.
    """
    return check_call(Call(find(op).name, args, kwargs), actual)


def check_call(call: Call, actual: ArrayLike) -> Verdict:
    verdict = Verdict(Explanation(call), actual)
    with call.declared.refusals():
        separate_output(call, actual)
    return verdict
