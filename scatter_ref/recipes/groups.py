"""Reductions and rankings within the groups that an index names."""

from functools import partial

import numpy as np
from numpy.random import Generator

from ..core.arrays import Array
from .recipe import Inputs, Recipe, Size, Step
from .sampling import indices, shape, size, values


def _grouped(rng: Generator, most_dimensions: int = 1) -> Inputs:
    n, count = size(rng), size(rng, 9)
    x = values(rng, count, *shape(rng, size(rng, most_dimensions) - 1))
    return {"x": x, "index": indices(rng, n, count), "n": n}


def _one_id_each(x: Array, index: Array, n: int = 0) -> bool:
    return len(x) == len(index)


# For the values `x`, of which `index` puts each in one of `n` groups.
_by_group = partial(Recipe, data=("x",), sizes={"n": Size("index")}, needs=_one_id_each)


def sum_by_group(x: Array, index: Array, n: int) -> Array:
    out = np.zeros((n, *x.shape[1:]), x.dtype)
    for i in range(len(x)):
        out[index[i]] += x[i]
    return out


SUM = _by_group(
    title="Sum by group (groupby sum, segment sum)",
    summary="Add up the values, or the rows, that have the same index. An empty group gives 0.",
    words=("scatter_sum", "unsorted_segment_sum in PyTorch", "accumarray", "aggregate messages in a graph"),
    loop=sum_by_group,
    example={"x": [2, 7, 5, 4, 6], "index": [3, 1, 0, 1, 3], "n": 4},
    any_rank=("x",),
    sample=lambda rng: _grouped(rng, 3),
    steps=(
        Step("Start from zeros, and add each value to its group.", "x.new_zeros(n).index_add(0, index, x)"),
    ),
    bodies={
        "torch": "return x.new_zeros(n, *x.shape[1:]).index_add(0, index, x)",
        "numpy": """
            out = np.zeros((n, *x.shape[1:]), x.dtype)
            np.add.at(out, index, x)
            return out""",
        "jax": "return jax.ops.segment_sum(x, index, n)",
        "tf": "return tf.math.unsorted_segment_sum(x, index, n)",
        "paddle": """
            out = paddle.zeros([n, *x.shape[1:]], x.dtype)
            return paddle.index_add(out, index, 0, x)""",
    },
    trap="`out[index] += x` does not accumulate over duplicate indices. It adds one value of each group.",
)


def mean_by_group(x: Array, index: Array, n: int) -> Array:
    out = np.zeros((n, *x.shape[1:]))
    for group in set(index):
        out[group] = x[index == group].mean(axis=0)
    return out


MEAN = _by_group(
    title="Mean by group (groupby mean, scatter_mean)",
    summary="Average the values, or the rows, that have the same label. They must be floats. "
    "An empty group gives 0.",
    words=("segment mean", "class centroids or prototypes", "mean pooling of subwords or of graph nodes"),
    loop=mean_by_group,
    example={"x": [2.0, 7.0, 5.0, 4.0, 10.0], "index": [3, 1, 0, 1, 3], "n": 4},
    any_rank=("x",),
    sample=lambda rng: _grouped(rng, 3),
    steps=(
        Step(
            "Each sum is divided by the size of its group. Group 2 is empty, and keeps its zero.",
            'x.new_zeros(n).index_reduce(0, index, x, "mean", include_self=False)',
        ),
    ),
    bodies={
        "torch": """
            out = x.new_zeros(n, *x.shape[1:])
            return out.index_reduce(0, index, x, "mean", include_self=False)""",
        "numpy": """
            sums = np.zeros((n, *x.shape[1:]), x.dtype)
            np.add.at(sums, index, x)
            return (sums.T / np.bincount(index, minlength=n).clip(min=1)).T""",
        "jax": """
            sums = jax.ops.segment_sum(x, index, n)
            return (sums.T / jnp.bincount(index, length=n).clip(min=1)).T""",
        "tf": "return tf.math.unsorted_segment_mean(x, index, n)",
        "paddle": """
            zeros = paddle.zeros([n, *x.shape[1:]], x.dtype)
            counts = paddle.index_add(zeros, index, 0, paddle.ones_like(x))
            return paddle.index_add(zeros, index, 0, x) / counts.clip(min=1)""",
    },
    trap="Without `include_self=False`, PyTorch counts the starting zero as a member of each group, "
    "and every mean is pulled towards 0.",
)


