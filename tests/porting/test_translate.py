"""Ports are run on NumPy and onnxruntime here. `make conformance` runs all six targets."""

import ast
import subprocess
import sys

import numpy as np
import pytest

import scatter_ref as sr
from conformance.answers import Refused
from conformance.ported.checks import check_op
from conformance.ported.running import run
from scatter_ref.calltext import parse
from scatter_ref.catalog import OPS
from scatter_ref.catalog.call import Call
from scatter_ref.cli import main
from scatter_ref.porting import equivalents
from scatter_ref.porting.targets import WRITERS

ADDRESSED_OTHERWISE = (
    "masked_",
    "slice_scatter",
    "select_scatter",
    "diagonal_scatter",
    "lax",
    "TensorScatter",
)
PORTABLE = [op for op in OPS if OPS[op].entry.fit and not any(word in op for word in ADDRESSED_OTHERWISE)]


def translated(text, to):
    (call,) = parse(text)
    return sr.translate(call.op, *call.args, to=to, **call.kwargs)


def functions(source):
    names = {}
    exec(source, names)
    return names


def ask(request):
    try:
        with np.errstate(all="ignore"):
            return np.array(run(request))
    except Exception as error:
        return Refused(type(error).__name__, str(error))


@pytest.mark.parametrize("to", ["numpy", "onnx"])
@pytest.mark.parametrize("op", PORTABLE)
def test_ports_and_their_notes_hold_for_other_sizes_and_dtypes(op, to):
    outcomes = list(check_op(op, to, ask, count=4))
    assert [report for _, report in outcomes if report] == []
    assert ("runs", "") in outcomes or (op, to) in [("tf.scatter_div", "onnx"), ("jax.at.divide", "onnx")]


@pytest.mark.parametrize(
    "text",
    [
        "torch.getitem([[10, 11], [20, 21]], ([-1], slice(1, 1)))",
        "torch.setitem([[10, 11], [20, 21]], ([-1], slice(1, 1)), 5)",
    ],
)
def test_a_call_that_hides_the_ops_bounds_is_not_ported(text):
    with pytest.raises(sr.ScatterError, match="selects nothing"):
        translated(text, "numpy")


def test_a_wrong_port_is_caught():
    def overwriting(request):
        request.kwargs["code"] = request.kwargs["code"].replace("np.add.at", "np.maximum.at")
        return ask(request)

    assert "failure" in dict(check_op("torch.scatter_add", "numpy", overwriting, count=2))


def test_a_port_that_is_wrong_only_in_another_dtype_is_caught():
    def flooring(request):
        request.kwargs["code"] = request.kwargs["code"].replace("result / count", "result // count")
        return ask(request)

    # With no random calls, only the legend's integers are ported.
    assert "failure" in dict(check_op("torch.scatter_reduce", "numpy", flooring, count=0))


@pytest.mark.parametrize("to", WRITERS)
@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize("reduce", ["assign", "add", "amin", "amax"])
def test_the_basic_reductions_port_everywhere(reduce, include_self, to):
    x, index, values = np.ones((2, 3), "float32"), [[1, 1, 0]], np.ones((1, 3), "float32")
    port = sr.translate("paddle.put_along_axis", x, index, values, 0, reduce, include_self, to=to)
    function = ast.parse(port.code).body[-1]
    names = [argument.arg for argument in function.args.args]
    assert (function.name, names) == ("ported", [] if to == "onnx" else ["arr", "indices", "values"])


@pytest.mark.parametrize("op", PORTABLE)
def test_every_portable_op_has_equivalents(op):
    sources = equivalents(OPS[op])
    assert len(sources) == len(WRITERS.keys() - {OPS[op].entry.framework.name}) or "div" in op
    assert OPS[op].entry.framework.title not in sources
    modes = len(parse(OPS[op].text(OPS[op].entry.legend)))
    for source in sources.values():
        assert (
            len({node.name for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)}) == modes
        )


def test_ports_of_integer_legends_hold_for_floats():
    mean = functions(equivalents(OPS["torch.scatter_reduce"])["NumPy"])["ported_include_self_true"]
    assert mean(np.array([[0.0]]), np.array([[0]]), np.array([[1.0]])).tolist() == [[0.5]]
    total = functions(equivalents(OPS["jax.ops.segment_sum"])["NumPy"])["ported"]
    assert total(np.array([[0.5]]), np.array([0])).tolist() == [[0.5], [0], [0], [0]]


@pytest.mark.parametrize(
    ("text", "to", "line"),
    [
        ("torch.index_fill([1], 0, [0], 7)", "tf", "# input: float32, float64, int32 or int64"),
        ("torch.index_fill([1.0], 0, [0], 0.5)", "tf", "# input: float32 or float64"),
        ("jax.ops.segment_max([1], [0], 2)", "numpy", "# data: int32 or int64"),
        ("torch.index_add(array([1], dtype='int8'), 0, [0], [1])", "paddle", "# input: int8"),
        ("numpy.setitem([1.0], [0], array([2]))", "torch", "# values: int64"),
        ("numpy.setitem([1], array([0], dtype='uint8'), [2])", "torch", "# index: uint8"),
        ("tf.math.unsorted_segment_sum([1], [0], 4)", "jax", "num_segments = 4"),
        ("paddle.scatter_nd([[0, 1]], [5], [3, 4])", "tf", "shape = (3, 4)"),
        ("tf.scatter_nd([[0, 1]], [5], [3, 4])", "onnx", "<int64[2] shape = {3, 4}, int32 zero = {0}>"),
    ],
)
def test_the_code_names_its_dtypes_and_sizes(text, to, line):
    assert line in map(str.strip, translated(text, to).code.splitlines())


