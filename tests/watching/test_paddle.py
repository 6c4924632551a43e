import contextlib
import functools
import gc
import weakref

import numpy as np
import paddle
import pytest

import scatter_ref as sr
from conformance.adapters.paddle import run
from scatter_ref.catalog import scatters
from scatter_ref.watching.paddle import eagerly
from tests.watching.sampled import Counted, check_random_calls, report_of, summary


@pytest.mark.parametrize("op", scatters("paddle"), ids=lambda op: op.name)
def test_random_calls(op):
    check_random_calls(op, run)


def test_a_script_that_imports_paddle_is_watched(tmp_path):
    program = "from paddle import scatter, to_tensor as t\nscatter(t([0.0]), t([0, 0]), t([1.0, 2.0]))"
    assert "order-dependent" in report_of(program, tmp_path)


def test_methods_and_subscripts():
    before = paddle.scatter, paddle.Tensor.scatter_, paddle.Tensor.__setitem__
    x, index = paddle.zeros([3]), paddle.to_tensor([2, 2])
    values = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
    with sr.watch() as seen:
        x.scatter_(index, values.detach())
        paddle.index_add(x, index, 0, values).sum().backward()
        x[index] += 1
        x[index[0]] += 1
        paddle.zeros([3])[index] = values
    assert (x.tolist(), values.grad.tolist()) == ([0, 0, 4], [1, 1])
    assert summary(seen) == [
        ("paddle.scatter", "order-dependent"),
        ("paddle.index_add",),
        ("paddle.index_put", "lost-updates"),
        ("paddle.index_put", "order-dependent"),
    ]
    assert seen.sites[0].example.plan.target.array.tolist() == [0, 0, 0]
    assert (
        "x.index_put_((index,), paddle.to_tensor(1, dtype=x.dtype), accumulate=True)" in seen.findings[1].mend
    )
    assert not seen.unseen
    assert before == (paddle.scatter, paddle.Tensor.scatter_, paddle.Tensor.__setitem__)


@pytest.mark.parametrize(
    ("index", "is_repeated"),
    [
        ([1, 1], True),
        ([0, 1], False),
        (np.s_[:, [2, 2]], True),
        (np.s_[..., np.array([2, 0])], False),
        (np.s_[1:, [2, 2]], True),
        (np.s_[0, [2, 2]], True),
        (np.s_[[1, 1], :], True),
        (np.array([True, True]), False),
    ],
)
def test_a_change_through_any_subscript_is_examined(index, is_repeated):
    x = paddle.ones([2, 3])
    with sr.watch() as seen:
        x[index] += 1
        x[index] *= 3
        x[index] = x[index] - 1
        x[index] += 0
    lost = ("paddle.index_put", *["lost-updates"] * is_repeated)
    assert summary(seen) == [lost] * 3 + [("paddle.index_put",)] and not seen.unseen
    assert seen.sites[-1].example.result.tolist() == x.tolist()


def test_a_function_that_the_program_took_hold_of_before_the_watch_is_seen():
    held = functools.partial(paddle.scatter, paddle.zeros([2]), paddle.to_tensor([1, 1]))
    with sr.watch() as seen:
        held(paddle.to_tensor([1.0, 2.0]))
    assert summary(seen) == [("paddle.scatter", "order-dependent")] and not seen.unseen


def test_a_write_that_changes_nothing_is_found():
    x, index = paddle.ones([3]), paddle.to_tensor([0, 1])
    with sr.watch() as seen:
        x[x > 0][0] = 5.0
        paddle.scatter(x, index, x[:2])
        x.scatter_(index, x[:2] * 1)
    assert summary(seen) == [
        ("paddle.gather_nd", "no-effect"),
        ("paddle.scatter", "no-effect"),
        ("paddle.scatter",),
    ]


READS = [
    lambda x, i: paddle.gather(x, i),
    lambda x, i: x.gather_nd(i[:, None]),
    lambda x, i: paddle.take_along_axis(x, i[:, None], 0),
    lambda x, i: x.index_select(i),
    lambda x, i: paddle.take(x[:, 0], i),
    lambda x, i: paddle.nn.functional.embedding(i, x),
    lambda x, i: paddle.nn.Embedding(4, 2)(i[None]),
    lambda x, i: x[:, 0][i],
]


@pytest.mark.parametrize("read", READS)
def test_a_read_has_a_site_only_if_it_fails(read):
    x = paddle.ones([4, 2])
    with sr.watch() as seen:
        read(x, paddle.to_tensor([3, 0]))
        assert not seen.sites
        with pytest.raises((ValueError, IndexError)):
            read(x, paddle.to_tensor([3, 4]))
    assert [finding.kind for finding in seen.findings] == ["refused"] and not seen.unseen
    assert seen.sites[0].line == read.__code__.co_firstlineno and " is 4" in seen.findings[0].sentence


