"""What must hold for every op in the catalog."""

import copy
import doctest
import functools
import subprocess
import sys
import zlib

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.calltext import parse
from scatter_ref.catalog import FRAMEWORKS, OPS, find
from scatter_ref.catalog.samples import sample
from scatter_ref.core.shared_rules import out_fits
from scatter_ref.explanation import Explanation
from scatter_ref.testing import cases

each_op = pytest.mark.parametrize("op", OPS.values(), ids=OPS)


def assert_identical(got, want, context):
    assert (got.shape, got.dtype) == (want.shape, want.dtype), context
    assert repr(got.tolist()) == repr(want.tolist()), context


@each_op
def test_name_is_the_attribute_path(op):
    assert functools.reduce(getattr, op.name.split("."), sr).__wrapped__ is op.lowering


@each_op
def test_each_rule_is_broken_by_its_example(op):
    assert len({rule.id for rule in op.entry.rules}) == len(op.entry.rules) > 0
    for rule, text in op.entry.rules.items():
        (call,) = parse(op.text(text))
        error = Explanation(call).error
        assert error is not None, text
        assert (error.op, error.rule) == (op.name, rule.id)
        assert op.sentence(rule).replace("`", "") in str(error)


@each_op
def test_docstring_has_examples_that_hold(op):
    test = doctest.DocTestParser().get_doctest(op.doc, {"sr": sr, "np": np}, op.name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted and not failed


@each_op
def test_legend_shows_this_op(op):
    calls = parse(op.text(op.entry.legend))
    assert {call.op for call in calls} == {op.name}
    assert all(Explanation(call).error is None for call in calls)


@each_op
def test_counterpart_tells_overwrite_from_accumulate(op):
    plan = Explanation(parse(op.text(op.entry.legend))[0]).plan
    is_one_block = op.name in ("onnx.TensorScatter", "jax.lax.dynamic_update_slice")
    if plan.is_gather or plan.address.style in ("view", "mask") or is_one_block:
        assert op.entry.counterpart is None
        return
    calls = parse(op.text(op.entry.counterpart))
    overwrite, accumulate = map(Explanation, calls)
    assert op.name in {call.op for call in calls}
    assert overwrite.plan.reduction.overwrites
    assert not accumulate.plan.reduction.overwrites
    assert overwrite.trace.counts.max() > 1 and overwrite.trace.counts.min() == 0
    assert np.array_equal(overwrite.trace.counts, accumulate.trace.counts)
    assert not np.array_equal(overwrite.result, accumulate.result)


@each_op
@pytest.mark.parametrize("edges", [False, True])
def test_op_equals_its_plain_loop(op, edges):
    rng = np.random.default_rng(zlib.crc32(op.name.encode()))
    for _ in range(60):
        call = sample(op.name, rng, edges)
        untouched = repr(call)
        with np.errstate(all="ignore"):
            want = np.asarray(op.entry.loop(*call.args, **call.kwargs))
        assert_identical(Explanation(call).result, want, call)
        assert repr(call) == untouched
        args = copy.deepcopy(call.args)
        returned = op.run(args, call.kwargs)
        assert_identical(args[0] if op.in_place else returned, want, call)


@each_op
def test_a_twin_writes_in_place_what_its_op_returns(op):
    if op.entry.twin_of:
        assert op.in_place and not OPS[op.entry.twin_of].in_place


@each_op
def test_an_op_that_takes_out_fills_it(op):
    call = parse(op.text(op.entry.legend))[0]
    assert ("out" in call.parameters) == (out_fits in op.entry.rules)
    if "out" in call.parameters:
        out = np.zeros_like(call.run())
        functools.reduce(getattr, op.name.split("."), sr)(*call.args, **call.kwargs, out=out)
        assert_identical(out, call.run(), call)


def test_every_framework_is_exported():
    assert set(FRAMEWORKS) <= set(sr.__all__)


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (np.add.at, "numpy.add.at"),
        (np.maximum.at, "numpy.maximum.at"),
        (np.put_along_axis, "numpy.put_along_axis"),
        (np.ndarray.put, "numpy.put"),
        (sr.torch.scatter_, "torch.scatter_"),
        (sr.torch.gather, "torch.gather"),
    ],
)
def test_an_op_is_found_by_its_function(function, name):
    assert find(function).name == name


def test_every_tool_takes_the_frameworks_own_function():
    args = np.array([10, 20]), [1, 1], [2, 3]
    assert sr.explain(np.add.at, *args).result.tolist() == [10, 25]
    assert sr.check(np.add.at, *args, actual=[10, 25])
    assert sr.translate(np.add.at, *args, to="jax").code == sr.translate("numpy.add.at", *args, to="jax").code
    assert {case.op for case in cases(np.ndarray.put)} == {"numpy.put"}


@pytest.mark.parametrize(
    ("function", "message"), [(np.divide.at, "no such op"), (np.zeros(2).put, "bound to an array")]
)
def test_another_function_is_refused(function, message):
    with pytest.raises(sr.ScatterError, match=message):
        find(function)


def test_importing_and_finding_load_numpy_alone():
    program = """
import contextlib, sys
before = set(sys.modules)
import scatter_ref as sr
with contextlib.suppress(sr.ScatterError):
    sr.check(print, actual=0)
assert "numpy.random" not in sys.modules
print(*sorted({name.partition(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == [
        "numpy",
        "scatter_ref",
    ]
