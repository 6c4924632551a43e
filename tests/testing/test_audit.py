"""The audit finds each planted fault once, names what sets it off, and shrinks it."""

import copy
import functools
import itertools

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.calltext import parse
from scatter_ref.catalog import OPS
from scatter_ref.checking.mistakes import MISTAKES
from scatter_ref.testing import audit as full_audit
from scatter_ref.testing.auditing.search_space import SearchSpace
from tests.testing import kernels

audit = functools.partial(full_audit, count=60, max_updates=0, progress=False, dtypes=["float32", "int64"])

REDUCE = kernels.scatter_reduce, "torch.scatter_reduce", {}
ASSIGN = kernels.scatter, "torch.scatter", {"modes": {"reduce": None}, "without": "scalar-updates"}
SEGMENTS = kernels.segment_sum, "tf.math.unsorted_segment_sum", {"without": "empty"}
# For each mistake: where it is planted, its trigger, and the elements in all arrays of its smallest call.
PLANTED = {
    "unchanged": (REDUCE, "any call", 3),
    "overwrote": (REDUCE, "any call", 3),
    "accumulated": (ASSIGN, "repeated index", 5),
    "counted-old-value": (REDUCE, "include_self=False", 3),
    "dropped-old-value": (REDUCE, "include_self=True", 3),
    "lost-updates": (REDUCE, "repeated index, include_self=True", 5),
    "zeroed-every-row": (REDUCE, "any call", 3),
    "broadcast-index": (REDUCE, "index smaller than input", 4),
    "wrong-axis": (REDUCE, "several axes", 4),
    "ignored-strides": (REDUCE, "several axes, src larger than index", 8),
    "wrong-reduction": (REDUCE, 'reduce="amin"', 3),
    "wrong-nan": (REDUCE, 'NaN, reduce="amax"', 3),
    "gathered": (ASSIGN, "repeated index", 6),
    "ignored-scale": ((kernels.index_add, "torch.index_add", {"edges": False}), "alpha=", 3),
    "unwrapped-negative": ((kernels.gather, "onnx.Gather", {}), "negative index", 3),
    "wrapped-negative": (SEGMENTS, "negative index, index out of range", 2),
    "clipped-index": (SEGMENTS, "negative index, index out of range", 2),
    "dropped-index": ((kernels.put, "numpy.put", {}), 'index out of range, mode="clip"', 3),
    "unbroadcast-index": (
        (kernels.put_along_axis, "numpy.put_along_axis", {}),
        "several axes, broadcast indices",
        4,
    ),
}
QUICK = {"lost-updates", "wrong-nan", "unwrapped-negative"}
DRAWN = {}


@pytest.fixture(autouse=True)
def calls_drawn_once(monkeypatch):
    """Choosing the calls is most of a small audit, and many audits here choose the same."""

    def search_space(support, *settings):
        if (key := (support.op.name, str(support), *settings)) not in DRAWN:
            DRAWN[key] = SearchSpace(support, *settings)
        space = copy.copy(DRAWN[key])
        space.rng = copy.deepcopy(space.rng)
        return space

    monkeypatch.setattr("scatter_ref.testing.auditing.running.SearchSpace", search_space)


def planted(*bugs, where=REDUCE, **more):
    kernel, op, supported = where
    return audit(functools.partial(kernel, bugs=bugs), op, **supported | more)


def elements(failure):
    return sum(value.size for value in failure.case.args if isinstance(value, np.ndarray))


def found(report):
    return {(failure.cause, failure.trigger) for failure in report.failures}


def ours(op):
    return functools.reduce(getattr, op.split("."), sr)


def counting(function):
    def counted(*args, **kwargs):
        counted.calls += 1
        return function(*args, **kwargs)

    counted.calls = 0
    return counted


def test_every_common_mistake_is_planted():
    assert PLANTED.keys() == MISTAKES.keys()


