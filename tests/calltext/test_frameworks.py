"""Views, copies and dtypes are the framework's own, or the text is declined."""

import random
from collections import Counter

import numpy as np
import pytest

from conformance import pasted
from scatter_ref.calltext import CallTextError, parse, read
from scatter_ref.catalog import FRAMEWORKS
from scatter_ref.explanation import Explanation


def value_of_x(text):
    return np.asarray(parse(f"{text}\nnumpy.setitem(x, False, 0)")[-1].args[0])


@pytest.mark.parametrize(
    ("framework", "programs"),
    [
        ("numpy", 25),
        pytest.param("torch", 25, marks=pytest.mark.slow),
        pytest.param("jax", 8, marks=pytest.mark.slow),
    ],
)
def test_random_programs_agree_with_the_real_framework(framework, programs):
    counts, failures = pasted.compare(framework, programs, seed=0)
    assert not failures, "\n\n".join(failures)
    assert counts["values compared"] > 3 * programs


def test_the_comparison_sees_a_wrong_dialect(monkeypatch):
    monkeypatch.setitem(vars(FRAMEWORKS["numpy"]), "dialect", FRAMEWORKS["torch"].dialect)
    lines = ["v0 = np.zeros(2)", "v1 = v0.flatten()", "v1.fill_(1)"]
    with pasted.Worker("conformance.adapters.numpy") as worker:
        assert "is read, but raises" in pasted.mismatch(worker, "numpy", lines, Counter())


def test_a_seed_gives_one_program():
    first, second = (pasted.draw_program("paddle", random.Random(1), Counter()) for _ in range(2))
    assert first == second and len(first) > 3


