"""Apply one block of updates, in order, by the fastest NumPy call that gives the exact answer."""

import contextlib
import functools
import warnings

import numpy as np
from numpy.exceptions import ComplexWarning

from ...core.arrays import Array, DType, kind, real_unless_complex, without_repeats
from ...core.reductions import UFUNCS, Kind, Reduction, combine, complex_parts, replaces

COMPLEX_OF: dict[DType, DType] = {np.dtype("f4"): np.dtype("c8"), np.dtype("f8"): np.dtype("c16")}
# A round of fewer cells than this costs more than a step in Python for each.
LEAST_ROUND = 8


def may_hold_nan(array: Array) -> bool:
    """A sum tells in one pass, and takes no memory."""
    return array.dtype.char in "fdFD" and bool(np.isnan(without_repeats(array).sum()))


def assign(out: Array, cells: Array, values: Array) -> None:
    """The last of several values wins, because `cells` and `values` are contiguous."""
    out[cells] = real_unless_complex(values, out.dtype)


def reduce_cells(flat: Array, cells: Array, values: Array, reduction: Reduction) -> None:
    work, step = flat.dtype, values.dtype
    if not np.can_cast(work, step):
        _in_rounds(flat, cells, values, reduction)
    elif _ufunc_is_exact(values, reduction):
        _at(flat, cells, values, reduction)
    elif reduction.kind in ("min", "max") and not (
        step.kind == "c" and work != step and reduction.tie == "new"
    ):
        _extreme(flat, cells, values, reduction)
    elif work == step and step.kind in "iu":
        _divide_integers(flat, cells, values)
    else:
        _in_rounds(flat, cells, values, reduction)


def _at(flat: Array, cells: Array, values: Array, reduction: Reduction) -> None:
    with contextlib.ExitStack() as stack:
        # Other threads see the warning filters, so they change only where an imaginary part is dropped.
        if values.dtype.kind == "c" != flat.dtype.kind:
            stack.enter_context(warnings.catch_warnings(action="ignore", category=ComplexWarning))
        UFUNCS[reduction.kind].at(flat, cells, values)


def reduce_rows(out: Array, rows: Array, values: Array, reduction: Reduction, seen: Array) -> None:
    """Give each row its first update in one vectorised step, then the repeats, which find it in the cache.

    `seen` is scratch space with one number for each row of `out`.
    """
    if reduction.kind in ("add", "mul") and may_hold_nan(values):
        # Of two NaNs, a vectorised step may keep either, and their signs can differ.
        _reduce_cells_of_rows(out, rows, values, reduction)
        return
    turns = np.arange(rows.size, dtype=seen.dtype)
    seen[rows[::-1].copy()] = turns[::-1].copy()
    is_first = seen.take(rows) == turns
    if is_first.all():
        _step_distinct_rows(out, rows, values, reduction)
        return
    firsts, repeats = np.flatnonzero(is_first), np.flatnonzero(~is_first)
    _step_distinct_rows(out, rows.take(firsts), values.take(firsts, axis=0), reduction)
    if reduction.kind in ("add", "sub") and out.dtype == values.dtype and out.shape[1] % 2 == 0:
        # A complex sum is two real ones, for the price of one index.
        pair = COMPLEX_OF.get(out.dtype, out.dtype)
        out, values = out.view(pair), values.view(pair)
    _reduce_cells_of_rows(out, rows.take(repeats), values.take(repeats, axis=0), reduction)


def _reduce_cells_of_rows(out: Array, rows: Array, values: Array, reduction: Reduction) -> None:
    width = out.shape[1]
    cells = rows[:, None] * width + np.arange(width, dtype=np.intp)
    reduce_cells(out.reshape(-1), cells.ravel(), values.ravel(), reduction)


def _step_distinct_rows(out: Array, rows: Array, values: Array, reduction: Reduction) -> None:
    old = out.take(rows, axis=0)
    if old.dtype == values.dtype and old.dtype.kind != "c" and _ufunc_is_exact(values, reduction):
        out[rows] = UFUNCS[reduction.kind](old, values, out=old)
    else:
        assign(out, rows, _step(old, values, reduction))


def _step(old: Array, values: Array, reduction: Reduction) -> Array:
    return combine(real_unless_complex(old, values.dtype).astype(values.dtype, copy=False), values, reduction)


def _ufunc_is_exact(values: Array, reduction: Reduction) -> bool:
    dtype = values.dtype
    if reduction.kind in ("add", "sub"):
        return True
    if dtype.kind in "biu":
        return reduction.kind != "div"
    if reduction.kind in ("mul", "div"):
        return dtype.kind != "c" or _rounds_each_product(reduction.kind, dtype)
    # NumPy's min and max spread NaN, and which zero wins a tie depends on the processor.
    parts = values.view(values.real.dtype) if dtype.kind == "c" else values
    return not ((parts == 0).any() or (reduction.nan == "skip" and np.isnan(parts).any()))


