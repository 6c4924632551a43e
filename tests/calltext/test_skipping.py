"""What a paste holds besides its calls is skipped and said, unless it might change the answer."""

import warnings

import numpy as np
import pytest

from scatter_ref.calltext import CallTextError, parse, parse_value, read
from scatter_ref.cli import main
from scatter_ref.explanation import Explanation

START = "x = torch.zeros(3); a = np.zeros(3); i = [1]\n"
USE = "\ntorch.index_add(x, 0, i, a[:1].astype(float32) + 5)"


def last(text):
    return Explanation(parse(text)[-1]).result.tolist()


def said(text):
    return [str(notice) for notice in read(text).notices]


def declined(text):
    with pytest.raises(CallTextError) as caught:
        parse(text)
    return str(caught.value)


@pytest.mark.parametrize(
    "lines",
    [
        "total = (x - 1).sum()",
        "loss = x.sum(); loss.backward()",
        "print(f'{np.sum(a)} {x.mean().item()}')",
        "model = Net(x.shape[0], len(a))",
        "assert torch.allclose(x, x)",
        "squares = [i * i for i in range(3)]",
        "def unused(x):\n    return x.scatter_(0, i, 1)",
        "for step in range(3):\n    print(step, x.sum())",
        "plt.scatter([1], [2])",
        "y = x.clone(); y.mul_(2)",
        "j = jnp.zeros(2); helper(j)",
        "!pip install torch",
        "Traceback (most recent call last):\n  File 'a.py', line 1\n    x.fill_(9)\nRuntimeError: it's (bad",
        "-" * 40 + "\nIndexError    Traceback (most recent call last)\n----> 1 x.fill_(9)\n\nIndexError: no",
    ],
)
def test_an_unrelated_line_is_skipped_and_listed(lines):
    assert last(START + lines + USE) == [0, 5, 0]
    assert any(" 2" in notice and "skipped" in notice for notice in said(START + lines + USE))


@pytest.mark.parametrize(
    "lines",
    [
        "x.mul_(2)",
        "x += 1",
        "x = x.exp()",
        "x.data = x + 1",
        "del x",
        "helper(x)",
        "helper([x[1:]])",
        "y = x.narrow(0, 0, 1); y.add_(1)",
        "y = x.numpy(); y.fill(1)",
        "y = x.cuda(); y.fill_(1)",
        "add = x.add_; add(1)",
        "i.append(2)",
        "a.sort()",
        "np.ones(3).conj(a)",
        "np.add(a, 1, a)",
        "np.random.shuffle(a)",
        "torch.exp(x, out=x)",
        "torch.nn.functional.relu(x, True)",
        "step = torch.optim.SGD([x]).step; step()",
        "store = {'x': x}; store['x'].add_(1)",
        "for row in [x]:\n    row.add_(1)",
        "for i in range(3):\n    pass",
        "if flag:\n    x = torch.ones(3)",
        "def bump():\n    x.add_(1)\nbump()",
        "def bump():\n    global i\n    i = [2]\nbump()",
        "print(i := [2])",
        "torch.set_default_dtype(torch.float64)",
        "jax.config.update('jax_enable_x64', True)",
        "exec('x += 1')",
    ],
)
def test_a_line_that_might_change_the_answer_is_declined(lines):
    message = declined(START + lines + USE)
    assert (
        "line 2" in message or "line 4" in message or "line 5" in message or "earlier line wrote" in message
    )
    assert "scatter-ref run" in message or "no value named" in message


@pytest.mark.parametrize(
    "lines",
    [
        "x.scater_add_(0, i, x)",
        "np.negative.at(a, i)",
        "other[i] = 1",
        "for k in i:\n    a[k] += 1",
        "def f(t):\n    return t.scatter(0, i, 1)\nf(torch.ones(3))",
        "jax.vmap(jax.ops.segment_sum)(a, i)",
        "y = x.scatter(0, i, 1) if flag else x",
    ],
)
def test_a_scatter_that_cannot_be_read_is_never_passed_over(lines):
    assert declined(f"{START}torch.gather(x, 0, i)\n{lines}").startswith(("line 3", "line 5"))


def test_a_call_counts_though_the_rest_of_its_line_is_skipped():
    assert last("print(torch.ones(2).index_fill(0, [0], 4).sum())") == [4, 1]
    assert last("torch.equal(torch.ones(2).index_fill(0, [0], 4), other)") == [4, 1]


