"""What only the emulator can show: that its interleavings expose races, and what is launched and copied."""

import inspect

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.backends import execute
from scatter_ref.backends.gpu import launch
from scatter_ref.backends.gpu.methods import method
from scatter_ref.core.reductions import ADD, ASSIGN, Reduction
from tests.backends import device, plans

SEEDS = range(0, 2000, 100)


def crowded(reduction, dtype):
    """A plan in which 20 updates reach each of 8 neighbouring cells."""
    rng = np.random.default_rng(0)
    values = (rng.standard_normal(160) * 30).astype(dtype)
    return plans.rows(np.zeros(8, dtype), rng.permutation(160) % 8, values, reduction)


def results(cupy, plan):
    found = []
    for seed in SEEDS:
        cupy._state.seed = seed
        found.append(plans.bits(device.runner(cupy)(plan)))
    return found


@pytest.mark.parametrize("reduction", [ASSIGN, ADD], ids=["assign", "add"])
def test_only_unordered_results_vary(emulated, reduction):
    plan = crowded(reduction, "float32")
    assert set(results(emulated, plan)) == {plans.bits(execute(plan))}
    with sr.options(ordered=False):
        varied = results(emulated, plan)
        assert results(emulated, plan) == varied
    assert len(set(varied)) > len(SEEDS) // 2


PLANTED = {
    "no retry": ("if (found == seen) return;", "return;", Reduction("max"), "int8"),
    "claim without an atomic": (
        "atomicMax(turns + slot, uint32(turn));",
        "turns[slot] = uint32(turn);",
        ASSIGN,
        "float32",
    ),
    "sum without an atomic": (
        "atomicAdd(reinterpret_cast<Bits<T>*>(cell), subtract ? 0 - Bits<T>(value) : Bits<T>(value));",
        "*cell = ptx::peek(cell) + value;",
        ADD,
        "int32",
    ),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_race_is_caught_under_every_seed(emulated, monkeypatch, name):
    right, wrong, reduction, dtype = PLANTED[name]
    plan, code = crowded(reduction, dtype), launch.source()
    wanted = plans.bits(execute(plan))
    assert set(results(emulated, plan)) == {wanted}
    assert code.count(right) == 1
    monkeypatch.setattr(launch, "source", lambda: code.replace(right, wrong))
    monkeypatch.setattr(launch, "_compiled", launch._compiled.__wrapped__)
    assert wanted not in results(emulated, plan)


@pytest.mark.parametrize("ordered", [True, False])
@pytest.mark.parametrize("kind", ["assign", "add", "mul", "max"])
@pytest.mark.parametrize("dtype", ["int8", "int64", "float32", "complex64"])
def test_the_stated_method_is_the_one_that_runs(emulated, ordered, kind, dtype):
    with sr.options(ordered=ordered):
        device.runner(emulated)(crowded(Reduction(kind), dtype))
    kernels = [name.partition("<")[0] for name in emulated._state.launches]
    assert (
        kernels
        == {
            "store": ["race_assign"],
            "claim": ["claim", "assign_winners"],
            "atomic": ["race"],
            "atomic unless zeros": ["find_zeros", "race"],
            "sort": ["make_keys", "mark_runs", "fold_short", "fold_long"],
        }[method(Reduction(kind), np.dtype(dtype), ordered)]
    )


@pytest.mark.parametrize("kind", plans.KINDS)
def test_only_flags_are_copied_to_the_host(emulated, kind):
    execute(crowded(Reduction(kind, old="ignore"), "float32").map_arrays(emulated.asarray))
    assert emulated._state.downloaded <= 3


def test_a_call_runs_on_the_device_of_its_target(emulated):
    plan = crowded(ADD, "float32")
    with emulated.cuda.Device(1):
        target = emulated.asarray(plan.target.array)
    result = execute(plan.map_arrays(lambda a: target if a is plan.target.array else emulated.asarray(a)))
    assert (result.device.id, emulated.cuda.runtime.getDevice()) == (1, 0)
    plans.assert_identical(result.get(), execute(plan))


def test_the_stand_in_is_strict(emulated):
    array = emulated.asarray(np.array([1e-40, 1], np.float32))
    for mistake in (np.asarray, np.cumsum, lambda a: a + np.ones(2), lambda a: emulated.stack([a, a.get()])):
        with pytest.raises(TypeError):
            mistake(array)
    assert (array == 0).tolist() == [True, False]
    assert isinstance(array[0], emulated.ndarray)


@pytest.mark.slow
def test_the_stand_in_has_only_names_that_cupy_has():
    real = pytest.importorskip("cupy", reason="CuPy is not installed")
    from tests.backends.emulator import cupy as stand_in

    ours = [name for name, value in vars(stand_in).items() if name[0] != "_" and callable(value)]
    defined = [name for name in ours if inspect.getmodule(getattr(stand_in, name)) is stand_in]
    assert [name for name in defined if not hasattr(real, name)] == ["Device"]
    members = [*stand_in.ATTRIBUTES, *stand_in.MOVING_METHODS, *stand_in.COMPUTING_METHODS]
    members += [name for name in vars(stand_in.ndarray) if name[0] != "_" or name in ("__int__", "__len__")]
    assert [name for name in members if not hasattr(real.ndarray, name)] == []
    assert all(hasattr(real.cuda, name) for name in vars(stand_in.cuda))
    assert all(hasattr(real.cuda.runtime, name) for name in vars(stand_in.cuda.runtime))