@pytest.mark.parametrize(
    ("text", "values", "dtype"),
    [
        ("x = torch.zeros(2, 2); x.t().contiguous().fill_(1)", [[0, 0], [0, 0]], "float32"),
        ("x = torch.zeros(1, 2); x.contiguous().fill_(1)", [[1, 1]], "float32"),
        ("x = torch.arange(2); x[0], x[1] = x[1], x[0]", [1, 1], "int64"),
        ("x = torch.zeros(1); torch.index_put_(x, (torch.tensor([0]),), torch.ones(1))", [1], "float32"),
        ("x = (torch.tensor([0.5]).half() * 65536)", [32768], "float16"),
        ("x = torch.tensor([[1, 9], [7, 2]]).topk(1).indices.data", [[1], [0]], "int64"),
        ("x = np.array([4, 5, 6]); x = x[x > 4][[1, 1]]", [6, 6], "int64"),
        ("x = np.array(np.zeros((2, 2)).T); x.reshape(-1)[0] = 1", [[0, 0], [0, 0]], "float64"),
        ("x = paddle.zeros([1, 2]); x.flatten().fill_(1)", [[1, 1]], "float32"),
        ("x = paddle.zeros([1]); x.to('float32').fill_(1)", [0], "float32"),
        ("x = paddle.zeros([1]); x.to(paddle.float32).fill_(1)", [1], "float32"),
        ("x = paddle.zeros([1], dtype=float)", [0], "float64"),
        ("y = paddle.zeros([1]); x = y.expand([2]); y.fill_(1)", [0, 0], "float32"),
        ("v = tf.Variable([1, 2]); x = v[:1]; v.scatter_nd_add([[0]], [5])", [1], "int32"),
        ("x = tf.argmax([[1, 3], [4, 2]])", [1, 0], "int64"),
        ("x = tf.constant([51], tf.uint8) / 102", [0.5], "float32"),
        ("x = jnp.zeros(1, jnp.float64)", [0], "float32"),
        ("x = Array([1.], dtype=float64)", [1], "float64"),
        ("x = jax.ops.segment_sum(np.array([1]), np.array([0]))", [1], "int32"),
        ("x = jnp.put(jnp.zeros((2, 2), int), [-4, 9], [7, 8], inplace=False)", [[7, 0], [0, 8]], "int32"),
        ("x = jnp.put_along_axis(jnp.zeros((2, 2), int), [[1, 5]], 3, 0, False)", [[0, 0], [3, 0]], "int32"),
        ("x = jnp.add.at(jnp.zeros(2), jnp.array([1, 1, 2]), 2, inplace=False)", [0, 4], "float32"),
        ("v = tf.Variable([1]); x = tf.cast(v, tf.int32); v.scatter_nd_add([[0]], [5])", [6], "int32"),
        ("x = 2 // tf.constant([0.1])", [20], "float32"),
        ("x = np.zeros((1, 1)); x[jnp.array(0)][0] = 7", [[7]], "float64"),
        ("x = jnp.arange(5)[jnp.array([1, 21, -21])]", [1, 4, 0], "int32"),
        ("x = jnp.eye(2)[jnp.array([0, 1]), 7]", [0, 1], "float32"),
        ("tags = torch.tensor([3, 4]); x = tags * (tags > 3)", [0, 4], "int64"),
        ("x = jnp.array([3, 4]) + jnp.ones(2, jnp.float16)", [4, 5], "float16"),
        ("index = torch.tensor([0, 1]); x = torch.zeros(index.max().item() + 1)", [0, 0], "float32"),
        ("x = np.ones((2, 3), np.uint8)[:, ::2] > -1", [[1, 1], [1, 1]], "bool"),
        ("x = 300 <= np.ones((2, 3), np.int8)[:, ::2]", [[0, 0], [0, 0]], "bool"),
        ("import numpy\nx = numpy.zeros(1); numpy.add.at(x, [0], 1)", [1], "float64"),
        ("x = numpy.zeros(1); numpy.add.at(x, [0], 1)", [1], "float64"),
        ("x = np.zeros(1); np.asarray(x)[0] = 1", [1], "float64"),
        ("x = torch.full([1], np.int32(1))", [1], "int64"),
        ("x = torch.eye(2)[[[0, 1], [0, 0]]]", [1, 0], "float32"),
        ("y = paddle.eye(2); z = y.t(); z.contiguous(); z.fill_(5); x = y", [[1, 0], [0, 1]], "float32"),
        ("x = paddle.to_tensor([np.float64(1)])", [1], "float32"),
        ("x = paddle.full([1], np.float64(1))", [1], "float32"),
        ("x = paddle.ones([1], 'float16') + 1", [2], "float16"),
        ("x = paddle.ones([2, 1]).reshape([0])", [1, 1], "float32"),
        ("x = paddle.ones([2]).unsqueeze([0, 0])", [[[1, 1]]], "float32"),
        ("x = paddle.ones([1, 1]).repeat(2)", [[1, 1]], "float32"),
        ("x = tf.zeros([1], float)", [0], "float32"),
        ("x = tf.stack([tf.constant(1, tf.int8), 2])", [1, 2], "int8"),
        ("x = tf.constant([np.int64(1), 2])", [1, 2], "int32"),
        ("x = tf.constant([2**40])", [2**40], "int64"),
        ("x = tf.constant([1]) / 2", [0.5], "float64"),
        ("x = jnp.array([jnp.int8(1), 2])", [1, 2], "int8"),
        ("x = torch.tensor([5, 1, 9]).topk(1, largest=False).indices", [1], "int64"),
        ("x = onnx.zeros(1, 1); np.asarray(x)[0] = 1", [[1]], "float64"),
        ("x = tf.range(1, limit=6, delta=2)", [1, 3, 5], "int32"),
        ("x = np.stack([[1], [2]], axis=1)", [[1, 2]], "int64"),
        ("x = [0, 0]; y = x; y[1] = 2; y[0] += 1.5", [1.5, 2], "float64"),
        ("x = [[0]] * 2; x[0][0] = 3; x[:1] = []", [[3]], "int64"),
    ],
)
def test_exact(text, values, dtype):
    np.testing.assert_array_equal(value_of_x(text), np.array(values, dtype), strict=True)