@functools.cache
def _rounds_each_product(operation: Kind, dtype: DType) -> bool:
    """Some builds of NumPy fuse a multiplication with an addition inside complex arithmetic."""
    angles = np.arange(1.0, 65.0)
    old, new = np.exp(1j * angles).astype(dtype), np.exp(0.3j * angles).astype(dtype)
    wanted = combine(old, new, Reduction(operation))
    UFUNCS[operation].at(old, np.arange(old.size), new)
    return bool((old == wanted).all())


def _extreme(flat: Array, cells: Array, values: Array, reduction: Reduction) -> None:
    """Let NumPy find the extreme, and then settle the ties, which only the sign of a zero can show."""
    if reduction.nan == "skip" and (nans := np.isnan(values)).any():
        cells, values = cells[~nans], values[~nans]
    if values.dtype.kind != "c" and kind(flat.dtype) == "f":
        _real_extreme(flat, cells, values, reduction)
        return
    # An integer has one zero, and NumPy's complex loops keep the old value on every processor.
    _at(flat, cells, values, reduction)
    if flat.dtype.kind == "c" and reduction.tie == "new":
        ties = flat.take(cells) == values
        flat[cells[ties]] = values[ties]


def _real_extreme(flat: Array, cells: Array, values: Array, reduction: Reduction) -> None:
    """A cell that ends at zero has the sign of its first zero, or of the last that replaced it."""
    places = np.flatnonzero(values.astype(flat.dtype, copy=False) == 0)
    tied = cells.take(places)
    before = flat.take(tied)
    _at(flat, cells, values, reduction)
    ends_at_zero = flat.take(tied) == 0
    tied, zeros, before = tied[ends_at_zero], values.take(places[ends_at_zero]), before[ends_at_zero]
    flat[tied[::-1].copy()] = np.where(before == 0, before, zeros.astype(flat.dtype))[::-1].copy()
    # Only against the zero of the other sign does it matter whether an update wins.
    wins = replaces(np.copysign(np.zeros_like(zeros), -zeros), zeros, reduction)
    flat[tied[wins]] = zeros[wins].astype(flat.dtype)


def _divide_integers(flat: Array, cells: Array, values: Array) -> None:
    """Truncating division is floor division of the magnitudes, with the product of the signs."""
    distinct, places = np.unique(cells, return_inverse=True)
    old, unsigned = flat.take(distinct), f"u{flat.itemsize}"
    magnitudes, negative = np.abs(old).view(unsigned), old < 0
    divisors, flips = np.abs(values).view(unsigned), values < 0
    if (is_least := negative & (old == np.iinfo(old.dtype).min)).any():
        # The least integer keeps its sign when it is divided by -1, until another divisor shrinks it.
        stays_until, shrinks = np.where(is_least, cells.size, 0), np.flatnonzero(divisors != 1)
        np.minimum.at(stays_until, places.take(shrinks), shrinks)
        flips &= np.arange(cells.size) >= stays_until.take(places)
    np.floor_divide.at(magnitudes, places, divisors)
    np.logical_xor.at(negative, places, flips)
    flat[distinct] = np.where(negative, -magnitudes, magnitudes).view(old.dtype)


def _in_rounds(flat: Array, cells: Array, values: Array, reduction: Reduction) -> None:
    """Apply every cell's first update, then every cell's second, and so on."""
    order = np.argsort(cells, kind="stable")
    cells, values = cells.take(order), values.take(order)
    turns = np.arange(cells.size) - np.searchsorted(cells, cells)
    waiting = np.argsort(turns, kind="stable")
    for width in np.bincount(turns):
        if (
            width < LEAST_ROUND
            and flat.dtype.kind == values.dtype.kind == "c"
            and reduction.kind in ("mul", "div")
        ):
            _one_by_one(flat, cells.take(waiting), values.take(waiting), reduction)
            return
        chosen, waiting = waiting[:width], waiting[width:]
        places = cells.take(chosen)
        assign(flat, places, _step(flat.take(places), values.take(chosen), reduction))


def _one_by_one(flat: Array, cells: Array, values: Array, reduction: Reduction) -> None:
    def choose(condition: bool, one: object, other: object) -> object:
        return one if condition else other

    real, imag, part = flat.real, flat.imag, values.real.dtype.type
    for cell, c, d in zip(cells.tolist(), values.real, values.imag, strict=True):
        real[cell], imag[cell] = complex_parts(
            part(real[cell]), part(imag[cell]), c, d, reduction.kind, choose
        )
