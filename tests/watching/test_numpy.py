import gc
import pickle
import sys
import tracemalloc
import types
import warnings
import zlib

import numpy as np
import pytest

from conformance.adapters import numpy as adapter
from scatter_ref.catalog import scatters
from scatter_ref.catalog.call import Call
from scatter_ref.catalog.samples import sample
from scatter_ref.explanation import Explanation
from scatter_ref.watching import Watch, hooks, reference
from scatter_ref.watching.repeats import Repeat
from tests.watching.reports import summary

TWICE = np.array([2, 0, 2])


@pytest.fixture
def seen():
    with hooks.installed(hooks.NUMPY), Watch(sees_numpy=True) as seen:
        yield seen


def kinds(seen):
    assert not seen.unseen
    return [finding.kind for finding in seen.findings]


@pytest.mark.parametrize("op", [op.name for op in scatters("numpy")])
@pytest.mark.filterwarnings("ignore")
def test_random_calls_give_the_same_bits_and_the_findings_of_their_explanations(op):
    rng, count = np.random.default_rng(zlib.crc32(op.encode())), 0
    for _ in range(30):
        call = sample(op, rng)
        with hooks.installed(hooks.NUMPY), Watch() as seen:
            watched = adapter.run(call.map_arrays(np.copy))
        assert watched.tobytes() == adapter.run(call.map_arrays(np.copy)).tobytes()
        if seen.sites:
            count += 1
            assert seen.sites[0].op == op
            assert kinds(seen) == [finding.kind for finding in Explanation(call).findings], call.text()
    assert count


def test_the_types_are_left_as_they_were():
    types = (np.ndarray, np.ufunc, np.flatiter)
    before = [(dict(vars(each)), each.__flags__ & 256) for each in types]
    with hooks.installed(hooks.NUMPY), pytest.raises(TypeError, match="immutable"):
        np.ndarray.extra = 1
    assert before == [(dict(vars(each)), each.__flags__ & 256) for each in types]


class Forwarding(np.ndarray):
    def __setitem__(self, index, values):
        super().__setitem__(index, values)


class Doubling(np.ndarray):
    def __iadd__(self, step):
        return super().__iadd__(2 * step)


@pytest.mark.parametrize(
    "make",
    [
        lambda x: np.ma.array(x, mask=x > 0),
        np.asmatrix,
        lambda x: x.view(Forwarding),
        lambda x: x.view(Doubling),
    ],
)
@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_subclasses_are_examined(seen, make):
    x = make(np.zeros((3, 2)))
    x[TWICE] += 1
    assert seen.sites[0].example.result.tolist() == np.asarray(x).tolist()
    x[TWICE] = [[1], [2], [3]]
    np.add.at(x, TWICE, 1)
    x.put([1, 1], [4, 5])
    assert kinds(seen) == ["lost-updates", "order-dependent", "order-dependent"]
    assert {(site.file, site.calls) for site in seen.sites} == {(__file__, 1)}


def test_a_store_through_flat_is_examined(seen):
    np.zeros((2, 2)).flat[TWICE] = [1, 2, 3]
    assert kinds(seen) == ["order-dependent"]


def test_numpys_own_stores_are_passed_over(seen):
    np.unique(TWICE, return_inverse=True), np.random.default_rng(0).choice(5, 3, False, [0.2] * 5)
    assert not seen.sites and not seen.unseen


class Counted:
    def __init__(self, values):
        self.values, self.reads = values, 0

    def __array__(self, dtype=None, copy=None):
        self.reads += 1
        return np.array(self.values, dtype)


@pytest.mark.parametrize(
    "line",
    [
        "x[i] = v",
        "x[TWICE] += v",
        "np.add.at(x, i, v)",
        "np.put(x, i, v)",
        "np.put_along_axis(x, TWICE, v, 0)",
    ],
)
def test_a_value_is_read_once(seen, line):
    names = {"x": np.zeros(3), "i": Counted(TWICE), "v": Counted([1.0, 2.0, 3.0])}
    exec(compile(line, __file__, "exec"), globals() | names)
    assert (names["v"].reads, names["i"].reads <= 1, len(seen.sites), seen.unseen) == (1, True, 1, [])


def test_a_ufunc_that_an_argument_takes_over_is_examined_or_named(seen):
    class Passing(Counted):
        def __array_ufunc__(self, ufunc, method, x, i, v):
            return ufunc.at(x, i, np.asarray(v, x.dtype))

    class Keeping:
        def __array_ufunc__(self, *args):
            return "its own"

    values = Passing([1e8, 1, -1e8])
    np.add.at(np.zeros(1, "float32"), [0, 0, 0], values)
    assert (kinds(seen), values.reads) == (["rounding"], 1)
    assert np.add.at(Keeping(), TWICE, 1) == "its own" and len(seen.unseen) == 1


@pytest.mark.parametrize("target", ["float32", "int16", "uint8"])
@pytest.mark.parametrize("step", [np.array([1, 200], "uint8"), np.array([True, False]), np.uint8(3), 3])
def test_subtracting_what_cannot_be_negated_is_no_wrong_result(seen, target, step):
    x = np.full(3, 250, target)
    x[[0, 2]] -= step
    assert kinds(seen) == []
    assert seen.sites[0].example.result.tolist() == x.tolist()