@pytest.mark.parametrize(
    "text",
    [
        "x = torch.zeros(2, 3).t().view(-1)",
        "x = torch.zeros(2, 3).t().clone(); x.reshape(-1).fill_(1)",
        "x = torch.zeros(2, 3).t().cuda().view(-1)",
        "x = torch.arange(3)[::-1]",
        "x = torch.ones(3).topk(1)[1]",
        "x = torch.ones(2); x.index_add_(0, [1, 0], x)",
        "x = 1 - torch.tensor([True])",
        "x = torch.tensor([1]) - torch.tensor([True])",
        "x = torch.tensor([1]) * np.ones(1, np.float32)",
        "x = tf.constant([1]) * tf.constant([True])",
        "x = max(torch.tensor([[1, 2]]))",
        "x = paddle.to_tensor([1], dtype=float)",
        "x = paddle.ones([1]).to('double')",
        "x = paddle.to_tensor([1]) * paddle.to_tensor([True])",
        "x = np.arange(3, dtype=bool)",
        "x = torch.ones(1).astype(float)",
        "x = -torch.ones(1, dtype=torch.uint16)",
        "x = torch.ones(1, 1).transpose([1, 0])",
        "x = torch.ones(2).size",
        "x = torch.arange(3, 1)",
        "x = torch.ones(1, 1).squeeze(dim=0, axis=1)",
        "x = paddle.ones([1]).copy()",
        "x = paddle.ones([]); x.reshape([1]).fill_(2)",
        "x = paddle.stack([paddle.ones([1]), paddle.ones([1], 'int32')])",
        "x = paddle.ones([1], 'int8') * paddle.ones([1], 'int8')",
        "x = tf.ones([1]).reshape(1)",
        "x = tf.stack([tf.ones([1]), tf.ones([1], tf.int32)])",
        "x = -tf.ones([1], tf.uint8)",
        "x = tf.range(3, 1, 1)",
        "x = tf.ones([2])[tf.constant([0])]",
        "x = tf.ones([2])[[True, False]]",
        "x = jnp.ones(1).unsqueeze(0)",
        "x = jnp.ones(1); np.add.at(np.asarray(x), 0, 1)",
        "x = jnp.arange(3, dtype=bool)",
        "x = jnp.ones(2)[[0]]",
        "x = np.zeros((2, 2)); np.put_along_axis(x.T, np.array([1]), 5, None)",
        "x = jnp.array([1]) // 0",
        "import jax\nx = np.zeros(2).at[0].set(1)",
        "x = np.int64(0).astype('int32'); x.put([0], [8])",
        "x = tf.constant([1.5], tf.int32)",
        "x = tf.constant([1]); x.scatter_nd_add([[0]], [1])",
        "x = jnp.put(jnp.zeros(2), [0], [1])",
        "x = paddle.zeros([2, 3]); x.t()[paddle.to_tensor([0])] = 1",
        "import torch\nx = torch.zeros_like(np.zeros(2))",
        "x = np.zeros(2).unsqueeze(0)",
        "import torch\nx = np.zeros(2).index_fill(0, [0], 1)",
    ],
)
def test_declined(text):
    with pytest.raises(CallTextError, match="scatter-ref run"):
        value_of_x(text)


def test_an_item_of_a_list_is_assigned_and_is_also_a_call():
    calls = parse("i = [0, 0]\ni[1] = 2\nnp.add.at([0, 0, 0], i, 1)")
    assert [Explanation(call).result.tolist() for call in calls] == [[0, 2], [1, 0, 1]]


@pytest.mark.parametrize("function", ["torch.array", "np.tensor", "paddle.array", "tf.array", "jnp.tensor"])
def test_a_function_that_the_framework_lacks_is_read_with_a_notice(function):
    (notice,) = read(f"torch.gather({function}([1]), 0, [0])").notices
    assert f"has no {function}" in notice.text
