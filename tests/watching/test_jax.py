import zlib

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.ops import segment_sum

import scatter_ref as sr

TWICE = np.array([2, 0, 2])


def put(x, index):
    return x.at[index].set(x + 1)


def test_eager_calls_have_their_own_names():
    x = jnp.arange(3.0)
    numbers = jax.lax.ScatterDimensionNumbers((), (0,), (0,))
    with sr.watch() as seen:
        put(x, TWICE)
        x.at[7].mul(2, mode="clip")
        segment_sum(x, TWICE, 2)
        jax.lax.scatter_add(np.arange(3), TWICE[:, None], np.arange(3), numbers)
    assert [(site.op, list(site.calls_with)) for site in seen.sites] == [
        ("jax.at.set", ["order-dependent"]),
        ("jax.at.multiply", ["dropped"]),
        ("jax.ops.segment_sum", ["dropped"]),
        ("jax.lax.scatter_add", []),
    ]
    assert (seen.sites[0].file, seen.sites[0].line) == (__file__, put.__code__.co_firstlineno + 1)
    assert not seen.unseen
    assert not hasattr(segment_sum, "__wrapped__")


def test_each_run_of_a_function_that_was_compiled_before_is_seen_and_none_after():
    compiled, x = jax.jit(put), jnp.arange(3.0)
    expected = compiled(x, TWICE)
    with sr.watch() as seen:
        compiled(x, np.arange(3))
        assert compiled(x, TWICE).tolist() == expected.tolist()
    assert (seen.sites[0].calls, seen.sites[0].calls_with) == (2, {"order-dependent": 1})
    assert seen.sites[0].example.result.tolist() == expected.tolist()
    assert "callback" not in compiled.lower(x, TWICE).as_text()


def scanned(x, indices):
    return jax.lax.scan(lambda x, index: (put(x, index), None), x, indices)[0].sum()


@pytest.mark.parametrize(
    ("function", "calls"),
    [
        (jax.vmap(put, (None, 0)), 2),
        (jax.jit(jax.vmap(put, (None, 0))), 2),
        (lambda x, i: jax.vmap(jax.vmap(jax.jit(put), (None, 0)), (0, None))(jnp.stack([x, x]), i), 4),
        (jax.grad(scanned), 2),
        (jax.jit(jax.grad(lambda x, i: jax.vmap(jax.jit(put), (None, 0))(x, i).sum())), 2),
        (lambda x, i: jax.jacfwd(put)(x, i[1]) + put(x, i[0]), 2),
    ],
)
def test_transforms_give_the_same_values_and_each_member_of_a_batch_is_a_call(function, calls):
    x, indices = jnp.arange(3.0), jnp.array([[0, 1, 2], TWICE])
    with sr.watch() as seen:
        watched = function(x, indices)
    assert watched.tolist() == function(x, indices).tolist()
    assert not seen.unseen
    assert (seen.sites[0].calls, seen.sites[0].calls_with) == (calls, {"order-dependent": calls // 2})


@pytest.mark.parametrize("mode", [None, "clip", "wrap"])
def test_the_numpy_spellings_are_told_as_at(mode):
    rng = np.random.default_rng(zlib.crc32(str(mode).encode()))
    x, index = jnp.asarray(rng.random((3, 4))), rng.integers(-15, 15, size=6)
    with sr.watch() as seen:
        results = [
            jnp.put(x, index, np.array([1.0, 2.0]), mode, inplace=False),
            jnp.put_along_axis(x, TWICE[:, None], 5.0, 1, inplace=False),
            jnp.add.at(x, TWICE, 1.0, inplace=False),
        ]
    assert [list(site.example.result.flat) for site in seen.sites] == [r.ravel().tolist() for r in results]


def test_a_linear_function_can_still_be_transposed_and_exported():
    add, x = jax.jit(lambda x: jnp.zeros(3).at[TWICE].add(x)), jnp.arange(3.0)
    with sr.watch() as seen:
        assert jax.linear_transpose(add, x)(x)[0].tolist() == [2, 0, 2]
        assert jax.export.export(add)(x).call(x).tolist() == [1, 0, 2]
    assert "exported" in seen.unseen[0].what


def test_the_inside_of_jaxs_own_functions_is_not_a_finding():
    with sr.watch() as seen:
        jnp.repeat(jnp.arange(3), TWICE, total_repeat_length=3)
    assert not seen.sites


def test_a_refusal_while_tracing_is_explained_and_an_unknown_scatter_is_named():
    with sr.watch() as seen:
        with pytest.raises(ValueError, match="broadcast"):
            jax.jit(put)(jnp.ones(3), jnp.array([0, 1]))
        jnp.ones(3).at[1].power(2)
    assert seen.sites[0].example.error.rule == "updates-broadcast"
    assert "jax.at.power" in seen.unseen[0].what
