"""A `vmap` has the findings of a loop over its members, at a cost that goes with the index."""

import zlib

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import scatter_ref as sr
from scatter_ref.watching import examining, jax_probe


def counts(seen):
    assert not seen.unseen, seen
    return {(site.line, site.op): (site.calls, dict(site.calls_with)) for site in seen.sites}


def put(x, index):
    return x.at[index].set(1.0)


def keep(x, index):
    return x


def fill(x, start):
    return lax.while_loop(lambda s: s[0] < 4, lambda s: (s[0] + 1, put(s[1], s[0])), (start, x))[1]


def nested(x, index):
    def inner(x, index):
        steps = lax.scan(lambda x, n: (jax.checkpoint(jax.jit(put))(x, index + n), None), x, jnp.arange(2))
        return jax.vmap(lambda n: lax.cond(n > 0, put, keep, steps[0], index))(jnp.arange(3)).sum(0)

    return lax.cond(index < 4, inner, keep, x, index)


BRANCHING = {
    "cond": lambda x, i: lax.cond(i < 4, put, keep, x, i),
    "cond that lets one through": lambda x, i: lax.cond(i < 5, put, keep, x, i),
    "constant index": lambda x, i: lax.cond(i > 9, lambda: put(jnp.zeros(4), 7), lambda: x),
    "switch": lambda x, i: lax.switch(i // 2, [put, lambda x, i: x.at[i - 2].add(1.0), keep], x, i),
    "while": fill,
    "fori": lambda x, i: lax.fori_loop(0, i, lambda n, x: put(x, n + 4 - i), x),
    "nested": nested,
}


def fill_a_ref(x, start, stop=4):
    ref = jax.new_ref(x + start)

    def step(n):
        ref[...] = put(ref[...], n)
        return n + 1

    jax.lax.while_loop(lambda n: n < stop, step, start)
    return ref[...]


if hasattr(jax, "new_ref"):
    BRANCHING["while with a Ref"] = fill_a_ref
    BRANCHING["while with a Ref that goes too far"] = lambda x, start: fill_a_ref(x, start, 5)
STARTS = jnp.array([0, 3, 4, 2])


@pytest.mark.parametrize("name", BRANCHING)
def test_what_vmap_discards_is_not_examined_and_the_rest_is(name):
    function, x = BRANCHING[name], jnp.zeros(4)
    batched = jax.vmap(function, (None, 0))
    with sr.watch() as looped:
        one = jax.jit(function)
        expected = [one(x, start).tolist() for start in STARTS]
    for whole in (batched, jax.jit(batched)):
        with sr.watch() as seen:
            assert whole(x, STARTS).tolist() == expected
        assert counts(seen) == counts(looped)
    assert bool(seen.findings) == (
        name in ("cond that lets one through", "nested", "while with a Ref that goes too far")
    )


def test_a_discarded_branch_stays_out_under_further_transforms():
    batched, x = jax.vmap(BRANCHING["cond"], (None, 0)), jnp.zeros(4)
    for function, calls in (
        (jax.grad(lambda x: batched(x, STARTS).sum()), 3),
        (
            jax.jit(
                lambda x: jax.vmap(jax.grad(lambda x, i: BRANCHING["cond"](x, i).sum()), (None, 0))(x, STARTS)
            ),
            3,
        ),
        (jax.jit(lambda x: jax.vmap(batched, (None, 1))(x, jnp.stack([STARTS, STARTS + 1]))), 5),
    ):
        with sr.watch() as seen:
            watched = function(x)
        assert list(counts(seen).values()) == [(calls, {})]
        assert watched.tolist() == function(x).tolist()


def test_the_effects_of_a_batched_loop_happen_once():
    def step(n, x):
        jax.debug.callback(lambda: effects.append(1))
        return put(x, n)

    def run():
        jax.jit(jax.vmap(lambda i: lax.fori_loop(0, i, step, jnp.zeros(4))))(STARTS).block_until_ready()
        jax.effects_barrier()
        return len(effects)

    effects = []
    unwatched = run()
    with sr.watch() as seen:
        assert run() == 2 * unwatched
    assert list(counts(seen).values()) == [(9, {})]


WINDOWS = lax.ScatterDimensionNumbers((1,), (), (0,))
WRITES = {
    "set": (np.float32, lambda x, i, v: x.at[i].set(v)),
    "one entry": (np.float32, lambda x, i, v: x.at[i[0]].set(v[0], mode="clip")),
    "two axes": (np.float32, lambda x, i, v: x.at[i, i[::-1] % 3 - 1].set(v[:, 0], mode="drop")),
    "read and set": (np.float32, lambda x, i, v: x.at[i].set(x[i] + v[0])),
    "read and scale": (np.float32, lambda x, i, v: x.at[i].set(x[i] * v[0])),
    "columns": (np.int8, lambda x, i, v: x.T.at[:, i].add(v.T * 50)),
    "product": (np.int8, lambda x, i, v: x.at[i].multiply(v * 9 + 1)),
    "subtract": (np.uint8, lambda x, i, v: x.at[i[0]].subtract(v[0])),
    "sum": (jnp.bfloat16, lambda x, i, v: x.at[i].add(v * 300 + 1)),
    "max": (np.float32, lambda x, i, v: x.at[i].max(v)),
    "unique": (np.float32, lambda x, i, v: x.at[i].min(v, unique_indices=True)),
    "segments": (np.float32, lambda x, i, v: jax.ops.segment_sum(v, i, 5, indices_are_sorted=True)),
    "windows": (np.float32, lambda x, i, v: lax.scatter(x[:, 0], i[:, None], v, WINDOWS)),
    "put": (np.float32, lambda x, i, v: jnp.put(x, i * 2, v[0], inplace=False)),
}


@pytest.mark.parametrize("name", WRITES)
def test_a_batch_has_the_findings_and_the_counts_of_a_loop(name):
    (dtype, write), size = WRITES[name], 60
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    x = rng.integers(-1, 2, (size, 5, 2)) * (rng.random((size, 5, 1)) < 0.2)
    index = rng.choice([-7, -2, -1, -1, *range(5), *range(5), *range(5), 5], (size, 3))
    values = rng.integers(-1, 2, (size, 3, 2)) * (rng.random((size, 1, 1)) < 0.8)
    arrays = jnp.asarray(x.astype(dtype)), jnp.asarray(index), jnp.asarray(values.astype(dtype))
    members = list(zip(*arrays, strict=True))
    with sr.watch() as looped:
        for member in members:
            write(*member)
    with sr.watch() as seen:
        # Later runs meet traits that are known, and others that are not.
        batched = jax.jit(jax.vmap(write))
        for start in range(0, size, 5):
            batched(*(array[start : start + 5] for array in arrays))
    assert looped.findings and counts(seen) == counts(looped)


@pytest.fixture
def work(monkeypatch):
    """The size of each array that reaches the host, and each examination."""
    sizes, examinations, receive = [], [], jax_probe.CallProbe._receive

    def measured(probe, run, plan, layout, *arrays):
        sizes.extend(array.size for array in arrays)
        receive(probe, run, plan, layout, *arrays)

    def counted(*args, **kwargs):
        examinations.append(1)
        return examining.Examination(*args, **kwargs)

    monkeypatch.setattr(jax_probe.CallProbe, "_receive", measured)
    monkeypatch.setattr(jax_probe, "Examination", counted)
    return sizes, examinations


@pytest.mark.parametrize(("method", "dtype"), [("set", float), ("add", float), ("add", int), ("max", float)])
def test_a_checked_site_sends_no_target_until_it_has_something_new(method, dtype, work):
    write = jax.jit(lambda x, index: getattr(x.at[index], method)(jnp.ones((2, 4), dtype)))
    x, (sizes, _) = jnp.zeros((1000, 4), dtype), work
    with sr.watch() as seen:
        for _ in range(examining.CHECKED_CALLS):
            write(x, np.array([3, 3]))
        sizes.clear()
        write(x, np.array([8, 8]))
        assert max(sizes) <= 8
        write(x + 5, np.array([8, 1000]))
    assert seen.sites[0].calls == 5 and [finding.kind for finding in seen.findings] == ["dropped"]
    assert seen.sites[0].example.plan.target.array[0, 0] == 5


def test_one_faulty_member_is_found_without_a_pass_for_each(work):
    index = np.zeros((500, 2), int)
    index[321, 1] = 4
    with sr.watch() as seen:
        jax.vmap(lambda index: jnp.zeros(4).at[index].add(1.0))(index)
    assert (seen.sites[0].calls, seen.sites[0].calls_with["dropped"]) == (500, 1)
    assert len(work[1]) <= examining.CHECKED_CALLS + 2


def test_arrays_on_several_devices_are_examined(python):
    program = """
        import jax, jax.numpy as jnp, scatter_ref as sr
        from jax.sharding import AxisType, NamedSharding, PartitionSpec
        jax.config.update("jax_num_cpu_devices", 2)
        use_mesh = getattr(jax, "set_mesh", None) or jax.sharding.use_mesh
        # JAX 0.6 has no scatter on explicit axes.
        for kind in (AxisType.Auto, AxisType.Explicit if hasattr(jax, "set_mesh") else AxisType.Auto):
            mesh = jax.make_mesh((2,), ("columns",), axis_types=(kind,))
            x = jax.device_put(jnp.ones((4, 2)), NamedSharding(mesh, PartitionSpec(None, "columns")))
            step = jax.jit(lambda x, i: x.at[i].add(1.0, **options))
            options = {"out_sharding": x.sharding} if kind == AxisType.Explicit else {}
            with sr.watch() as seen, use_mesh(mesh):
                for last in (1, 1, 1, 1, 4):
                    step(x, jnp.array([1, last]))
            print([(site.calls, *site.calls_with) for site in seen.sites], seen.unseen)
    """
    done = python("main.py", main=program)
    assert done.stdout.splitlines() == ["[(5, 'dropped')] []"] * 2, done.stderr
