"""Hold `sr.watch()` to the real TensorFlow, Paddle and model libraries, which are too large for other tests.

Each framework runs in a process of its own, and is imported inside a watch, as under `scatter-ref run`.
"""

import contextlib
import importlib
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np

import scatter_ref as sr
from scatter_ref.explanation import Explanation
from scatter_ref.samples import sample
from scatter_ref.watching.patching import scatters

CALLS_OF_EACH_OP = 10


def summary(seen):
    return [(site.op, *site.calls_with) for site in seen.sites]


def random_calls(framework):
    """Each call is seen once, under its own name, with the findings of its explanation."""
    with sr.watch() as seen:
        adapter = importlib.import_module(f"conformance.adapters.{framework}")
        adapter.run(sample(scatters(framework)[0].name, np.random.default_rng(0)))
    assert seen.sites, seen
    for op in scatters(framework):
        rng = np.random.default_rng(zlib.crc32(op.name.encode()))
        for _ in range(CALLS_OF_EACH_OP):
            call = sample(op.name, rng)
            with sr.watch() as seen:
                watched = adapter.run(call)
            assert watched.tobytes() == adapter.run(call).tobytes(), call
            # Where the framework departs from the reference, `python -m conformance` has the last word.
            found = [
                (name, *(kind for kind in kinds if kind != "wrong-result")) for name, *kinds in summary(seen)
            ]
            assert found == [(op.name, *(f.kind for f in Explanation(call).findings))], (call, seen)
            assert not seen.unseen, (call, seen)


def tf():
    random_calls("tf")
    import tensorflow as tf

    before = tf.scatter_nd, type(tf.Variable(0)).scatter_update
    variable, graph = tf.Variable([0, 0, 0]), tf.function(lambda: tf.scatter_nd([[0]], [1], [2]))
    with sr.watch() as seen:
        variable.scatter_update(tf.IndexedSlices(tf.constant([1, 2]), tf.constant([2, 2])))
        variable.scatter_nd_add([[0], [0]], [1, 2])
        with contextlib.suppress(tf.errors.InvalidArgumentError):
            tf.scatter_nd([[5]], [1], [2])
        assert graph().numpy().tolist() == [1, 0]
        tf.raw_ops.ScatterNd(indices=[[0]], updates=[1], shape=[2])
    assert variable.numpy().tolist() == [3, 0, 2]
    assert summary(seen) == [
        ("tf.scatter_update", "order-dependent"),
        ("tf.tensor_scatter_nd_add",),
        ("tf.scatter_nd", "refused"),
    ], seen
    assert {site.file for site in seen.sites} == {__file__}, seen
    assert "InvalidArgumentError" in seen.findings[1].sentence and "On a GPU" in seen.findings[1].sentence, (
        seen
    )
    assert "tf.function" in str(seen) and "tf.raw_ops.ScatterNd" in str(seen), seen
    assert before == (tf.scatter_nd, type(variable).scatter_update)


def paddle():
    random_calls("paddle")
    import paddle

    before = paddle.scatter, paddle.Tensor.scatter_, paddle.Tensor.__setitem__
    x, index = paddle.zeros([3]), paddle.to_tensor([2, 2])
    values = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
    with sr.watch() as seen:
        x.scatter_(index, values.detach())
        paddle.index_add(x, index, 0, values).sum().backward()
        x[index] += 1
        paddle.zeros([3])[index] = values
    assert (x.tolist(), values.grad.tolist()) == ([0, 0, 3], [1, 1])
    assert summary(seen) == [
        ("paddle.scatter", "order-dependent"),
        ("paddle.index_add",),
        ("paddle.index_put", "order-dependent"),
    ], seen
    assert seen.sites[0].example.plan.target.array.tolist() == [0, 0, 0]
    assert "x[i] += v on a Paddle tensor" in str(seen), seen
    assert before == (paddle.scatter, paddle.Tensor.scatter_, paddle.Tensor.__setitem__)


def howto():
    """The page's recorded run is what its script gives today."""
    script = Path(__file__).parents[1] / "docs" / "howto" / "watch_train.py"
    command = [sys.executable, "-m", "scatter_ref", "run", script.name]
    done = subprocess.run(command, cwd=script.parent, capture_output=True, text=True, check=True)
    report, recorded = done.stderr[done.stderr.index("scatter-ref: ") :], script.with_suffix(".txt")
    assert report == recorded.read_text("utf-8"), f"{recorded} should hold:\n{report}"


CHECKS = {"tf": tf, "paddle": paddle, "howto": howto}


def main(names):
    if not names:
        return max(
            subprocess.run([sys.executable, "-m", __spec__.name, name]).returncode != 0 for name in CHECKS
        )
    for name in names:
        CHECKS[name]()
        print(f"{name}: watching passes")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
