"""The calls that are ported, and the arrays that each port is run on."""

import zlib
from collections.abc import Iterator

import ml_dtypes  # noqa: F401  Samples hold bfloat16 only once this is loaded.
import numpy as np
from numpy.random import Generator

from scatter_ref import ScatterError
from scatter_ref.calltext import parse
from scatter_ref.catalog import OPS
from scatter_ref.catalog.call import Call
from scatter_ref.catalog.samples import sample
from scatter_ref.catalog.samples.values import pick, values
from scatter_ref.core.arrays import Shape
from scatter_ref.porting.port import Port
from scatter_ref.porting.source_call import Arrays, Input, SourceCall

from ..answers import Refused, reference

SEED, CALLS = 0, 10
TRIES = 30
# For each way that a number gets into the code, numbers that a detour through another dtype would change.
FRAGILE_NUMBERS = """
torch.index_add(array([0, 1]), 0, [0], array([7]), alpha=9007199254740993)
torch.index_add(array([-0.0, 0.0]), 0, [0, 1], array([0.0, 1.0]), alpha=-0.1)
torch.index_fill(array([0, 1]), 0, [0], 9007199254740993)
torch.scatter(array([1, 1]), 0, [0], 9007199254740993, reduce="multiply")
numpy.setitem(array([1.0, 1.0]), [0], -0.0)
numpy.setitem(array([1.0, 1.0]), ([0], None), 0.1)
numpy.setitem_iadd(array([0, 1]), [0], 9007199254740993)
numpy.subtract.at(array([0, 1]), [0], 9007199254740993)
numpy.subtract.at(array([-0.0, 1.0]), [0], array([0.0]))
jax.at.max(array([[0, 1]]), ([0], [1]), 9007199254740993)
"""


def calls_of(op: str, seed: int = SEED, count: int = CALLS) -> Iterator[tuple[Call, Generator, bool]]:
    """Each call, the generator of its other arrays, and whether those may hold extreme values."""
    fragile = [line for line in FRAGILE_NUMBERS.splitlines() if line.startswith(f"{op}(")]
    written = [call for text in (OPS[op].text(OPS[op].entry.legend), *fragile) for call in parse(text)]
    for number in range(count + len(written)):
        rng, edges = np.random.default_rng([seed, zlib.crc32(op.encode()), number]), number % 2 == 1
        yield sample(op, rng, edges) if number < count else written[number - count], rng, edges


def varied(port: Port, rng: Generator, edges: bool) -> Arrays | None:
    """Other valid arrays of the port's ranks and dtypes, if some turn up. Only the reference judges."""
    source, own = port.source, port.source.arrays
    for _ in range(TRIES):
        resized = {size: 0 if rng.random() < 0.05 else int(rng.integers(1, 6)) for size in range(30)}
        reach, arrays = pick(rng, ((-7, 7), (-2, 2), (0, 3), (0, 2), (-1, 1), (0, 1))), {}
        for given, array in own.items():
            shape = [resized.get(n, n) for n in array.shape]
            shape = [pick(rng, (1, 1, n + 1, max(n - 1, 0))) if rng.random() < 0.15 else n for n in shape]
            if given not in source.indices:
                # Casts of huge floats to integers are undefined.
                arrays[given] = values(
                    rng, edges and given.dtype == source.plan.dtypes[2], tuple(shape), given.dtype
                )
                continue
            if source.style == "tuple":
                shape[-1] = source.depth
            dtype = given.dtype
            # A model, unlike a function with parameters, keeps the dtype of its index.
            if dtype.name in ("int32", "int64") and port.code.parameters:
                dtype = np.dtype(pick(rng, ("int32", "int64")))
            low = reach[0] if dtype.kind == "i" else 0
            arrays[given] = np.asarray(rng.integers(low, reach[1], shape)).astype(dtype)
        if is_valid(port.source, arrays):
            return arrays
    return None


def is_valid(source: SourceCall, arrays: Arrays) -> bool:
    """Valid, and not only because the op skips its checks where nothing is selected."""
    if isinstance(reference(source.call_with(arrays)), Refused):
        return False
    plan = source.call_with(arrays).plan
    if plan.address.size and all(array.size for array in arrays.values()):
        return True
    # With two cells on each empty axis, the op shows what it would have checked.
    try:
        filled = {i: np.ones([n or 2 for n in a.shape], a.dtype) for i, a in arrays.items()}
        meant = source.call_with(filled).plan.address
    except ScatterError:
        return False
    space, sizes = plan.address.shape, plan.address.target_shape
    if len(space) != len(meant.shape) or any(n and n != m for n, m in zip(space, meant.shape, strict=True)):
        return False
    for axis, coordinate, _ in meant.indexed():
        # A slice that is empty at every size hides the op's bounds from that call too.
        low, high = (coordinate.bounds if meant.size else source.bounds).accepted(sizes[axis], 1)
        for index in (arrays[given] for given in source.indices):
            values = index[..., axis - source.axis] if source.style == "tuple" else index
            if (low is not None and (values < low).any()) or (high is not None and (values > high).any()):
                return False
    return _shapes_fit(source, arrays, space, sizes)


def _shapes_fit(source: SourceCall, arrays: Arrays, space: Shape, sizes: Shape) -> bool:
    others = [d for d in range(len(space)) if d != source.axis]
    if source.style == "axis" and any(space[d] > sizes[d] for d in others):
        return False
    if not isinstance(source.updates, Input):
        return True
    pairs = list(zip(arrays[source.updates].shape[::-1], space[::-1], strict=False))
    match source.updates_fit:
        case "crop":
            return all(
                have >= need if source.style == "axis" else have >= need > 0 or have == need
                for have, need in pairs
            )
        case "broadcast":
            return all(have in (1, need) for have, need in pairs)
    return source.updates_fit == "cycle" or all(have == need for have, need in pairs)
