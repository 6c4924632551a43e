"""How an update combines with what is there."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .arrays import Array, kind

Kind = Literal["assign", "add", "sub", "mul", "div", "min", "max", "mean"]
UFUNCS: dict[str, np.ufunc] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "min": np.minimum,
    "max": np.maximum,
}


@dataclass(frozen=True)
class Reduction:
    """An op's answer to "what if the cell already holds something?".

    old
        "combine": the old value is the first operand. "ignore": the first update replaces it.
        "zero": cells that are hit start from zero. "reread": each update is combined with the old value
        alone and then assigned, as in `a[i] += v`.
    nan
        Under min and max, a NaN update either spreads or is skipped. An old NaN always stays.
    tie
        Which of +0 and -0 survives min and max. "signed" orders -0 below +0.
    widen_half
        Sum or multiply half precision in float32 and round once, instead of at each step.
    nan_promised
        Whether the framework promises the result of NaN under min and max. None promises the winner among
        assignments.

    Integer "div" truncates. "mean" divides the sum by the count, both kept in the working dtype, and floors
    integers.
    """

    kind: Kind
    old: Literal["combine", "ignore", "zero", "reread"] = "combine"
    nan: Literal["propagate", "skip"] = "propagate"
    tie: Literal["old", "new", "signed"] = "old"
    widen_half: bool = False
    nan_promised: bool = True

    @property
    def overwrites(self) -> bool:
        """Whether only one of several updates to a cell has any effect, whatever their values."""
        return self.kind == "assign" or self.old == "reread"

    @property
    def uses_old(self) -> bool:
        return self.kind != "assign" and self.old in ("combine", "reread")


ASSIGN = Reduction("assign")
ADD = Reduction("add")


def combine(old: Array, new: Array, reduction: Reduction) -> Array:
    """One step, element by element, on NumPy arrays of one dtype. For "mean" it is a step of the sum."""
    with np.errstate(all="ignore"):
        match reduction.kind:
            case "assign":
                return new
            case "add" | "mean":
                return np.add(old, new)
            case "sub":
                return np.subtract(old, new)
            case "mul" | "div" if old.dtype.kind == "c":
                return _complex_step(old, new, reduction.kind)
            case "mul":
                return np.multiply(old, new)
            case "div" if kind(old.dtype) in "iu":
                return (old - np.fmod(old, new)) // new
            case "div":
                return np.divide(old, new)
        return np.where(replaces(old, new, reduction), new, old)


def _complex_step(old: Array, new: Array, operation: Kind) -> Array:
    real, imag = complex_parts(old.real, old.imag, new.real, new.imag, operation)
    result = np.empty(np.shape(real), old.dtype)
    result.real, result.imag = real, imag
    return result


def complex_parts(a: Any, b: Any, c: Any, d: Any, operation: Kind, where: Any = np.where) -> tuple[Any, Any]:
    """Multiply or divide a + bi by c + di, rounding each real operation.

    NumPy's own loops fuse some of them, depending on processor and length.
    """
    if operation == "mul":
        return a * c - b * d, a * d + b * c
    # Smith's method, as in NumPy, divides through by the larger half of the divisor.
    wide, by_zero = abs(c) >= abs(d), (c == 0) & (d == 0)
    ratio = where(wide, d / c, c / d)
    scale = 1 / where(wide, c + d * ratio, d + c * ratio)
    real = where(by_zero, a / abs(c), where(wide, a + b * ratio, a * ratio + b) * scale)
    imag = where(by_zero, b / abs(c), where(wide, b - a * ratio, b * ratio - a) * scale)
    return real, imag


def replaces(old: Array, new: Array, reduction: Reduction) -> Array:
    """Where `new` beats `old` under min or max."""
    is_max = reduction.kind == "max"
    with np.errstate(all="ignore"):
        wins = new > old if is_max else new < old
        if reduction.tie == "new":
            wins = wins | (new == old)
        elif reduction.tie == "signed" and kind(old.dtype) == "f":
            wins = wins | ((new == old) & np.signbit(old if is_max else new))
        return (old == old) & np.where(new != new, reduction.nan == "propagate", wins)