@pytest.mark.slow
@pytest.mark.parametrize(
    "where", {where[1]: where for where, _, _ in PLANTED.values()}.values(), ids=lambda w: w[1]
)
def test_the_kernels_are_right_without_their_bugs(where):
    report = planted(where=where)
    assert report and not report.failures, str(report)


@pytest.mark.parametrize(
    "bug", [b if b in QUICK else pytest.param(b, marks=pytest.mark.slow) for b in PLANTED]
)
def test_a_planted_mistake_is_found_named_and_shrunk(bug):
    where, trigger, smallest = PLANTED[bug]
    report = planted(bug, where=where)
    failure, *others = report.failures
    # On the wrong axis some updates fall outside the target, which looks like a mistake of its own.
    assert [other.cause for other in others] == (["lost-updates"] if bug == "wrong-axis" else [])
    assert not report and failure.shrunk and not failure.flaky
    assert failure.cause == failure.verdict.causes[0] == bug
    assert failure.trigger.startswith(trigger) if trigger.endswith("=") else failure.trigger == trigger
    assert elements(failure) <= smallest
    # The text is ready to paste: it is the same call, and it still fails.
    (call,) = parse(failure.text)
    actual = where[0](*call.args, **call.kwargs, bugs=[bug])
    assert not failure.case.check(call.args[0] if actual is None else actual)


def test_a_fault_past_4096_updates_is_cut_to_4097():
    kernel = functools.partial(kernels.scatter_add, most=4096)
    assert audit(kernel, "torch.scatter_add", max_updates=4096)
    (failure,) = audit(kernel, "torch.scatter_add", max_updates=20_000).failures
    assert failure.trigger == "4,097 updates" and failure.case.arguments["index"].shape == (4097,)
    assert len(failure.text) < 200 and failure.text in str(failure).replace("\n    ", "\n")


def test_a_race_in_a_hot_cell_is_found_with_exact_arithmetic():
    def loses_one_in_a_thousand(input, dim, index, src):
        if index.size > 1000 and np.unique(index).size < 10:
            src = src * (np.arange(src.size).reshape(src.shape) != 500)
        return kernels.scatter_add(input, dim, index, src)

    report = audit(loses_one_in_a_thousand, "torch.scatter_add", dtypes="float32", max_updates=100_000)
    assert found(report) == {("wrong-values", "repeated index, 1,001 updates")}


@pytest.mark.slow
def test_a_missing_bounds_check_is_found_on_each_side():
    report = planted("unchecked")
    bad = {failure.trigger: failure.case.arguments["index"].tolist() for failure in report.failures}
    assert bad == {"index past the end": [1], "index before the start": [-1]}
    assert {failure.cause for failure in report.failures} == {"missing-bounds-check"}
    assert "should have raised an error: index[0] is 1" in str(report)
    assert planted("unchecked", bad_indices=False)
    assert len(planted("unchecked", without="negative-index").failures) == 1


def test_an_index_that_is_cut_to_32_bits_is_found():
    def narrowing(input, dim, index, src):
        return kernels.scatter_add(input, dim, index.astype(np.int32), src)

    assert found(audit(narrowing, "torch.scatter_add")) == {("missing-bounds-check", "index past 2**32")}


@pytest.mark.parametrize(
    ("bugs", "expected"),
    [
        (
            ("lost-updates", "ignored-strides"),
            {
                ("lost-updates", "repeated index, include_self=True"),
                ("ignored-strides", "several axes, src larger than index"),
            },
        ),
        (
            ("raises-on-larger-src", "wrong-nan", "off-by-one"),
            {
                ("raised", "src larger than index"),
                ("wrong-nan", 'NaN, reduce="amax"'),
                ("wrong-values", 'reduce="prod"'),
            },
        ),
    ],
)
def test_faults_at_once_come_out_apart(bugs, expected):
    report = planted(*bugs, count=200)
    assert found(report) == expected and len(report.failures) == len(expected)


