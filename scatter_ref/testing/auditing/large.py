"""Large calls, for races and for the edges of blocks. Each is grown from a small call that passed."""

import itertools
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from ...catalog.samples.values import Generator
from ...core.arrays import Array
from ..dimensions import Dimension, dimensions, lengthened
from ..features import essential, features_of, without
from ..valid_call import AxisIndex, ValidCall
from .search_space import SearchSpace
from .values import exactly_filled

# How the updates lie, and about how many there are, as a share of the most. Each reduction gets the first.
#   mixed: half meet in a few cells, and half are spread out.  hot: all meet in a few cells.
#   wide: a few writes of long slices.  unique: no two meet.
TURNS = (
    ("mixed", 1.0),
    ("wide", 0.07),
    ("hot", 0.005),
    ("unique", 0.07),
    ("hot", 0.3),
    ("mixed", 0.0011),
    ("wide", 0.3),
    ("unique", 0.005),
    ("mixed", 0.02),
    ("hot", 0.07),
    ("wide", 0.005),
    ("mixed", 0.07),
)
HOT_CELLS = 3
SEEDS_TRIED = 12
MOST_CELLS_FOR_EACH_UPDATE = 4


def large_calls(
    passed: Sequence[ValidCall], space: SearchSpace, most: int, count: int
) -> Iterator[ValidCall]:
    seeds: dict[Hashable, list[ValidCall]] = {}
    for call in filter(_is_a_seed, passed):
        seeds.setdefault((call.plan.reduction.kind, call.plan.reduction.old), []).append(call)
    used: Counter[Hashable] = Counter()

    def staleness(call: ValidCall) -> tuple[int, ...]:
        is_narrow = call.dtype.itemsize < 4 or call.dtype.kind == "c"
        wear = used[call.dtype, call.plan.reduction.kind] + 2 * is_narrow + used[call]
        return wear, call.dtype != np.float32, len(essential(features_of(call)))

    turns = ((turn, group) for turn in itertools.cycle(TURNS) for group in seeds.values())
    for (layout, share), group in itertools.islice(turns if seeds else (), count):
        # Just short of a round number, so that the last block of a kernel is partly filled.
        size = max(int(most * share) - 3, min(most, 1031))
        for seed in sorted(group, key=staleness)[:SEEDS_TRIED]:
            if grown := _grown(seed, layout, size, space):
                used.update([seed, (seed.dtype, seed.plan.reduction.kind)])
                yield grown
                break


def _is_a_seed(call: ValidCall) -> bool:
    """A narrow dtype cannot count the terms of a mean, and a number cannot be given other values."""
    plan = call.plan
    counts_fit = plan.reduction.kind != "mean" or call.dtype.itemsize >= 4
    is_filled = plan.updates is None or plan.reduction.overwrites or np.ndim(call.values[plan.updates.name])
    return bool(counts_fit and is_filled) and "empty" not in features_of(call) and bool(_growing(call))


def _grown(seed: ValidCall, layout: str, size: int, space: SearchSpace) -> ValidCall | None:
    """If the call has nothing to grow in the way that `layout` asks, it grows in any other."""
    movable = _growing(seed)
    for dimension in sorted(
        movable, key=lambda d: ((d.target_axis is None) == (layout == "wide"), -d.length)
    ):
        length = _length(seed, dimension, size)
        call = lengthened(seed, dimension, length) if length > dimension.length else None
        if call and call.size > size // 2 and call.plan.address.size <= size:
            if dimension.target_axis is None:
                call = _spread(call, layout, length, space.rng)
            call = space.conformed(call)
            return space.conformed(call and exactly_filled(call, space.rng))
    return None


def _growing(seed: ValidCall) -> list[Dimension]:
    """The dimensions that bring more updates when they are longer."""
    doubled = ((d, lengthened(seed, d, 2 * d.length)) for d in dimensions(seed) if not d.indexed)
    return [d for d, longer in doubled if longer and longer.plan.address.size > seed.plan.address.size]


def _length(seed: ValidCall, dimension: Dimension, size: int) -> int:
    """The length at which there are `size` updates, unless an array would then be far larger than that."""
    factors = [size / seed.plan.address.size]
    for name, axes in Counter(name for name, _ in dimension.places).items():
        factors.append(
            (MOST_CELLS_FOR_EACH_UPDATE * size / max(seed.named_arrays[name].size, 1)) ** (1 / axes)
        )
    return int(dimension.length * min(factors))


def _spread(call: ValidCall, layout: str, writes: int, rng: Generator) -> ValidCall | None:
    if layout == "unique":
        return without(call, ["repeated-index"])
    indexed: list[Dimension] = [dimension for dimension in dimensions(call) if dimension.indexed]
    if indexed and layout == "mixed":
        cells = call.plan.target.size // indexed[0].length
        length = min(writes, call.plan.address.size // cells) // 4 + indexed[0].length
        call = lengthened(call, indexed[0], length) or call

    def values(index: AxisIndex) -> Array:
        room, shape = index.in_range.stop, index.values.shape
        cold, hot = rng.integers(0, room, shape), rng.choice(rng.integers(0, room, HOT_CELLS), shape)
        return hot if layout == "hot" else np.where(rng.random(shape) < 0.5, cold, hot)

    def rising(index: AxisIndex) -> Array:
        return np.sort(values(index), axis=None).reshape(index.values.shape)

    return call.edited(call.reindexed(values)) or call.edited(call.reindexed(rising))
