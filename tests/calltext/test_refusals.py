"""Anything else gets a message with its line and column, and nothing is executed."""

import pickle
import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scatter_ref.calltext import CallTextError, parse
from scatter_ref.calltext.constructors import CONSTRUCTORS
from scatter_ref.calltext.methods import ATTRIBUTES, METHODS
from scatter_ref.calltext.plain import PLAIN_FUNCTIONS
from scatter_ref.catalog import OPS
from scatter_ref.explanation import Explanation


def refusal(text, **options):
    with pytest.raises(CallTextError) as caught:
        parse(text, **options)
    return caught.value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("▸", "no call of an op"),
        ("▸x = [1]", "no call of an op"),
        ("x = tensor([1, 2, ▸..., 9])", "left out"),
        ("x = [0 1 ▸... 9]", "left out"),
        ("x = [1, ▸…, 9]", "left out"),
        ("x = [1 -▸2]", "two values or one sum"),
        ("x = [[1 -▸2]]", "two values or one sum"),
        ("x = [0, 1 -▸2 * 3]", "two values or one sum"),
        ("x = [1.+2.j -▸3.+1.j]", "two values or one sum"),
        ("x = [▸1 2, 3]", "comma"),
        ("x = [[1, 2] [▸3, 4]]", "comma"),
        ("x = ▸[1, 2", "never closed"),
        ("x = ▸array([[1], [2, 3]])", "different lengths"),
        ("x = ▸array([300], dtype=uint8)", "300"),
        ("x = ▸array(['a'])", "booleans, or numbers"),
        ("x = ▸zeros(2, dtype='flot')", "not a dtype"),
        ("x = ▸zeros(2, order='F')", "order"),
        ("x = ▸torch.empty(3)", "other values on each run"),
        ("x = ▸np.random.poisson(3)", "other values on each run"),
        ("x = ▸torch.Tensor(2, 3)", "uninitialised"),
        ("x = ▸torch.zeors(3)", "Did you mean torch.zeros?"),
        ("▸torch.scater_add([1], 0, [0], [1])", "Did you mean torch.scatter_add?"),
        ("▸troch.scatter_add([1], 0, [0], [1])", "Did you mean torch.scatter_add?"),
        ("▸ScatterND([1], [[0]], [1])", "Did you mean onnx.ScatterND?"),
        ("x = [1]\n▸x.scater_add_(0, [0], [1])", "Did you mean scatter_add_?"),
        ("index = [0]\r\n  >>> é = 'é'; torch.gather([1], 0, ▸indx)", "Did you mean index?"),
        ("x = [1, 2]\n▸x.scatter_add(0, [-1], [1])", "PyTorch and Paddle both have"),
        ("x = [1]\n▸x.scatter([0], [1])", "Which is meant?"),
        ("▸paddle.ones([1]).index_reduce(0, [0], [1], 'prod')", "the op paddle.index_reduce"),
        ("▸tf.Variable([1]).scatter_add([0], [1])", "IndexedSlices"),
        ("x = jnp.zeros(2)\n▸x[0] = 1", "x.at[i].set(v)"),
        ("x = tf.zeros([2])\n▸x[[0]] += 1", "cannot be assigned to"),
        ("x = zeros(2)\n▸x[[0]] *= 2", "only a[i] += v"),
        ("y = torch.gather([1], 0, [5])\n▸torch.gather(y, 0, [0])", "line 1 has no result"),
        ("  ▸for i in range(3):\n    pass", "`for` is not call text"),
        ("x = ▸[i for i in range(3)]", "a list comprehension"),
        ("x = ▸lambda: 0", "this kind of expression"),
        ("▸__import__('os').getcwd()", "not support the function __import__"),
        ("x = ▸().__class__", "not support the attribute"),
        ("▸np.load('x.npy')", "not support the function"),
        ("▸from torch import *", "import them by name"),
        ("x = torch.arange(2)\n▸x.gather(0, x.topk(1))", "an op's arguments are arrays"),
        ("x = ▸tf.ones([1], 'int8') + tf.ones([1], 'int16')", "between int16 and int8"),
        ("x = ▸tf.ones([1], 'int16') + tf.ones([1], 'int8')", "between int8 and int16"),
        ("x = ▸1 / 0", "division by zero"),
        ("torch.gather([1], dim=0, dim=▸0)", "twice"),
    ],
)
def test_the_message_points_at_the_cause(text, cause):
    before = text.partition("▸")[0].split("\n")
    error = refusal(text.replace("▸", ""))
    assert cause in error.cause()
    assert (error.line, error.column) == (len(before), len(before[-1]) + 1)
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