def test_a_fault_of_one_dtype_names_it():
    def no_half(input, dim, index, src):
        if input.dtype == np.float16:
            raise TypeError("no kernel")
        return kernels.scatter_add(input, dim, index, src)

    (failure,) = audit(no_half, "torch.scatter_add", dtypes=None).failures
    assert (failure.cause, failure.trigger) == ("raised", "dtype float16")
    assert isinstance(failure.error, TypeError) and "raised TypeError: no kernel" in str(failure)


def test_a_wrong_dtype_does_not_bury_wrong_values():
    def widening(*args, **kwargs):
        return kernels.scatter_reduce(*args, **kwargs, bugs=["lost-updates"]).astype(np.float64)

    report = audit(widening, "torch.scatter_reduce", dtypes="float32", edges=False, modes={"reduce": "sum"})
    assert {failure.cause for failure in report.failures} == {"wrong-dtype", "lost-updates"}


def test_a_known_exception_in_several_dtypes_is_one_fault():
    def buffered(a, indices, b):
        with np.errstate(all="ignore"):
            a[indices] += b

    report = audit(buffered, "numpy.add.at", count=200, dtypes=None, seed=5)
    assert [failure.cause for failure in report.failures] == ["lost-updates", "raised"], str(report)
    assert report.failures[1].features == ("mixed-dtypes",)


def test_a_mistake_that_fits_only_the_smallest_call_is_not_named():
    def truncating(input, dim, index, src, reduce, include_self):
        return kernels.scatter_reduce(input * 1.0, dim, index, src, reduce, include_self).astype(input.dtype)

    def first_column(input, dim, index, src):
        return kernels.scatter_add(
            input, dim, np.broadcast_to(index.T[:1].T, index.shape) if index.ndim > 1 else index, src
        )

    means = audit(truncating, "torch.scatter_reduce", dtypes="int32", modes={"reduce": "mean"}, edges=False)
    columns = audit(first_column, "torch.scatter_add", without="other-axis", edges=False, bad_indices=False)
    assert [(f.cause, f.features) for f in means.failures] == [("wrong-values", ("negative-values",))]
    assert found(columns) == {("wrong-values", "index varying across the other axes")}


def test_a_lost_nan_is_not_taken_for_a_simpler_bug_whose_output_looks_the_same():
    def two_bugs(input, dim, index, src, reduce, include_self):
        if reduce == "amin":
            return input
        return kernels.scatter_reduce(input, dim, index, src, reduce, include_self, bugs=["wrong-nan"])

    report = audit(two_bugs, "torch.scatter_reduce", modes={"reduce": ["amax", "amin"]}, bad_indices=False)
    assert {failure.cause for failure in report.failures} == {"unchanged", "wrong-nan"}


def test_unexplained_bugs_of_two_reductions_stay_apart():
    def two_bugs(input, dim, index, src, reduce, include_self):
        result = kernels.scatter_reduce(input, dim, index, src, reduce, include_self)
        return result + 100 * (reduce == "amin") - 100 * (reduce == "amax" and input.dtype == np.int64)

    report = audit(two_bugs, "torch.scatter_reduce", edges=False)
    assert sorted(failure.case.arguments["reduce"] for failure in report.failures) == ["amax", "amin"]


def test_a_kernel_that_stops_one_short_is_not_said_to_change_nothing():
    def one_short(input, dim, index, src):
        return kernels.scatter_add(input, dim, index, src, most=-1)

    failure = audit(one_short, "torch.scatter_add", edges=False).failures[0]
    assert failure.actual.tolist() == failure.case.args[0].tolist() and failure.cause == "wrong-values"
    assert "Likely cause" not in str(failure)