def test_a_sum_that_fails_is_refused(seen):
    with pytest.raises(ValueError, match="broadcast"):
        np.zeros(3)[TWICE] += np.ones(4)
    assert kinds(seen) == ["refused"]


def test_a_warning_points_at_the_line_that_caused_it(seen):
    x = np.full(3, 6e4, "float16")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        x[TWICE[:1]] = np.full(1, 1e9)
        x[:1] = np.full(1, 1e9)
        x += 6e4
    assert [warning.filename for warning in caught] == [__file__] * 3


@pytest.fixture
def peak():
    gc.disable()
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    gc.enable()


def test_a_few_rows_of_a_large_target_cost_little_and_keep_an_excerpt(seen, peak, tmp_path):
    x = np.memmap(tmp_path / "x", "float32", "w+", shape=(2**15, 512))
    x[9000] = 7
    rows = np.array([9000, 5, 9000])
    x[rows] += 1
    np.add.at(x, rows, np.array([[1e9], [1], [-1e9]], "float32"))
    x[rows[:0]] = 1
    seen.save(tmp_path / "report.json")
    assert peak() < x.nbytes / 8
    assert kinds(seen) == ["lost-updates", "rounding"]
    assert seen.sites[0].example.result.tolist() == [[1, 1, 1], [8, 8, 8]]
    assert "out[9000, 0] to out[9000, 2]" in seen.sites[0].example_note
    assert [finding.kind for finding in seen.sites[1].example.findings] == ["rounding"]


def test_a_sample_of_a_large_target_is_checked():
    call = Call("numpy.add.at", (np.zeros(2**20), [7, 7], 1.0))
    check, output = reference.Reference(call, is_whole=False), np.zeros(2**20)
    output[7] = 1
    (finding,) = check.findings(output, None, False)
    assert (finding.kind, check.explanation.result.size) == ("wrong-result", 1)
    output[7] = 2
    assert not list(check.findings(output, None, False))


def test_caught_errors_hold_no_memory_and_no_array(seen, peak):
    x, caught, totals = np.zeros(2**21), [], {"a": np.zeros(3)}
    for _ in range(30):
        try:
            x[[0, 2**21]] = 1
        except IndexError as error:
            caught.append(error)
    totals["a"] += x[:3]
    assert peak() < 1.2 * 8 * 2**21
    x.resize(10)
    assert seen.sites[0].calls_with == {"refused": 30}
    assert "2097152" in str(seen.sites[0].example.error).replace(",", "")


def test_the_programs_bytecode_is_its_own(as_unwatched):
    script = """
        import numpy as np
        def put(x, i, v):
            x[i] = v
            x[i] += v
            np.add.at(x, i, v)
        print(put.__code__.co_code, put.__code__.co_names, sorted(globals()))
        put(np.zeros(3), [0, 0], 1)
    """
    assert len(as_unwatched("script.py", script=script)["sites"]) == 3


def test_a_hooked_method_is_pickled_by_name(seen):
    assert b"scatter_ref" not in pickle.dumps([np.add.at, np.add.at.__func__, np.ndarray.put])


def test_numba_compiles_the_programs_functions(as_unwatched):
    script = """
        import numpy as np
        from compat import njit
        @njit
        def put(x, i):
            x[i] = 7
            return x
        print(put(np.zeros(3), 1))
    """
    assert not as_unwatched("script.py", script=script, compat="from numba import njit")["sites"]


@pytest.mark.parametrize("tool", [["cProfile", "-o", "profile"], ["pytest", "-p", "no:cacheprovider"]])
def test_a_script_that_another_tool_loads_is_watched(watched, tool):
    _, report = watched("-m", *tool, "job.py", job="import numpy\nnumpy.zeros(2)[[0, 0]] += 1")
    assert summary(report) == [("job.py", 2, "numpy.setitem_iadd", ["lost-updates"])]


@pytest.mark.parametrize("dtype", ["float16", "float32", "int8"])
@pytest.mark.filterwarnings("ignore")
def test_calls_that_are_cleared_quickly_have_the_findings_of_a_full_examination(dtype, monkeypatch):
    def program():
        rng = np.random.default_rng(0)
        with hooks.installed(hooks.NUMPY), Watch() as seen:
            for _ in range(150):
                x, i = rng.integers(100, size=(9, 2)).astype(dtype), rng.integers(9, size=3)
                i[0] -= rng.random() < 0.1
                v = (rng.integers(-1, 2, (3, 2)) * 10 ** rng.integers(9 if dtype == "float32" else 3)).astype(
                    dtype
                )
                np.add.at(x, i, v)
                x[i] = v
                x[i, i % 2] += v[:, 0].copy()
                x[i] = 1
        return [(site.calls, site.calls_with, site.calls_with_note) for site in seen.sites], seen.unseen

    cleared, findings = [], Repeat.findings
    monkeypatch.setattr(Repeat, "findings", lambda *args: cleared.append(findings(*args)) or cleared[-1])
    quick = program()
    assert sum(found is not None for found in cleared) > 150
    monkeypatch.setattr(Repeat, "findings", lambda *args: None)
    assert quick == program() and not quick[1]


def test_the_kernels_of_torch_scatter_are_named_in_every_watch_once_it_is_loaded(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch_scatter", types.ModuleType("torch_scatter"))
    with Watch() as outer, Watch() as inner:
        pass
    assert [item.what for item in outer.unseen + inner.unseen] == ["the kernels of torch_scatter"] * 2
