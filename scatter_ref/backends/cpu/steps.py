"""Apply one block of updates, in order, by the fastest NumPy call that gives the exact answer."""

import functools

import numpy as np

from ...core.arrays import Array, DType
from ...core.reductions import Kind, Reduction, combine

UFUNCS: dict[str, np.ufunc] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "min": np.minimum,
    "max": np.maximum,
}
COMPLEX_OF: dict[DType, DType] = {np.dtype("f4"): np.dtype("c8"), np.dtype("f8"): np.dtype("c16")}


def real_unless_complex(array: Array, dtype: DType) -> Array:
    """What to convert to `dtype`, so that NumPy does not warn of a lost imaginary part."""
    return array.real if array.dtype.kind == "c" and dtype.kind not in "cb" else array


def assign(out: Array, cells: Array, values: Array) -> None:
    """The last of several values wins, because `cells` and `values` are contiguous."""
    out[cells] = real_unless_complex(values, out.dtype)


def reduce_cells(flat: Array, cells: Array, values: Array, reduction: Reduction) -> None:
    work, step = flat.dtype, values.dtype
    if work != step and (not np.can_cast(work, step) or step.kind == "c" != work.kind):
        _in_rounds(flat, cells, values, reduction)
    elif _ufunc_is_exact(values, reduction):
        UFUNCS[reduction.kind].at(flat, cells, values)
    elif work == step and step.kind in "iu":
        _divide_integers(flat, cells, values, reduction)
    elif work == step and step.kind != "c":
        _extreme_with_ties(flat, cells, values, reduction)
    elif reduction.kind in ("min", "max") and _ties_are_alike(values) and _ties_are_alike(flat.take(cells)):
        UFUNCS[reduction.kind].at(flat, cells, values)
    else:
        _in_rounds(flat, cells, values, reduction)


def reduce_rows(out: Array, rows: Array, values: Array, reduction: Reduction, seen: Array) -> None:
    """Give each row its first update in one vectorised step, then the repeats, which find it in the cache.

    `seen` is scratch space with one number for each row of `out`.
    """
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
    width = out.shape[1]
    cells = rows.take(repeats)[:, None] * width + np.arange(width, dtype=np.intp)
    reduce_cells(out.reshape(-1), cells.ravel(), values.take(repeats, axis=0).ravel(), reduction)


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


def _ties_are_alike(values: Array) -> bool:
    """Without -0 and NaN, numbers that compare equal have the same bits."""
    negative_zeros = (np.signbit(part) & (part == 0) for part in (values.real, values.imag))
    return not (np.isnan(values).any() or any(found.any() for found in negative_zeros))


@functools.cache
def _rounds_each_product(kind: Kind, dtype: DType) -> bool:
    """Some builds of NumPy fuse a multiplication with an addition inside complex arithmetic."""
    angles = np.arange(1.0, 65.0)
    old, new = np.exp(1j * angles).astype(dtype), np.exp(0.3j * angles).astype(dtype)
    wanted = combine(old, new, Reduction(kind))
    UFUNCS[kind].at(old, np.arange(old.size), new)
    return bool((old == wanted).all())


def _extreme_with_ties(flat: Array, cells: Array, values: Array, reduction: Reduction) -> None:
    """Let NumPy find the extreme, then put the right sign on each zero that an update tied for."""
    if reduction.nan == "skip" and (nans := np.isnan(values)).any():
        cells, values = cells[~nans], values[~nans]
    places = np.flatnonzero(values == 0)
    tied, zeros = cells.take(places), values.take(places)
    before = flat.take(tied)
    UFUNCS[reduction.kind].at(flat, cells, values)
    is_zero = flat.take(tied) == 0
    tied, zeros, before = tied[is_zero], zeros[is_zero], before[is_zero]
    was_zero = before == 0
    tied, zeros = np.concatenate([tied[was_zero], tied]), np.concatenate([before[was_zero], zeros])
    if reduction.tie == "old":
        tied, zeros = tied[::-1].copy(), zeros[::-1].copy()
    flat[tied] = zeros
    if reduction.tie == "signed":
        wins = np.signbit(zeros) == (reduction.kind == "min")
        flat[tied[wins]] = zeros[wins]


def _divide_integers(flat: Array, cells: Array, values: Array, reduction: Reduction) -> None:
    """Truncating division is floor division of the magnitudes, with the product of the signs."""
    distinct, places = np.unique(cells, return_inverse=True)
    old, unsigned = flat.take(distinct), f"u{flat.itemsize}"
    if old.dtype.kind == "i" and (old == np.iinfo(old.dtype).min).any() and (values == -1).any():
        # The least integer keeps its sign when it is divided by -1.
        _in_rounds(flat, cells, values, reduction)
        return
    magnitudes, negative = np.abs(old).view(unsigned), old < 0
    np.floor_divide.at(magnitudes, places, np.abs(values).view(unsigned))
    np.logical_xor.at(negative, places, values < 0)
    flat[distinct] = np.where(negative, -magnitudes, magnitudes).view(old.dtype)


def _in_rounds(flat: Array, cells: Array, values: Array, reduction: Reduction) -> None:
    """Apply every cell's first update, then every cell's second, and so on."""
    order = np.argsort(cells, kind="stable")
    cells, values = cells.take(order), values.take(order)
    turns = np.arange(cells.size) - np.searchsorted(cells, cells)
    for chosen in np.split(np.argsort(turns, kind="stable"), np.cumsum(np.bincount(turns))[:-1]):
        places = cells.take(chosen)
        assign(flat, places, _step(flat.take(places), values.take(chosen), reduction))