@pytest.mark.parametrize(
    ("function", "trigger"),
    [
        (lambda input, dim, index, source: sr.torch.index_add(input, dim, index, source), "alpha is passed"),
        (lambda *args, alpha: sr.torch.index_add(*args, alpha=alpha), "alpha is left out"),
    ],
)
def test_a_keyword_that_an_adapter_lacks_or_requires_is_the_trigger(function, trigger):
    assert found(audit(function, "torch.index_add", count=20)) == {("raised", trigger)}


def test_an_error_is_not_put_down_to_any_call_where_some_calls_passed():
    def fussy(input, dim, index, src):
        if index.size % 3:
            raise ValueError
        return kernels.scatter_add(input, dim, index, src)

    report = audit(fussy, "torch.scatter_add", count=20, edges=False)
    assert report.passed and found(report) == {("raised", "some calls")}


def test_a_trigger_names_the_argument_that_is_0_d():
    def no_scalars(data, segment_ids, num_segments):
        len(segment_ids)
        return sr.tf.math.unsorted_segment_max(data, segment_ids, num_segments)

    report = audit(no_scalars, "tf.math.unsorted_segment_max", count=20)
    assert found(report) == {("raised", "0-d segment_ids")}


def test_a_lost_nan_is_named_for_it_whatever_else_fits():
    def forgetting(a, indices, b):
        a[indices] = np.where(np.isnan(a[indices]), -np.inf, a[indices])
        sr.numpy.maximum.at(a, indices, b)

    report = audit(forgetting, "numpy.maximum.at", dtypes="float32")
    assert found(report) == {("wrong-nan", "NaN")}


@pytest.mark.parametrize("seed", range(2))
def test_a_finite_start_for_a_maximum_is_found(seed):
    def finite(input, dim, index, src, reduce, include_self):
        floor = src if include_self else np.maximum(src, np.finfo(src.dtype).min)
        return kernels.scatter_reduce(
            input, dim, index, floor if reduce == "amax" else src, reduce, include_self
        )

    (failure,) = audit(finite, "torch.scatter_reduce", dtypes="float32", seed=seed).failures
    assert "infinity" in failure.features and failure.case.expected.tolist() == [-np.inf]


@pytest.mark.slow
def test_a_part_of_a_subscript_is_named_as_the_trigger():
    def no_new_axes(a, indices, b):
        if type(indices) is tuple and any(part is None for part in indices):
            raise ValueError("None")
        sr.numpy.add.at(a, indices, b)

    assert found(audit(no_new_axes, "numpy.add.at")) == {("raised", "None in indices")}
    assert audit(no_new_axes, "numpy.add.at", without="new-axis")


def test_a_race_that_large_calls_always_lose_is_the_same_fault():
    rng = np.random.default_rng(0)

    def racy(input, dim, index, src):
        if rng.random() < index.size / 10_000 - 0.05:
            src = src * (rng.random(src.shape) < 0.5)
        return kernels.scatter_add(input, dim, index, src)

    report = audit(racy, "torch.scatter_add", dtypes="float32", count=100, max_updates=70_000, shrink=20)
    assert [failure.flaky for failure in report.failures] == [True], str(report)


def test_a_long_report_lists_every_fault_and_shows_the_first_few():
    def fussy(input, dim, index, src, reduce, include_self):
        raise {"sum": KeyError, "prod": OSError, "mean": TypeError, "amax": NameError, "amin": EOFError}[
            reduce
        ]

    report = audit(fussy, "torch.scatter_reduce", count=20, shrink=0)
    assert len(report.failures) == 5 and all(failure.label in str(report) for failure in report.failures)
    assert str(report).count("torch.scatter_reduce(") == 4 and "failures[4:]" in str(report)


def check_ours(op, **budget):
    report = full_audit(ours(op), op, progress=False, **budget)
    assert report and not report.unsupported, str(report)
    assert "none large" not in str(report)


@pytest.mark.parametrize(
    "op", ["torch.masked_scatter", "tf.scatter_nd", "jax.lax.scatter_mul", "numpy.add.at", "onnx.GatherND"]
)
def test_our_own_ops_pass(op):
    check_ours(op, count=40, max_updates=5000)