def max_by_group(x: Array, index: Array, n: int) -> Array:
    out = np.zeros((n, *x.shape[1:]), x.dtype)
    for group in set(index):
        out[group] = x[index == group].max(axis=0)
    return out


MAX = _by_group(
    title="Max by group (groupby max, scatter_max)",
    summary="The largest value of each group, for each column if there are columns. An empty group gives 0. "
    "For the smallest, write min for max.",
    words=("segment max", "scatter_min", "maximum or minimum per label", "max pooling over points or voxels"),
    loop=max_by_group,
    example={"x": [2, -7, 5, -4, 9], "index": [3, 1, 0, 1, 3], "n": 4},
    any_rank=("x",),
    sample=lambda rng: _grouped(rng, 3),
    steps=(
        Step(
            "The starting zeros take no part, so group 1 has a negative maximum.",
            'x.new_zeros(n).index_reduce(0, index, x, "amax", include_self=False)',
        ),
    ),
    bodies={
        "torch": """
            out = x.new_zeros(n, *x.shape[1:])
            return out.index_reduce(0, index, x, "amax", include_self=False)""",
        "numpy": """
            out = np.zeros((n, *x.shape[1:]), x.dtype)
            out[index] = x  # Start each group from one of its members.
            np.maximum.at(out, index, x)
            return out""",
        "jax": """
            counts = jax.ops.segment_sum(jnp.ones_like(x), index, n)
            return jnp.where(counts > 0, jax.ops.segment_max(x, index, n), 0)""",
        "tf": """
            counts = tf.math.unsorted_segment_sum(tf.ones_like(x), index, n)
            return tf.where(counts > 0, tf.math.unsorted_segment_max(x, index, n), 0)""",
        "paddle": """
            out = paddle.zeros([n, *x.shape[1:]], x.dtype)
            where = index.reshape([-1] + [1] * (x.ndim - 1)).expand(x.shape)
            return out.put_along_axis(where, x, 0, "amax", include_self=False, broadcast=False)""",
    },
    trap="If the starting zeros count, a group whose values are all negative gets a maximum of 0.",
)


def argmax_by_group(x: Array, index: Array, n: int) -> Array:
    out = np.full(n, -1)
    for i, group in enumerate(index):
        if out[group] == -1 or x[i] > x[out[group]]:
            out[group] = i
    return out


_FIND_MAXIMA = Step(
    "Find each group's maximum.",
    'top = x.new_zeros(n).scatter_reduce(0, index, x, "amax", include_self=False)',
)
ARGMAX = _by_group(
    title="Argmax per group",
    summary="The position in `x` of each group's largest value. A tie goes to the first, "
    "and an empty group gives -1.",
    words=(
        "groupby idxmax",
        "segment argmax",
        "index of the max value (scatter_max)",
        "best-scoring item of each group",
    ),
    loop=argmax_by_group,
    example={"x": [6, 7, 5, 7, 9], "index": [3, 1, 0, 1, 3], "n": 4},
    sample=_grouped,
    steps=(
        _FIND_MAXIMA,
        Step(
            "The winners are the positions whose value equals their group's maximum. "
            "Send those positions to their groups, and keep the smallest.",
            'torch.full((n,), -1).scatter_reduce(0, groups, winners, "amin", include_self=False)',
            given="winners = np.flatnonzero(x == top[index]); groups = index[winners]",
        ),
    ),
    bodies={
        "torch": """
            top = x.new_zeros(n).scatter_reduce(0, index, x, "amax", include_self=False)
            winners = (x == top[index]).nonzero().squeeze(1)
            out = winners.new_full((n,), -1)
            return out.scatter_reduce(0, index[winners], winners, "amin", include_self=False)""",
        "numpy": """
            order = np.lexsort((-x, index))
            groups, first = np.unique(index[order], return_index=True)
            out = np.full(n, -1)
            out[groups] = order[first]
            return out""",
        "jax": """
            top = jax.ops.segment_max(x, index, n)
            winners = jnp.where(x == top[index], jnp.arange(len(x)), len(x))
            first = jax.ops.segment_min(winners, index, n)
            return jnp.where(first < len(x), first, -1)""",
        "tf": """
            top = tf.math.unsorted_segment_max(x, index, n)
            count = tf.size(x)
            winners = tf.where(x == tf.gather(top, index), tf.range(count), count)
            first = tf.math.unsorted_segment_min(winners, index, n)
            return tf.where(first < count, first, -1)""",
        "paddle": """
            top = paddle.zeros([n], x.dtype)
            top = top.put_along_axis(index, x, 0, "amax", include_self=False)
            winners = (x == top[index]).nonzero().squeeze(1)
            out = paddle.full([n], -1, "int64")
            return out.put_along_axis(index[winners], winners, 0, "amin", include_self=False)""",
    },
    trap="Writing the winners with a plain `scatter` leaves a tie to chance, and on a GPU it can differ "
    "from run to run.",
)


