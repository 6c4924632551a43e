import contextlib
import functools
import gc
import inspect
import pickle
import re
import subprocess
import sys
import weakref
import zlib

import jax
import jax.export
import jax.extend.core
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental import io_callback, serialize_executable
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
        _ = segment_sum(x, TWICE, 2)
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
    assert "scatter_ref" not in str(jax.make_jaxpr(compiled)(x, TWICE))


def test_a_function_that_the_program_took_hold_of_before_the_watch_is_seen():
    x, signature = jnp.arange(3.0), inspect.signature(segment_sum)
    blocks = jax.vmap(jax.lax.dynamic_slice_in_dim, (None, 0, None))
    held = functools.partial(segment_sum, num_segments=2)
    with sr.watch() as seen:
        sums = held(x, TWICE), jax.jit(segment_sum, static_argnames="num_segments")(x, TWICE, 2)
        blocks(x, TWICE, 2)
        assert inspect.signature(segment_sum) == signature
        with pytest.raises(TypeError, match="segment_sum") as raised:
            held()
    assert counts(seen) == [(2, "dropped"), (2, "dropped"), (1, "refused")]
    assert sums[0].tolist() == sums[1].tolist()
    assert len(raised.traceback) == 1


OWN_JITS = {
    "take_along_axis": lambda f, x, n: f(x, jnp.array([n]), 0),
    "put_along_axis": lambda f, x, n: f(x, jnp.array([n]), 7.0, 0, inplace=False),
    "dynamic_index_in_dim": lambda f, x, n: f(x, jnp.array(n)),
    "dynamic_update_index_in_dim": lambda f, x, n: f(x, jnp.ones(1), jnp.array(n), 0),
}


@pytest.mark.parametrize("name", OWN_JITS)
def test_so_is_one_that_jax_jits_itself_and_has_just_traced_for_another_caller(name):
    module, call, x = jnp if hasattr(jnp, name) else jax.lax, OWN_JITS[name], jnp.arange(3.0)
    real = getattr(module, name)
    held = functools.partial(real)
    unwatched = call(held, x, 5)
    for _ in range(2):
        with sr.watch() as seen:
            call(getattr(module, name), x, 1)
            call(held, x, 1)
            assert not seen.findings
            np.testing.assert_array_equal(call(held, x, 5), unwatched)
        assert [finding.kind for finding in seen.findings] == ["dropped"] and not seen.unseen
        assert getattr(module, name) is real


def test_one_that_jax_jits_itself_can_still_be_compiled_ahead_of_time():
    x, index = jnp.arange(3.0), jnp.array([5])
    with sr.watch() as seen:
        assert jnp.take_along_axis.eval_shape(x, index, axis=0).shape == (1,)
        result = jnp.take_along_axis.lower(x, index, axis=0).compile()(x, index)
    assert np.isnan(result).all()
    assert [finding.kind for finding in seen.findings] == ["dropped"] and not seen.unseen