@pytest.mark.slow
@pytest.mark.parametrize("op", [name for name, op in OPS.items() if not op.entry.twin_of])
def test_every_op_passes_and_a_fault_in_it_shrinks(op):
    def off_by_one(*args, **kwargs):
        explanation = sr.explain(op, *args, **kwargs)
        return explanation.result + (explanation.plan.address.size > 1)

    check_ours(op, count=40, max_updates=5000)
    report = audit(off_by_one, op, count=20, edges=False, dtypes="float32")
    assert report.failures and elements(report.failures[0]) <= 8, str(report)


@pytest.mark.parametrize("op", ["torch.scatter_add", "torch.scatter_add_"])
def test_a_function_that_wipes_its_index_and_updates_fails(op):
    def wiping(input, dim, index, src):
        result = ours(op)(input, dim, index, src)
        index[...] = src[...] = 0
        return result

    (failure,) = audit(wiping, op, count=20).failures
    assert failure.cause == "changed-argument" and "the function changed " in str(failure)


def test_a_function_that_wraps_a_negative_index_where_it_lies_fails():
    def wrapping(data, indices, axis=0, opset=None):
        indices[indices < 0] += data.shape[axis]
        return kernels.gather(data, indices, axis)

    report = audit(wrapping, "onnx.Gather", count=20, bad_indices=False)
    assert found(report) == {("changed-argument", "negative index")} and "changed indices." in str(report)


def test_the_target_of_a_copying_op_may_hold_the_result_but_nothing_else():
    def scribbling(input, dim, index, src):
        result = kernels.scatter_add(input, dim, index, src)
        input[...] = 7
        return result

    in_place = audit(sr.torch.scatter_add_, "torch.scatter_add", count=20)
    assert in_place and "wrote its result into input" in str(in_place)
    assert "wrote its result" not in str(audit(kernels.scatter_add, "torch.scatter_add", count=20))
    assert found(audit(scribbling, "torch.scatter_add", count=20)) == {("changed-argument", "any call")}


class Immutable:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


def added_to_a_copy(a, indices, b):
    sr.numpy.add.at(a := a.copy(), indices, b)
    return a


@pytest.mark.parametrize(
    ("function", "op"),
    [
        (kernels.scatter_add, "torch.scatter_add_"),
        (lambda *args: Immutable(kernels.scatter_add(*args)), "torch.scatter_add_"),
        (added_to_a_copy, "numpy.add.at"),
    ],
)
def test_an_in_place_op_must_write_its_target(function, op):
    report = audit(function, op, count=20)
    assert not report and found(report) == {("not-in-place", "any call")}


def test_a_new_tensor_does_not_excuse_a_spoilt_target():
    def spoiling(a, indices, b):
        result = Immutable(added_to_a_copy(a, indices, b))
        a[...] = 77
        return result

    assert found(audit(spoiling, "numpy.add.at", count=20)) == {("not-in-place", "any call")}


def test_an_immutable_tensor_may_stand_for_an_op_that_has_no_copying_form():
    report = audit(lambda *args: Immutable(added_to_a_copy(*args)), "numpy.add.at", count=20)
    assert report and "whether it works in place was not tested" in str(report)


def test_a_result_may_be_any_tensor():
    class Lazy:
        def __init__(self, *args):
            self.args = args

        def __array__(self, dtype=None, copy=None):
            return kernels.scatter_add(*self.args)

    assert audit(Lazy, "torch.scatter_add")


def test_none_is_no_result_of_an_op_that_returns_a_copy():
    report = audit(lambda *args: None, "torch.scatter_add")
    assert found(report) == {("no-result", "any call")} and "returned no array" in str(report)