@pytest.mark.parametrize(
    "read",
    [
        lambda x: paddle.nn.functional.embedding(paddle.to_tensor([3, -1]), x[1:]),
        lambda x: paddle.nn.functional.embedding(paddle.to_tensor([3, -100]), x),
        lambda x: x[:4][paddle.to_tensor([3, 4])],
    ],
)
def test_a_bad_read_is_found_even_if_paddle_raises_no_error(read):
    with sr.watch() as seen, contextlib.suppress(ValueError):
        read(paddle.ones([8, 2]))
    assert [finding.kind for finding in seen.findings] == ["refused"] and seen.sites[0].calls == 1


def scatter(x, index):
    return paddle.scatter(x, index, x + 1)


def method(x, index):
    return x.scatter(index, x + 1)


def subscript(x, index):
    y = x * 1
    y[index] = x + 1
    return y


def gather(x, index):
    return paddle.gather(x, index)


@pytest.mark.parametrize("full_graph", [False, True])
@pytest.mark.parametrize("function", [scatter, method, subscript, gather])
def test_only_a_graph_that_scatters_is_named_and_eagerly_it_is_examined(function, full_graph):
    x, index = paddle.to_tensor([1.0, 2.0]), paddle.to_tensor([0, 0])
    static, does_scatter = paddle.jit.to_static(function, full_graph=full_graph), function is not gather
    for _ in range(2):
        with sr.watch() as seen:
            assert static(x, index).tolist() == ([3, 2] if does_scatter else [1, 1])
        # Paddle runs a small graph as plain Python, unless it is told not to.
        assert len(seen.unseen) + len(seen.findings) == does_scatter
        assert all("scatter-ref run --eager" in item.what for item in seen.unseen)
    with sr.watch() as seen, eagerly():
        static(x, index)
    assert bool(seen.findings) == does_scatter and not seen.unseen


def test_to_static_does_not_trace_a_hook():
    x, index = paddle.zeros([2]), paddle.to_tensor([0, 0])
    with sr.watch() as seen:
        result = paddle.jit.to_static(paddle.scatter, full_graph=False)(x, index, paddle.arange(2.0))
    assert result.tolist() == [1, 0]
    assert [finding.kind for finding in seen.findings] == ["order-dependent"] and not seen.unseen


def test_nor_one_of_numpy_and_a_statement_that_it_cuts_in_two_is_not_called_clean(tmp_path):
    program = """
import numpy as np, paddle

@paddle.jit.to_static(full_graph=False)
def count(x):
    counts = np.zeros(3)
    counts[[0, 0]] += 1
    np.add.at(counts, [0, 0], 1)
    return x + float(counts[0])

assert count(paddle.ones([2])).tolist() == [4, 4]
"""
    report = report_of(program, tmp_path)
    assert "an assignment in a function under paddle.jit" in report and "numpy.add.at" in report
    assert "numpy.setitem" not in report and "itself failed" not in report


def test_a_result_that_is_thrown_away_in_rewritten_code_is_not_called_clean():
    def forgetful(x, index):
        print(end="")
        paddle.scatter(x, index, x)
        return x

    with sr.watch() as seen:
        paddle.jit.to_static(forgetful, full_graph=False)(paddle.ones([2]), paddle.to_tensor([0, 1]))
    assert ["thrown away" in item.what for item in seen.unseen] == [True]


def test_a_function_is_saved_eagerly_and_named_when_it_is_loaded(tmp_path):
    x, index = paddle.to_tensor([1.0, 2.0]), paddle.to_tensor([0, 0])
    with eagerly():
        paddle.jit.save(paddle.jit.to_static(scatter), str(tmp_path / "saved"), [x, index])
    with sr.watch() as seen:
        assert paddle.jit.load(str(tmp_path / "saved"))(x, index).tolist() == [3, 2]
    assert "paddle.jit" in seen.unseen[0].what


def test_a_graph_that_paddle_cuts_out_of_a_function_is_named():
    def long(x, index):
        for _ in range(20):
            x = x.abs()
        return scatter(paddle.masked_fill(x, x < 0, 0.0), index)

    with sr.watch() as seen:
        result = paddle.jit.to_static(long)(paddle.to_tensor([1.0, 2.0]), paddle.to_tensor([0, 0]))
    assert result.tolist() == [3, 2]
    assert ["paddle.jit" in item.what for item in seen.unseen] == [True]


@pytest.mark.parametrize("function", [scatter, gather])
def test_a_static_program_is_named_if_it_scatters(function):
    paddle.enable_static()
    try:
        with paddle.static.program_guard(program := paddle.static.Program()):
            result = function(paddle.ones([2]), paddle.zeros([2], "int64"))
        with sr.watch() as seen:
            paddle.static.Executor().run(program, fetch_list=[result])
    finally:
        paddle.disable_static()
    assert len(seen.unseen) == (function is scatter)


def test_no_value_is_kept_or_read_again():
    def write(values):
        with contextlib.suppress(Exception):
            paddle.zeros([2])[index] = values

    unwatched, watched, index = Counted(), Counted(), paddle.to_tensor([0, 1])
    write(unwatched)
    gc.disable()
    try:
        with sr.watch():
            write(watched)
            x = paddle.ones([2])
            scatter(x, index)
            x = weakref.ref(x)
            assert x() is None
    finally:
        gc.enable()
    assert watched.reads == unwatched.reads