def test_prose_and_output_around_fences_are_skipped():
    text = (
        "It doesn't work (at all:\n```py\nx = torch.zeros(2)\n```\nfor example, x = this.\nx[0] = 3\n"
        "```\nx.index_fill(0, [1], 4)\n```\n```text\nWrong: 4 4\n```"
    )
    assert last(text) == [3, 4]
    assert said(text) == [
        "line 1: skipped, as prose",
        "line 5: skipped, as prose",
        "line 11: skipped, as output",
    ]
    assert "syntax" in declined("```\ntorch.gather([1], 0, [0])\n```\n```\nx = 1 +\n```")


@pytest.mark.parametrize(
    "text",
    [
        "with tf.device('/CPU:0'):\n    x = [1, 2]\n    tf.scatter_nd([[1], [0]], x, [2])",
        ">>> with torch.no_grad():\n...     torch.gather([1, 2], 0,\n...         [1, 0])\n...\n[2, 1]",
        "  if __name__ == '__main__':\n\n      np.add.at([1, 0], [0, 1], 1)",
        "f = jax.jit(jax.ops.segment_sum, static_argnames='num_segments')\nf([1, 2], [1, 0], 2)",
    ],
)
def test_a_block_or_a_wrapper_that_changes_nothing_is_read(text):
    assert (last(text), said(text)) == ([2, 1], [])


def test_jit_needs_its_static_arguments():
    assert "num_segments must be a static" in declined("jax.jit(jax.ops.segment_sum)([1], [0], 2)")


@pytest.mark.parametrize(
    "shown",
    [
        ">>> w\ntensor([0.2500,\n        0.7500])",
        ">>> print('w =', w)\nw = tensor([0.2500, 0.7500])",
        ">>> print(f'{w=}')\nw=tensor([0.2500, 0.7500])",
        "In [2]: w\nOut[2]: tensor([0.2500, 0.7500])",
        "(Pdb) p w\ntensor([0.2500, 0.7500], device='cuda:0')",
        ">>> print(w)\n[0.25 0.75]",
    ],
)
@pytest.mark.parametrize("made", ["", "w = torch.rand(2)", "w = model(data)", "w = torch.ones(2); train(w)"])
def test_printed_values_are_used(made, shown):
    text = f">>> {made}\n{shown}\n>>> torch.gather(w * 2, 0, [1, 0])"
    assert last(text) == [1.5, 0.5]
    assert "w takes the values printed" in said(text)[-1] and "stand in" not in str(said(text))


def test_a_known_value_keeps_the_digits_that_its_print_lost():
    text = ">>> w = np.array([1 / 3])\n>>> w\narray([0.33333333])\n>>> torch.gather(w, 0, [0])"
    assert (last(text), said(text)) == ([1 / 3], [])


@pytest.mark.parametrize(
    "text",
    [
        "x = torch.ones(1)\nprint('x =', x)\nx = tensor([9.])\nx.gather(0, [0])",
        ">>> x = torch.ones(1)\n>>> show()\nx = tensor([9.])\n>>> x.gather(0, [0])",
        ">>> x = torch.ones(1); print('x =', x * 9)\nx = tensor([9.])\n>>> x.gather(0, [0])",
    ],
)
def test_a_printed_assignment_is_not_code(text):
    assert last(text) == [1]


RANDOM = {
    "torch.rand(2, 3)": "float32",
    "torch.randn((2, 3), dtype=torch.half)": "float16",
    "torch.randint(1, 5, (2, 3))": "int64",
    "torch.randint(5, size=(2, 3), generator=g)": "int64",
    "torch.rand_like(torch.ones(2, 3).double())": "float64",
    "torch.randperm(6).view(2, 3)": "int64",
    "paddle.randint(0, 5, [2, 3])": "int64",
    "paddle.rand([2, 3], 'float64')": "float64",
    "np.random.rand(2, 3)": "float64",
    "np.random.default_rng(0).integers(5, size=(2, 3))": "int64",
    "tf.random.uniform([2, 3], maxval=5, dtype=tf.int32, seed=1)": "int32",
    "tf.random.normal([2, 3])": "float32",
    "jax.random.randint(jax.random.split(jax.random.key(0))[1], (2, 3), 0, 5)": "int32",
}


@pytest.mark.parametrize(("made", "dtype"), RANDOM.items())
def test_a_random_constructor_gets_a_seeded_stand_in(made, dtype):
    text = f"torch.gather({made}, 0, [[0]])"
    first, second = (parse(text)[0].args[0] for _ in range(2))
    assert (first.shape, first.dtype) == ((2, 3), dtype) and np.array_equal(first, second)
    assert len(np.unique(first)) > 1 and np.all(np.abs(first) <= 5)
    assert "seeded values stand in" in said(text)[0]