@pytest.mark.slow
def test_what_is_not_implemented_is_counted_but_proves_nothing():
    def sums_only(input, dim, index, src, reduce, include_self):
        if reduce != "sum":
            raise NotImplementedError(f"no {reduce}")
        return kernels.scatter_reduce(input, dim, index, src, reduce, include_self)

    def nothing(input, dim, index, src):
        if index.size:
            raise NotImplementedError("later")
        return input

    some, none = audit(sums_only, "torch.scatter_reduce"), audit(nothing, "torch.scatter_add")
    assert some and some.unsupported > 20
    assert not none and not none.failures
    assert "nothing was tested" in str(none) and "NotImplementedError: later" in str(none)


@pytest.mark.slow
def test_inconclusive_results_are_counted_apart():
    report = audit(ours("torch.scatter_reduce"), "torch.scatter_reduce", dtypes="bfloat16")
    assert report and report.inconclusive and "inconclusive" in str(report)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_a_flaky_fault_is_one_failure(seed):
    rng = np.random.default_rng(seed)

    def racy(*args, **kwargs):
        return kernels.scatter_reduce(*args, **kwargs, bugs=["lost-updates"] if rng.random() < 0.4 else [])

    (failure,) = audit(racy, "torch.scatter_reduce", count=100).failures
    assert failure.flaky and "repeated-index" in failure.features and elements(failure) <= 8
    assert not failure.case.check(failure.actual)


@pytest.mark.parametrize("shrink", [0, 10, 60])
def test_the_budget_bounds_the_calls(shrink):
    kernel = counting(functools.partial(kernels.scatter_reduce, bugs=["raises-on-larger-src", "overwrote"]))
    report = audit(kernel, "torch.scatter_reduce", count=30, shrink=shrink)
    assert kernel.calls <= 30 + 3 + shrink
    assert {"raised", "overwrote"} <= {failure.cause for failure in report.failures}
    assert shrink or ("shrink=" in str(report) and not any(failure.shrunk for failure in report.failures))


@pytest.mark.parametrize("after", [30, 70])
def test_an_interrupt_prints_what_was_found_and_goes_on_up(after, capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    calls = itertools.count()

    def interrupted(*args, **kwargs):
        if next(calls) == after:
            raise KeyboardInterrupt
        return kernels.scatter_reduce(*args, **kwargs, bugs=["raises-on-larger-src", "overwrote"])

    with pytest.raises(KeyboardInterrupt):
        audit(interrupted, "torch.scatter_reduce")
    printed = capsys.readouterr().err
    assert "interrupted" in printed and "overwrote" in printed and "raised RuntimeError" in printed


def test_progress_goes_to_standard_error(capsys):
    audit(kernels.scatter_add, "torch.scatter_add", count=5, progress=True)
    out, err = capsys.readouterr()
    assert not out and "small calls" in err


@pytest.mark.slow
def test_a_seed_decides_the_report():
    def calls(seed):
        seen = []
        DRAWN.clear()
        audit(lambda *args: seen.append(repr(args)) or args[0], "torch.scatter_add", count=10, seed=seed)
        return seen

    assert calls(0) == calls(0) != calls(1)


def test_a_notebook_gets_a_table_and_figures_and_an_error_stays_text():
    def hostile(input, dim, index, src):
        if src.size > index.size:
            raise ValueError("<script>alert(1)</script>")
        return input

    html = audit(hostile, "torch.scatter_add")._repr_html_()
    assert "<table" in html and html.count("data:image/svg+xml") >= 2
    assert "&lt;script&gt;alert(1)" in html and "<script>alert" not in html


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"count": 0}, "count is 0"),
        ({"shrink": -1}, "shrink is -1"),
        ({"max_updates": 10**9}, "to 10,000,000"),
    ],
)
def test_a_bad_budget_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        audit(kernels.scatter_add, "torch.scatter_add", **arguments)


def test_the_function_comes_first():
    with pytest.raises(TypeError, match="before the op"):
        audit("torch.scatter_add", kernels.scatter_add)