@pytest.mark.parametrize(
    "text",
    [
        "zeros(10**12)",
        "zeros((0, 10**12))",
        "arange(0, 1, 1e-12)",
        "eye(10**6)",
        "ones(1).expand(10**12)",
        "torch.ones(1000).repeat(10**9)",
        "tf.constant(0, shape=[10**12])",
        "zeros((10**5, 1), bool) + zeros(10**5, bool)",
        "i = zeros((10**5, 1), int8)\nzeros((1, 1))[i, i.T]",
        "[0] * 10**12",
        "range(10**12)",
        "9**9**9",
        "a = 2**1000\n" + "a = a * a\n" * 50,
        "a = [0] * 1000\n" + "a = [a] * 100\n" * 30,
        "a = [0]\n" + "a = [a]\n" * 3000,
        "tf.scatter_nd([[0]], [1], shape=[10**12])",
        "paddle.scatter_nd([[0]], [1], [10**12])",
        "tf.math.unsorted_segment_sum([1], [0], 10**9)",
        "jax.ops.segment_sum([1], [10**9])",
        "i = zeros((10**5, 1), int8)\nnp.add.at([[0]], (i, i.T), 1)",
        "m = ones((10**5, 1), bool)\ntorch.masked_scatter(m, m.T, m)",
        "onnx.Gather(zeros((1, 10**5), bool), zeros(10**5, int32))",
        "[" * 1000,
        "-" * 100_000 + "1",
        "1+" * 50_000 + "1",
        "zeros(1)" + ".T" * 100,
        "torch.gather([1], 0, [0])\n" * 33,
        "#" * 200_001,
        "x.sum()\n" * 501,
        "a = [0] * 10**5\n" + "assert f(a)\n" * 20,
    ],
    ids=lambda text: text[:40],
)
def test_a_limit_is_enforced_before_the_memory_is_taken(text):
    tracemalloc.start()
    try:
        assert "limit" in refusal(text).cause()
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()


def test_many_allowed_arrays_add_up_to_a_limit():
    assert "in all" in refusal("x = zeros(10**6, bool)\n" * 40).cause()


def test_loaded_arrays_raise_the_limit():
    text = "torch.gather(zeros(2 * 10**6, bool), 0, i)"
    assert parse(text, arrays={"i": np.array([0])})[0].args[0].size == 2 * 10**6


@pytest.mark.parametrize("compare", ["a=", "1", "a=1) + (2", "shape=[10**12]", "a=nothing"])
def test_a_bad_compare_is_named(compare):
    assert "in the compare part" in refusal("tf.scatter_nd([[0]], [1], [2])", compare=compare).cause()


def test_compare_takes_one_call():
    assert "single call" in refusal("torch.gather([1], 0, [0])\n" * 2, compare="dim=0").cause()


ATOMS = """x i 0 1 -1 2 10**12 2**63 1e400 1.5 1j nan True None ... 'sum' [] () [0] [1,0] [[0]] [[0,1],[1,0]]
    [True,False] [None] [[],[0]] float32 bool int bfloat16 slice(None) zeros((0,2)) torch.ones(2,2) array(1)
    jnp.arange(2) uint8(3) ScatterDimensionNumbers((),(0,),(0,)) tf.IndexedSlices([1],[0])""".split()  # noqa: SIM905
KEYWORDS = ["", "", "", "dtype=", "shape=", "axis=", "mode=", "out=", "*"]


def grow(inner):
    arguments = st.lists(st.builds(str.__add__, st.sampled_from(KEYWORDS), inner), max_size=4).map(", ".join)
    methods = [*METHODS, "scatter", "scatter_add_", "put", "at[i].add"]
    return st.one_of(
        st.builds("{}({})".format, st.sampled_from([*OPS, *CONSTRUCTORS, *PLAIN_FUNCTIONS]), arguments),
        st.builds("({}).{}({})".format, inner, st.sampled_from(methods), arguments),
        st.builds("({}).{}".format, inner, st.sampled_from(list(ATTRIBUTES))),
        st.builds("({} {} {})".format, inner, st.sampled_from(["+", "*", "**", "/", "%", ">", ","]), inner),
        st.builds("({})[{}]".format, inner, inner),
        st.builds("[{}, -{}]".format, inner, inner),
    )


def returns_or_raises_our_error(text):
    try:
        calls = parse(text)
    except CallTextError as error:
        assert 1 <= error.line <= len(re.split(r"\r\n|\r|\n", text)) and error.column >= 1
    else:
        assert all(Explanation(call).op.name == call.op for call in calls)


@settings(max_examples=300)
@given(st.recursive(st.sampled_from(ATOMS), grow, max_leaves=8))
def test_fuzzed_expressions(expression):
    returns_or_raises_our_error(f"x = np.ones(2); i = [0]\ny = {expression}\nx[i] = y")


@settings(max_examples=300)
@given(st.sampled_from(list(OPS.values())), st.integers(0, 200), st.integers(0, 5), st.text(max_size=4))
def test_fuzzed_characters(op, start, length, noise):
    text = op.text(op.entry.legend)
    returns_or_raises_our_error(text[:start] + noise + text[start + length :])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("jnp.zeros(3).scatter_nd_add([[0]], [1])", "JAX's arrays have no method"),
        ("tf.zeros([3]).index_add(0, [0], [1])", "TensorFlow's arrays have no method"),
        ("jnp.zeros(3).at[5].power(2)", "power is not supported"),
        ("from torch_scatter import scatter_add\nscatter_add([1], [0])", "takes the target first"),
        ("torch_scatter.scatter_add([1], [0])", "takes the target first"),
    ],
)
def test_another_librarys_op_is_never_taken_for_one_of_the_same_name(text, words):
    assert words in str(refusal(text))
