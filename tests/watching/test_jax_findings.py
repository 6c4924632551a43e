"""Reads, statements and gradients in JAX, eagerly and compiled."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import scatter_ref as sr
from scatter_ref.watching import jax_probe

TABLE = np.arange(12, dtype=np.float32).reshape(4, 3)
# Each is in range for an index of 1 or -3, and out of range for 4 and -5.
READS = {
    "subscript": lambda x, i: x[i],
    "tuple": lambda x, i: x[jnp.array([0, i]), 1:],
    "get": lambda x, i: x.at[i, ::2].get(),
    "take": lambda x, i: jnp.take(x, i[None], axis=0),
    "method": lambda x, i: x.T.take(i, axis=-1),
    "take_along_axis": lambda x, i: jnp.take_along_axis(x, jnp.full((2, 1), i), 0),
    "slice": lambda x, i: lax.dynamic_slice(x, (i, 0), (2, 3)),
    "slice_in_dim": lambda x, i: lax.dynamic_slice_in_dim(x, i, 2),
    "index_in_dim": lambda x, i: lax.dynamic_index_in_dim(x.T, i, 1, keepdims=False),
    "update_slice": lambda x, i: lax.dynamic_update_slice(x, x[:2] + 9, (i, 0)),
    "update_slice_in_dim": lambda x, i: lax.dynamic_update_slice_in_dim(x, x[:2] + 9, i, 0),
    "update_index_in_dim": lambda x, i: lax.dynamic_update_index_in_dim(x, x[1] + 9, i, 0),
}
both_ways = pytest.mark.parametrize("compile_", [lambda function: function, jax.jit], ids=["eager", "jit"])


def kinds(seen):
    assert not seen.unseen, seen
    return [finding.kind for finding in seen.findings]


@both_ways
@pytest.mark.parametrize("name", READS)
def test_a_read_has_a_site_only_if_it_is_clamped_or_filled(name, compile_):
    read, x = compile_(READS[name]), jnp.asarray(TABLE)
    for index in map(jnp.array, (1, -3, 4, -5)):
        with sr.watch() as seen:
            result = np.asarray(read(x, index))
        assert result.tobytes() == read(x, index).tobytes()
        if index in (1, -3):
            assert not seen.sites and not seen.unseen, seen
        else:
            assert kinds(seen) == ["dropped"]
            assert seen.sites[0].line == READS[name].__code__.co_firstlineno
            np.testing.assert_array_equal(seen.sites[0].example.result.ravel(), result.ravel())


ROWS = lax.GatherDimensionNumbers((1,), (0,), (0,))
GATHERS = {
    "rows": (ROWS, (1, 3), [[0], [3]], [[4], [0]]),
    "no wrapping": (ROWS, (1, 2), [[1]], [[-1]]),
    "windows": (lax.GatherDimensionNumbers((1, 2), (), (1, 0)), (2, 2), [[1, 2]], [[2, 1]]),
    "batches": (lax.GatherDimensionNumbers((), (0,), (0,), (1,), (0,)), (1, 1), [[3]] * 3, [[0], [4], [3]]),
}


@both_ways
@pytest.mark.parametrize("mode", [None, "clip", lax.GatherScatterMode.FILL_OR_DROP])
@pytest.mark.parametrize("name", GATHERS)
def test_the_general_gather_is_examined(name, mode, compile_):
    numbers, sizes, inside, outside = GATHERS[name]
    gather = compile_(lambda x, starts: lax.gather(x, starts, numbers, sizes, mode=mode))
    with sr.watch() as seen:
        gather(jnp.asarray(TABLE), jnp.array(inside))
        assert not seen.sites
        result = gather(jnp.asarray(TABLE), jnp.array(outside))
    assert kinds(seen) == ["dropped"] * (not mode) and len(seen.notes) == bool(mode)
    firsts = result[:, 0, 0] if name == "windows" else result
    np.testing.assert_array_equal(seen.sites[0].example.result, firsts)


@both_ways
def test_a_read_that_asks_to_fill_is_a_note_and_a_constant_index_is_seen(compile_):
    def read(x, i):
        asked = jnp.take(x, i, axis=0, mode="fill"), x.at[i].get(mode="clip")
        return (
            *asked,
            jnp.take(x, i, axis=0, mode="wrap"),
            x[..., -1],
            x[np.array([True, False] * 2)],
            x[1, 3],
        )

    with sr.watch() as seen:
        compile_(read)(jnp.asarray(TABLE), jnp.array([4]))
    assert kinds(seen) == ["dropped"] and "= 3 is out of range" in seen.findings[0].sentence
    assert [note.kind for note in seen.notes] == ["dropped"]


@both_ways
def test_random_keys_and_small_floats_are_read_like_any_array(compile_):
    keys, pick = jax.random.split(jax.random.key(0), 3), compile_(lambda x, i: x[i])
    for table in (keys, jnp.ones(3, jnp.float8_e4m3fn), jnp.ones(3, jnp.bfloat16), jnp.ones(3, bool)):
        for index, expected in ((2, []), (3, ["dropped"])):
            with sr.watch() as seen:
                pick(table, jnp.array(index))
            assert kinds(seen) == expected


def test_a_clean_read_never_reaches_the_host_and_each_bad_member_counts(monkeypatch):
    def steps(x, starts):
        return lax.scan(
            lambda total, i: (total + jax.vmap(lambda i: x[i])(starts + i).sum(), None), 0, jnp.arange(2)
        )

    with sr.watch() as seen:
        with monkeypatch.context() as patch:
            patch.setattr(jax_probe.CallProbe, "_receive", lambda *_: received.append(1))
            received = []
            jax.jit(lambda *args: steps(*args))(TABLE, jnp.arange(3))
        assert not received
        jax.jit(steps)(TABLE, jnp.arange(5))
    assert kinds(seen) == ["dropped"] and seen.sites[0].calls == 3


def test_a_read_leaves_the_executable_as_it_was():
    table, x, index = jnp.asarray(TABLE), jnp.ones(3), jnp.array([1, 2])
    guarded = jax.vmap(lambda x, i: lax.cond(i < 4, lambda: (table[i] * x).sum(), lambda: 0.0), (None, 0))
    for function in (guarded, jax.grad(lambda x, i: jnp.take(table * x, i, axis=0).var())):
        compiled = jax.jit(function)
        with sr.watch() as seen:
            text = compiled.lower(x, index).as_text()
        assert text.count("stablehlo.") == compiled.lower(x, index).as_text().count("stablehlo.")
        assert not seen.unseen


def lost(sold, seat):
    return sold.at[seat].set(sold[seat] + 1)


def discarded(sold, seat):
    sold.at[seat].set(9.0)
    return sold


def discarded_block(cache, seat):
    lax.dynamic_update_slice(cache, cache[:1], seat[:1])
    return cache


STATEMENTS = [
    ("lost-updates", lost, "sold = sold.at[seat].add(1)"),
    ("no-effect", discarded, "sold = sold.at[seat].set(9.0)"),
    ("no-effect", discarded_block, "cache = lax.dynamic_update_slice("),
    ("overflow", lambda x, i: x.astype("uint8").at[i].add(200), "astype(jnp.int32)"),
    ("start-value", lambda x, i: x.at[i].max(-1.0), "x = jnp.full(x.shape, -jnp.inf)"),
    ("wrapped", lambda x, i: x.at[i - 3 * (i > 0)].add(1.0), "wrap_negative_indices=False"),
    ("broken-promise", lambda x, i: x.at[i].add(1.0, unique_indices=True), "unique_indices=False"),
]


@both_ways
@pytest.mark.parametrize(("kind", "function", "fix"), STATEMENTS, ids=[kind for kind, _, _ in STATEMENTS])
def test_a_fault_is_found_with_its_fix(kind, function, fix, compile_):
    with sr.watch() as seen:
        compile_(function)(jnp.zeros(3), jnp.array([2, 2, 0]))
    assert kinds(seen) == [kind] and fix in seen.findings[0].mend


def test_zeros_that_decide_are_a_finding_only_if_the_whole_target_is_zero():
    warmest, cold = jax.jit(lambda x, i, v: x.at[i].max(v)), np.float32(-1)
    with sr.watch() as seen:
        for value in (*[-cold] * 4, cold, cold):
            warmest(jnp.arange(3.0), 0, value)
        assert not kinds(seen)
        warmest(jnp.zeros(3), 0, cold)
    assert kinds(seen) == ["start-value"] and seen.sites[0].calls == 7


def scale(gain, **options):
    return jnp.ones(3).at[np.array([2, 0])].multiply(gain, **options).sum()


@pytest.mark.parametrize(
    "function",
    [scale, jax.jit(scale), lambda gain: lax.scan(lambda c, _: (c + scale(gain), None), 0.0, length=2)[0]],
    ids=["eager", "jit", "scan"],
)
def test_a_product_without_a_derivative_names_its_forward_line(function):
    with sr.watch():
        jax.make_jaxpr(scale)(jnp.ones(2))
    for _ in range(2):
        with sr.watch() as seen, pytest.raises(NotImplementedError):
            jax.grad(function)(jnp.ones(2))
        assert kinds(seen) == ["gradient"] and seen.sites[0].calls == 1
        assert seen.sites[0].line == scale.__code__.co_firstlineno + 1
        assert seen.findings[0].mend.endswith(".multiply(gain, **options, unique_indices=True)")
    with sr.watch() as seen:
        assert jax.grad(scale)(jnp.ones(2), unique_indices=True).tolist() == [1, 1]
    assert not kinds(seen)


@pytest.mark.parametrize("transform", [lambda function: function, jax.jit], ids=["eager", "jit"])
def test_another_line_with_the_same_shapes_is_not_blamed(transform):
    def again(gain):
        return jnp.ones(3).at[np.array([2, 0])].multiply(gain).sum()

    with sr.watch() as seen:
        jax.jit(scale)(jnp.ones(2))
        with pytest.raises(NotImplementedError):
            jax.grad(transform(again))(jnp.ones(2))
    assert [site.line for site in seen.sites if site.findings] == [again.__code__.co_firstlineno + 1]


def test_a_block_counts_as_one_index():
    cache, position = jnp.zeros((2, 5, 3)), jnp.array(4)
    with sr.watch() as seen:
        _ = lax.dynamic_update_slice(cache, jnp.ones((2, 2, 3)), (0, position, 0))
    assert seen.findings[0].count == 1 and seen.findings[0].mend.endswith("assert 0 <= position <= 3")