def softmax_by_group(x: Array, index: Array, n: int) -> Array:
    out = np.zeros(len(x))
    for group in set(index):
        members = index == group
        e = np.exp(x[members] - x[members].max())
        out[members] = e / e.sum()
    return out


def _scores(rng: Generator) -> Inputs:
    """Groups lie so far apart that one maximum for all of them would not do."""
    inputs = _grouped(rng)
    return inputs | {"x": inputs["x"] + 200 * values(rng, inputs["n"])[inputs["index"]]}


SOFTMAX = _by_group(
    title="Segment softmax (softmax within each group)",
    summary="Every value stays in its place, and those of each group sum to 1.",
    words=("scatter_softmax", "edge softmax in graph attention (GAT)", "normalize scores by group"),
    loop=softmax_by_group,
    example={"x": [2.0, 1.0, 3.0, 0.0, 2.0], "index": [0, 1, 0, 1, 0], "n": 2},
    sample=_scores,
    steps=(
        _FIND_MAXIMA,
        Step(
            "Subtract it, take `exp`, and sum each group.",
            "sums = e.new_zeros(n).index_add(0, index, e)",
            given="e = np.exp(x - top[index])",
        ),
        Step("Hand each value the sum of its group, to divide by.", "sums.gather(0, index)"),
    ),
    bodies={
        "torch": """
            top = x.new_zeros(n).scatter_reduce(0, index, x, "amax", include_self=False)
            e = (x - top[index]).exp()
            return e / e.new_zeros(n).index_add(0, index, e)[index]""",
        "numpy": """
            top = np.full(n, -np.inf, x.dtype)
            np.maximum.at(top, index, x)
            e = np.exp(x - top[index])
            return e / np.bincount(index, weights=e)[index]""",
        "jax": """
            e = jnp.exp(x - jax.ops.segment_max(x, index, n)[index])
            return e / jax.ops.segment_sum(e, index, n)[index]""",
        "tf": """
            e = tf.exp(x - tf.gather(tf.math.unsorted_segment_max(x, index, n), index))
            return e / tf.gather(tf.math.unsorted_segment_sum(e, index, n), index)""",
        "paddle": """
            zeros = paddle.zeros([n], x.dtype)
            top = zeros.put_along_axis(index, x, 0, "amax", include_self=False)
            e = (x - top[index]).exp()
            return e / paddle.index_add(zeros, index, 0, e)[index]""",
    },
    trap="Subtract each group's own maximum. With none, `exp` overflows. With one maximum for all, "
    "a group far below it becomes 0 / 0, which is NaN.",
)


def number_within_group(index: Array) -> Array:
    out = np.zeros(len(index), int)
    for i in range(len(index)):
        out[i] = (index[:i] == index[i]).sum()
    return out