@pytest.mark.parametrize(
    "made", ["torch.rand(10**12)", "torch.randperm(10**12)", "np.random.normal(size=10**12)"]
)
def test_a_stand_in_keeps_to_the_limits(made):
    assert "limit" in declined(f"torch.gather({made}, 0, [0])")


def test_stand_ins_have_no_ties_for_topk_to_decline():
    assert len(last("x = torch.rand(200); x.gather(0, x.topk(199).indices)")) == 199


def test_an_imported_constructor_is_code_after_any_print():
    assert last("from torch import tensor\nprint('x =', 0)\nx = tensor([9])\nx.gather(0, [0])") == [9]


def test_a_stand_in_is_no_output_to_judge():
    with pytest.raises(CallTextError, match="other values on each run"):
        parse_value("torch.rand(3)")


def test_the_command_line_says_the_notices(capsys):
    assert main(["explain", "--json", "x = torch.rand(2)\nx.sum()\nx.gather(0, [0])"]) == 0
    assert capsys.readouterr().err.splitlines() == [
        "note: line 1: seeded values stand in for torch.rand, so your values will differ",
        "note: line 2: skipped, as call text does not support the method sum",
    ]


def test_a_notice_has_the_whole_reason_and_no_remedy():
    assert said(START + "zeros(2, dtype='a. b; c')" + USE) == ["line 2: skipped, as 'a. b; c' is not a dtype"]


def test_an_onnx_node_is_told_the_call_to_write():
    text = 'node = onnx.helper.make_node("ScatterElements", inputs=["x", "i", "v"], outputs=["y"], axis=1)'
    assert declined(text).endswith("write onnx.ScatterElements(x, i, v, axis=1)")
    inputs = "x = np.zeros((1, 2))\ni = np.array([[1]])\nv = np.ones((1, 1))"
    (call,) = parse(f"{text}\n{inputs}\n{declined(text).rpartition('write ')[2]}")
    assert call.run().tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("value", "what"),
    [
        ("torch.cat([x, x])", "the function torch.cat"),
        ("(x > 1) & (x < 4)", "the operator `&`"),
        ("x.tril()", "the method tril"),
        ("[n for n in x]", "a list comprehension"),
    ],
)
def test_a_value_that_is_not_computed_is_told_what_to_write(value, what):
    text = "x = torch.arange(2)\ni = {}\nx.gather(0, i)"
    assert f"call text does not support {what}. Replace it with the values" in declined(text.format(value))
    assert parse(text.format("[1, 0]"))[0].run().tolist() == [1, 0]


@pytest.mark.parametrize("prose", ["I'm new to this.", "Why does this fail?", "It fails (on my laptop)"])
def test_a_post_without_fences_is_told_what_to_delete(prose):
    code = "torch.gather([5, 6], 0, [1])"
    assert "If this line is prose or output, delete it" in declined(f"{prose}\n{code}")
    assert len(parse(f"{prose}\n```\n{code}\n```")) == 1
    assert "prose" not in declined(code[:-1])


@pytest.mark.parametrize(
    "text",
    [
        "jax.vmap(f)",
        "x = np.sum([1])",
        "x = jnp.cos([1])",
        "x = jnp.zeros(1).longs()",
        "tf.tensor_scatter_nd_update(tensor, [[0]], [1])",
        "tensor.scatter_nd_add([[0]], [1])",
    ],
)
def test_nothing_is_suggested_that_does_not_exist_or_fit(text):
    assert "Did you mean" not in declined(text) and "torch" not in declined(text)


def test_the_warning_filters_are_left_alone(monkeypatch):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with monkeypatch.context() as patch:
            # Even a change that is undone would be seen by other threads.
            patch.delattr(warnings, "catch_warnings")
            assert last("pattern = '\\d'\nnp.add.at([0], [~True + 2], int(array([3])))") == [3]
            assert "space" in declined("x = 1if y else 2")
    assert not caught


@pytest.mark.parametrize(
    ("lines", "command"),
    [
        ("for k in i:\n    a[k] += 1", "find"),
        ("k = 0\nwhile k < 1:\n    a[i[k]] = 1\n    k += 1", "find"),
        ("def f(x, i):\n    for k in range(1):\n        x[i[k]] = 1\n    return x\nf(x, i)", "find"),
        ("out = []\nfor k in i:\n    out.append(x[k])", "find"),
        ("for step in range(3):\n    x[i] += 1", "run"),
        ("for k in range(3):\n    x.scatter_add_(0, batches[k], x)", "run"),
        ("for k in range(3):\n    y = torch.gather(x, 0, batches[k])", "run"),
    ],
)
def test_a_loop_is_sent_to_the_command_that_can_see_into_it(lines, command):
    assert f"`scatter-ref {command}`" in declined(START + lines)