def test_a_child_that_was_forked_in_a_watch_can_open_its_own():
    program = """
import os, jax.numpy as jnp, scatter_ref as sr
with sr.watch():
    if os.fork():
        os.wait()
    else:
        with sr.watch() as seen:
            jnp.take_along_axis(jnp.arange(3.0), jnp.array([5]), 0)
        print(*(finding.kind for finding in seen.findings))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "dropped\n"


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


def counts(seen):
    return [(site.calls, *site.calls_with) for site in seen.sites]


def fused(x, y):
    """XLA contracts the product and the sum into one rounding, unless the product is handed out."""
    return x.at[:].add(x * y) * y + x.at[np.arange(64) // 2].add(x * y)


@pytest.mark.parametrize(
    "function",
    [
        fused,
        jax.grad(lambda x, y: jax.checkpoint(fused)(x, y).var()),
        lambda x, y: jax.lax.fori_loop(0, 2, lambda _, x: fused(x, y), x),
    ],
)
def test_the_program_gets_the_executable_and_the_bits_of_an_unwatched_run(function):
    x, y = np.random.default_rng(0).standard_normal((2, 64), np.float32)
    compiled = jax.jit(function)

    def program():
        """Without the numbers that keep the names of its functions apart."""
        return re.sub(r"(@\w+)_\d+\b", r"\1", compiled.lower(x, y).as_text())

    with sr.watch() as seen:
        watched, text = compiled(x, y), program()
    assert watched.tobytes() == compiled(x, y).tobytes()
    assert text == program()
    assert seen.sites and not seen.unseen


def test_an_executable_is_serialised_without_us():
    x = jnp.arange(3.0)
    with sr.watch() as seen:
        stored = serialize_executable.serialize(jax.jit(put).lower(x, TWICE).compile())
        exported = jax.export.export(jax.jit(put))(x, TWICE).mlir_module_serialized
    assert not seen.unseen
    assert b"scatter_ref" not in pickle.dumps(stored) + exported
    assert serialize_executable.deserialize_and_load(*stored)(x, TWICE).tolist() == put(x, TWICE).tolist()


def test_a_watched_run_fills_the_persistent_cache_as_an_unwatched_one_does(tmp_path):
    program = f"""if True:
        import glob, jax, numpy as np, scatter_ref as sr
        jax.config.update("jax_compilation_cache_dir", {str(tmp_path)!r})
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        def put(x): return x.at[np.array([1, 1])].add(x[0])
        with sr.watch() as seen: jax.jit(put)(np.ones(3))
        assert seen.sites and len(glob.glob({str(tmp_path / "jit_put*-cache")!r})) == 1
        jax.clear_caches()
        jax.jit(put)(np.ones(3))
    """
    subprocess.run([sys.executable, "-c", program], check=True)
    assert len(list(tmp_path.glob("jit_put*-cache"))) == 1


def test_the_programs_effects_happen_once_and_its_donation_holds():
    effects = []

    def step(x):
        def body(carry):
            jax.debug.callback(lambda: effects.append("debug"), ordered=True)
            return put(carry[0], TWICE), carry[1] + 1

        x, _ = jax.lax.while_loop(lambda carry: carry[1] < 2, body, (x, 0))
        return x + io_callback(lambda x: effects.append("io") or x, jax.ShapeDtypeStruct((3,), x.dtype), x)

    x = jnp.arange(3.0)
    with sr.watch() as seen:
        jax.jit(step, donate_argnums=0)(x).block_until_ready()
    jax.effects_barrier()
    assert sorted(effects) == ["debug", "debug", "io"]
    assert x.is_deleted()
    assert counts(seen) == [(2, "order-dependent")] and not seen.unseen


@pytest.mark.parametrize("callback", [io_callback, jax.pure_callback])
def test_a_callback_that_a_scatter_depends_on_is_not_run_twice(callback):
    calls = []
    step = jax.jit(lambda x: put(callback(lambda x: calls.append(1) or x, x, x), TWICE))
    with sr.watch() as seen:
        step(jnp.arange(3.0)).block_until_ready()
    assert calls == [1] and "jax.disable_jit" in seen.unseen[0].what
    with sr.watch() as seen, jax.disable_jit():
        step(jnp.arange(3.0))
    assert counts(seen) == [(1, "order-dependent")] and not seen.unseen


def test_a_function_that_is_compiled_ahead_of_time_is_examined_or_named():
    x = jnp.arange(3.0)
    before = jax.jit(put).lower(x, TWICE).compile()
    gather = jax.jit(lambda x, index: x[index]).lower(x, TWICE).compile()
    plain = jax.jit(lambda x: x + 1).lower(x).compile()
    with sr.watch() as seen:
        inside = jax.jit(put).lower(x, index=TWICE).compile()
        inside(x, index=TWICE)
        inside(x, index=TWICE)
        plain(x)
    assert counts(seen) == [(2, "order-dependent")] and not seen.unseen
    for compiled in (before, gather):
        with sr.watch() as seen:
            compiled(x, TWICE)
        assert "ahead of time" in seen.unseen[0].what


INDEXING = {
    "write": put,
    "read": lambda x, index: x[index],
    "read in a jit": jnp.take,
    "block in a loop": lambda x, index: jax.lax.map(lambda i: jax.lax.dynamic_slice(x, [i], [2]), index),
}


@pytest.mark.parametrize("name", INDEXING)
def test_a_function_that_was_traced_before_the_watch_is_named(name):
    function, x, index = INDEXING[name], jnp.arange(3.0), jnp.array([7, 0, 0])
    old = jax.extend.core.jaxpr_as_fun(jax.make_jaxpr(function)(x, index))
    traced, compiled = jax.jit(function).trace(x, index), jax.jit(old)
    batched = jax.vmap(lambda *args: old(*args), (0, None))
    ways = [old, compiled, lambda x, i: batched(x[None], i), lambda *args: traced.lower().compile()(*args)]
    for run in ways * 2:
        with sr.watch() as seen:
            run(x, index)
        assert "traced before the watch" in seen.unseen[0].what
    with sr.watch() as seen:
        function(x, index)
        jax.extend.core.jaxpr_as_fun(jax.make_jaxpr(function)(x, index))(x, index)
    assert sum(site.calls_with["dropped"] for site in seen.sites) == 2 and not seen.unseen


def test_what_jax_indexes_for_itself_is_not_taken_for_an_earlier_trace():
    x = jnp.array([2.0, 0.0, 1.0])
    old = jax.extend.core.jaxpr_as_fun(jax.make_jaxpr(jnp.sin)(x))
    with sr.watch() as seen:
        jax.grad(jax.jit(lambda x: (jnp.sort(old(x)[0]) * x + jax.lax.top_k(x, 3)[0]).sum()))(x)
        jnp.unique(x)
    assert not seen.sites and not seen.unseen


def test_an_exported_read_and_a_primitive_that_the_program_binds_are_named():
    x = jnp.arange(3.0)
    exported = jax.export.export(jax.jit(jnp.take))(x, TWICE)
    with sr.watch() as seen:
        exported.call(x, TWICE)
        jax.lax.dynamic_slice_p.bind(x, jnp.array(7), slice_sizes=(1,))
    assert "exported" in seen.unseen[0].what and "binds itself" in seen.unseen[1].what


if hasattr(jax, "new_ref"):

    def test_a_reference_is_written_once_and_a_scatter_into_it_is_named():
        given, closed = jax.new_ref(jnp.arange(3.0)), jax.new_ref(jnp.zeros(3))

        @jax.jit
        def count():
            closed[1] += 1

        def step(ref):
            count()
            ref[...] = put(ref[...], np.arange(3))

        with sr.watch() as seen:
            jax.jit(step)(given)
        assert (given[...].tolist(), closed[...].tolist()) == ([1, 2, 3], [0, 1, 0])
        assert counts(seen) == [(1,)] and not seen.unseen
        for write in (type(given).__setitem__, jax.jit(jax.ref.addupdate)) * 2:
            with sr.watch() as seen:
                write(given, TWICE, jnp.ones(3))
            assert "JAX Ref" in seen.unseen[0].what
        for use in (lambda ref, i: ref[i], lambda ref, i: jax.ref.addupdate(ref, i, 1.0)):
            with sr.watch() as seen:
                jax.jit(use)(given, 7)
            assert "JAX Ref" in seen.unseen[0].what


def test_pmap_is_examined_or_named_in_every_watch():
    mapped = jax.pmap(put)
    for _ in range(2):
        with sr.watch() as seen:
            mapped(jnp.arange(3.0)[None], TWICE[None])
        assert seen.findings or "jax.pmap" in seen.unseen[0].what


def test_a_scatter_under_shard_map_or_in_a_linear_solve_is_seen():
    shard_map = getattr(jax, "shard_map", None) or pytest.importorskip("jax.experimental.shard_map").shard_map
    rows, x = jax.sharding.PartitionSpec("rows"), jnp.arange(3.0)
    mesh = jax.sharding.Mesh(jax.devices()[:1], "rows")
    sharded = shard_map(lambda x: put(x, TWICE), mesh=mesh, in_specs=rows, out_specs=rows)
    with sr.watch() as seen:
        sharded(x)
        jax.jit(jax.grad(lambda x: sharded(x).sum()))(x)
        jax.scipy.sparse.linalg.cg(lambda x: x.at[np.arange(3)].add(x), x)
    assert counts(seen)[0] == (2, "order-dependent") and len(seen.sites) == 2 and not seen.unseen


def test_no_array_is_kept_or_read_again():
    class Once:
        def __array__(self, dtype=None, copy=None):
            reads.append(1)
            return np.ones(3, np.float32)

    def scatter():
        with contextlib.suppress(TypeError):
            jnp.zeros(3).at[TWICE].add(Once())

    reads = []
    scatter()
    unwatched = len(reads)
    gc.disable()
    try:
        with sr.watch():
            scatter()
            for function in (put, jax.jit(put), jax.vmap(put, (0, None))):
                x = jnp.ones((3, 3))
                function(x, TWICE)
                x = weakref.ref(x)
                assert x() is None
    finally:
        gc.enable()
    assert len(reads) == 2 * unwatched


def test_unsigned_values_are_subtracted_without_a_finding():
    with sr.watch() as seen:
        jnp.ones(3).at[TWICE].subtract(np.uint8([1, 2, 3]))
        jnp.full(3, 9, jnp.uint8).at[TWICE].subtract(np.uint8([1, 2, 3]))
    assert counts(seen) == [(1,), (1,)] and not seen.unseen


def test_hooks_that_cannot_be_installed_leave_nothing_behind(monkeypatch):
    from scatter_ref.watching.jax import hooks

    def state():
        return dict(jax.config.values), jax.ops.segment_sum, type(jnp.ones(1).at[0]).set

    before = state()
    monkeypatch.delattr(jax.stages, "Compiled")
    with pytest.raises(AttributeError), hooks():
        pass
    assert state() == before


def test_a_block_that_is_moved_back_is_reported():
    with sr.watch() as seen:
        result = jax.lax.dynamic_update_slice(jnp.zeros((1, 4)), jnp.ones((1, 2)), (0, 3))
    assert result.tolist() == [[0, 0, 1, 1]]
    assert [(site.op, list(site.calls_with)) for site in seen.sites] == [
        ("jax.lax.dynamic_update_slice", ["dropped"])
    ]