# What follows a line that sets `order`, in which each group's members are side by side.
_PLACES = {
    "torch": """
        groups = index[order]
        starts = torch.searchsorted(groups, groups)
        places = torch.arange(len(index), device=index.device) - starts
        return torch.empty_like(places).scatter(0, order, places)""",
    "numpy": """
        groups = index[order]
        out = np.empty_like(order)
        out[order] = np.arange(len(index)) - np.searchsorted(groups, groups)
        return out""",
    "jax": """
        groups = index[order]
        places = jnp.arange(len(index)) - jnp.searchsorted(groups, groups)
        return jnp.zeros_like(places).at[order].set(places)""",
    "tf": """
        groups = tf.gather(index, order)
        places = tf.range(tf.size(index)) - tf.searchsorted(groups, groups)
        return tf.scatter_nd(order[:, None], places, tf.shape(index))""",
    "paddle": """
        groups = index[order]
        places = paddle.arange(len(index)) - paddle.searchsorted(groups, groups)
        return paddle.scatter(paddle.zeros_like(places), order, places)""",
}
_NUMBER_AND_UNSORT = Step(
    "Number each run from 0, and send the numbers back to where their elements came from.",
    "torch.zeros_like(places).scatter(0, order, places)",
    given="places = np.arange(len(index)) - np.searchsorted(groups, groups)",
)


def _numbered(**orders: list[str]) -> dict[str, str]:
    return {to: "".join(f"\n        {line}" for line in lines) + _PLACES[to] for to, lines in orders.items()}


CUMCOUNT = Recipe(
    title="Number the elements within each group (cumcount)",
    summary="For each element, how many equal ones came before it.",
    words=("groupby cumcount", "occurrence number", "running count of duplicates", "slot within an expert"),
    loop=number_within_group,
    example={"index": [2, 0, 2, 1, 0, 2]},
    # An unstable sort is often stable on a short array.
    sample=lambda rng: {"index": indices(rng, size(rng), size(rng, 60))},
    steps=(
        Step(
            "A stable sort puts each group in one run.",
            "groups = index.gather(0, order)",
            given="order = index.argsort(stable=True)",
        ),
        _NUMBER_AND_UNSORT,
    ),
    bodies=_numbered(
        torch=["order = index.argsort(stable=True)"],
        numpy=['order = index.argsort(kind="stable")'],
        jax=["order = index.argsort(stable=True)"],
        tf=["order = tf.argsort(index, stable=True)"],
        paddle=["order = index.argsort(stable=True)"],
    ),
    trap="The sort must be stable. The default one of PyTorch and NumPy is not, "
    "though it often looks so on a short test.",
)


def rank_within_group(x: Array, index: Array) -> Array:
    out = np.zeros(len(x), int)
    for i in range(len(x)):
        for j in range(len(x)):
            if index[j] == index[i] and (x[j], j) < (x[i], i):
                out[i] += 1
    return out


def _ranked(rng: Generator) -> Inputs:
    count = size(rng, 40)
    return {"x": values(rng, count), "index": indices(rng, size(rng), count)}


RANK = Recipe(
    title="Rank by value within each group",
    summary="The smallest value of each group gets 0, the next 1, and so on. A tie goes to the first. "
    "To keep the `k` largest of each group, rank `-x` and keep the ranks below `k`.",
    words=("groupby rank", "top-k per group", "sort within groups", "segmented sort"),
    loop=rank_within_group,
    example={"x": [50, 30, 10, 60, 20, 40], "index": [2, 0, 2, 1, 0, 2]},
    data=("x",),
    needs=_one_id_each,
    sample=_ranked,
    steps=(
        Step(
            "Sort by value and then, stably, by group. Each group is now one rising run.",
            "x.gather(0, order)",
            given="order = np.lexsort((x, index)); groups = index[order]",
        ),
        _NUMBER_AND_UNSORT,
    ),
    bodies=_numbered(
        torch=["order = x.argsort(stable=True)", "order = order[index[order].argsort(stable=True)]"],
        numpy=["order = np.lexsort((x, index))"],
        jax=["order = jnp.lexsort((x, index))"],
        tf=[
            "order = tf.argsort(x, stable=True)",
            "order = tf.gather(order, tf.argsort(tf.gather(index, order), stable=True))",
        ],
        paddle=["order = x.argsort(stable=True)", "order = order[index[order].argsort(stable=True)]"],
    ),
    trap="`argsort` alone gives no ranks. It says which element belongs at each place, "
    "and a rank says at which place each element belongs.",
)

RECIPES = (SUM, MEAN, MAX, ARGMAX, SOFTMAX, CUMCOUNT, RANK)