def test_each_mode_of_a_legend_is_ported_under_its_call():
    source = equivalents(OPS["paddle.scatter"])["NumPy"]
    assert "# paddle.scatter(x, index, updates, overwrite=False)\ndef ported_overwrite_false(" in source
    names, arrays = functions(source), (np.array([9, 9]), np.array([0, 0]), np.array([1, 2]))
    assert names["ported_overwrite_true"](*arrays).tolist() == [2, 9]
    assert names["ported_overwrite_false"](*arrays).tolist() == [3, 9]


def test_paddle_is_given_a_factor_as_a_tensor():
    code = translated(f"torch.index_add([0], 0, [0], [7], alpha={2**53 + 1})", "paddle").code
    assert f"source = source * paddle.to_tensor({2**53 + 1}, dtype=source.dtype)" in code


def test_a_native_op_is_used_where_one_fits():
    port = translated("onnx.ScatterND([1.0, 2.0], [[0], [0]], [3.0, 4.0], reduction='add')", "torch")
    assert (
        port.code.splitlines()[-1]
        == "    return data.index_put(indices.unbind(-1), updates, accumulate=True)"
    )


def test_a_negative_index_beside_a_new_axis_still_wraps():
    port = translated("numpy.multiply.at([1, 2, 3], ([-3, 2], None), [[5]])", "torch")
    assert "numbers[" in port.code


@pytest.mark.parametrize(
    ("text", "to", "topics"),
    [
        ("torch.scatter([1.0, 2.0], 0, [0], [3.0])", "numpy", ["Bad index", "Order"]),
        ("torch.scatter_add([1, 2], 0, [0], [3])", "tf", []),
        ("torch.scatter_reduce([1.0], 0, [0], [3.0], 'amax')", "tf", ["NaN"]),
        ("torch.scatter_reduce([1], 0, [0], [3], 'amax')", "tf", ["NaN"]),
        ("tf.scatter_min([[1.0]], [0], [[3.0]])", "torch", ["NaN", "Signed zero"]),
        ("jax.ops.segment_sum(array([1.0], dtype='float16'), [0], 1)", "onnx", ["Rounding"]),
    ],
)
def test_notes_name_what_differs(text, to, topics):
    notes = translated(text, to).notes
    assert [note.partition(":")[0] for note in notes] == topics
    assert all(" Input: " in note for note in notes)


@pytest.mark.parametrize(
    ("text", "to", "words"),
    [
        ("torch.masked_scatter([1, 2], [True, False], [5])", "tf", "mask"),
        ("torch.slice_scatter([1, 2], [5], 0, 0, 1)", "jax", "no index array"),
        ("tf.scatter_div([8.0], [0], [2.0])", "torch", "divides"),
        ("tf.scatter_div([8], [0], [2])", "numpy", "truncates"),
        ("jax.at.add([1], [0], array([0.5]))", "numpy", "clamped"),
        ("torch.index_add([1j], 0, [0], [2j])", "onnx", "complex64"),
    ],
)
def test_a_call_with_no_faithful_port_is_refused(text, to, words):
    with pytest.raises(sr.ScatterError, match=words) as refusal:
        translated(text, to)
    assert refusal.value.rule == "portable"


def test_a_bad_call_keeps_its_own_rule_and_a_misspelt_target_gets_a_suggestion():
    with pytest.raises(sr.ScatterError, match="index-in-range"):
        translated("torch.scatter([1], 0, [5], [2])", "tf")
    with pytest.raises(sr.ScatterError, match=r"known-target.*paddle"):
        translated("torch.scatter([1], 0, [0], [2])", "padle")


def test_translating_changes_no_input_and_imports_no_framework():
    program = """
import sys, numpy as np, scatter_ref as sr
a = np.zeros(2)
for to in ("torch", "paddle", "tf", "onnx", "jax", "numpy"):
    str(sr.translate("numpy.add.at", a, [0], [1.0], to=to))
print(a.tolist(), {"torch", "paddle", "tensorflow", "onnx", "jax"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[0.0, 0.0] set()\n"


def test_the_command_prints_a_module_that_runs(capsys):
    assert main(["translate", "torch.scatter_add([1, 2], 0, [1, 1], [3, 4])", "--to", "NumPy"]) == 0
    names = functions(printed := capsys.readouterr().out)
    assert names["ported"](np.array([1, 2, 3]), np.array([2, 2]), np.array([5, 6, 7])).tolist() == [1, 2, 14]
    assert "# Bad index: " in printed


def test_an_ellipsis_of_no_axes_does_not_take_those_of_the_slices_after_it():
    names, x = {}, np.zeros((1, 2, 3))
    exec(sr.translate("numpy.add.at", x, ([0], ..., 1, slice(None)), 5.0, to="numpy").code, names)
    assert names["ported"](x, np.array([0])).tolist() == [[[0, 0, 0], [5, 5, 5]]]


def test_a_dropping_gather_of_booleans_runs_in_onnxruntime():
    port = translated("tf.gather_nd([True, True], [[5], [1]], bad_indices_policy='IGNORE')", "onnx")
    request = Call("onnx", (np.array([True, True]), np.array([[5], [1]])), {"code": port.code})
    assert ask(request).tolist() == [False, True]
