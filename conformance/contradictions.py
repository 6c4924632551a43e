"""Short programs on which a framework does something other than what its docstrings or schemas say."""

import inspect
from dataclasses import dataclass

IMPORTS = {
    "torch": "import torch",
    "paddle": "import paddle",
    "tf": "import numpy as np\nimport tensorflow as tf",
    "onnx": "import numpy as np\nimport onnx\nimport onnxruntime",
    "jax": 'import jax\nimport jax.numpy as jnp\n\njax.config.update("jax_enable_x64", True)',
    "numpy": "import numpy as np",
}


@dataclass(frozen=True)
class Contradiction:
    """`code` ends in an expression. The entry is true for as long as its output holds `sign`.

    `silent` marks a wrong result with no error. `reference` makes the same call in scatter_ref.
    """

    op: str
    title: str
    documented: str
    code: str
    sign: str
    reference: str
    silent: bool = False

    @property
    def framework(self) -> str:
        return self.op.partition(".")[0]

    @property
    def source(self) -> str:
        return inspect.cleandoc(self.code)

    @property
    def program(self) -> str:
        return f"{IMPORTS[self.framework]}\n{self.source}"


CONTRADICTIONS = [
    Contradiction(
        "torch.scatter",
        "`scatter` does not broadcast",
        "The docstring of `scatter_` says that the input and the index broadcast on every device but an NPU. "
        "An index of one column would then fill the whole row.",
        """
        x = torch.zeros(2, 3)
        x.scatter(0, torch.tensor([[1]]), 5.0).tolist()
        """,
        "[5.0, 0.0, 0.0]",
        "sr.torch.scatter(np.zeros((2, 3)), 0, [[1]], 5.0)",
        silent=True,
    ),
    Contradiction(
        "torch.scatter_add",
        "An int32 index works until it is an expanded view",
        "The docstring asks for an int64 index. An int32 index is taken all the same, except on a fast path "
        "for wide rows, so the same values pass or fail by their memory layout.",
        """
        x, src = torch.zeros(2, 16), torch.ones(1, 16)
        index = torch.tensor([[1]], dtype=torch.int32).expand(1, 16)
        assert x.scatter_add(0, index.contiguous(), src).sum() == 16
        x.scatter_add(0, index, src).sum()
        """,
        "RuntimeError",
        'sr.torch.scatter_add(np.zeros((2, 16)), 0, np.ones((1, 16), "int32"), np.ones((1, 16))).sum()',
    ),
    Contradiction(
        "torch.scatter_add",
        "An empty index does not skip every check",
        "The docstring of `scatter_add_` says that with an empty index the input comes back and nothing is "
        "checked. The axis and the dtype of `src` still are.",
        """
        empty = torch.tensor([], dtype=torch.int64)
        torch.zeros(3).scatter_add(5, empty, torch.ones(0))
        """,
        "IndexError",
        "sr.torch.scatter_add(np.zeros(3), 5, [], [])",
    ),
    Contradiction(
        "torch.scatter",
        "`reduce=None` is refused",
        "The signature of `scatter_` shows `None` as the default of `reduce`.",
        """
        x = torch.zeros(3)
        x.scatter_(0, torch.tensor([1]), torch.ones(1), reduce=None)
        """,
        "TypeError",
        "sr.torch.scatter_(np.zeros(3), 0, [1], [1], reduce=None)",
    ),
    Contradiction(
        "torch.index_copy",
        "`index_copy_` has no argument `tensor`",
        "The docstring calls the last argument `tensor`. Its real name is `source`.",
        """
        x = torch.zeros(3)
        x.index_copy_(0, torch.tensor([1]), tensor=torch.ones(1))
        """,
        "TypeError",
        "sr.torch.index_copy_(np.zeros(3), 0, [1], tensor=[1])",
    ),
    Contradiction(
        "torch.index_reduce",
        "`index_reduce` takes integers",
        "The docstring allows floating-point tensors only. Integers work, and their mean is floored.",
        """
        x, source = torch.tensor([0, 0]), torch.tensor([-3, 3])
        x.index_reduce(0, torch.tensor([0, 1]), source, "mean").tolist()
        """,
        "[-2, 1]",
        'sr.torch.index_reduce([0, 0], 0, [0, 1], [-3, 3], "mean")',
    ),
    Contradiction(
        "paddle.index_put",
        "`index_put` writes to the wrong cell",
        "The op is documented as indexed assignment, which raises for column 2 of a matrix with two columns. "
        "No index is checked, so the value lands in the next row. Further out it corrupts the heap.",
        """
        x = paddle.zeros([2, 2])
        rows, columns = paddle.to_tensor([0]), paddle.to_tensor([2])
        paddle.index_put(x, (rows, columns), paddle.to_tensor([5.0])).tolist()
        """,
        "[5.0, 0.0]]",
        "sr.paddle.index_put(np.zeros((2, 2)), ([0], [2]), [5.0])",
        silent=True,
    ),
    Contradiction(
        "paddle.scatter_nd_add",
        "`scatter_nd_add` fails the second example of its own docstring",
        "With index tuples of length 0, each update is added to the whole of `x`, and the result has the "
        "shape of `x`. The op returns `x + updates` for any index that has no elements.",
        """
        x, updates = paddle.to_tensor([10, 20]), paddle.to_tensor([[1, 2], [3, 4]])
        paddle.scatter_nd_add(x, paddle.zeros([2, 0], "int64"), updates).tolist()
        """,
        "[[11, 22], [13, 24]]",
        "sr.paddle.scatter_nd_add([10, 20], [[], []], [[1, 2], [3, 4]])",
        silent=True,
    ),
    Contradiction(
        "paddle.put_along_axis",
        "`put_along_axis` stops broadcasting when the index is long",
        "With `broadcast=True` the index is broadcast against the array, so every column should be updated. "
        "That happens only while the index is no longer than the array along `axis`.",
        """
        x, index = paddle.zeros([2, 3]), paddle.to_tensor([[0], [1], [0]])
        paddle.put_along_axis(x, index, 1.0, 0, "add").tolist()
        """,
        "[[2.0, 0.0, 0.0]",
        'sr.paddle.put_along_axis(np.zeros((2, 3)), [[0], [1], [0]], 1.0, 0, "add")',
        silent=True,
    ),
    Contradiction(
        "paddle.put_along_axis",
        "`put_along_axis` spills into the next row",
        "The index must broadcast against the array, and four columns do not broadcast against three.",
        """
        x, index = paddle.zeros([2, 3]), paddle.to_tensor([[0, 0, 0, 0]])
        values = paddle.to_tensor([[1.0, 2.0, 3.0, 4.0]])
        paddle.put_along_axis(x, index, values, 0).tolist()
        """,
        "[4.0, 0.0, 0.0]",
        "sr.paddle.put_along_axis(np.zeros((2, 3)), [[0, 0, 0, 0]], [[1, 2, 3, 4]], 0)",
        silent=True,
    ),
    Contradiction(
        "paddle.scatter",
        "`scatter` takes part of a row for a row",
        "With a 0-d index, `updates` must have the shape of one row. A shorter one is taken, and is written "
        "into another row.",
        """
        x = paddle.zeros([2, 2])
        paddle.scatter(x, paddle.to_tensor(1), paddle.to_tensor([9.0])).tolist()
        """,
        "[[0.0, 9.0]",
        "sr.paddle.scatter(np.zeros((2, 2)), np.array(1), [9.0])",
        silent=True,
    ),
    Contradiction(
        "paddle.put_along_axis",
        "`put_along_axis` has no CPU kernel for float16",
        "The docstring lists float16 and bfloat16 among the dtypes, and names no device.",
        """
        x = paddle.to_tensor([1.0, 2.0], dtype="float16")
        paddle.put_along_axis(x, paddle.to_tensor([0]), x[1:], 0)
        """,
        "RuntimeError",
        "sr.paddle.put_along_axis(np.float16([1, 2]), [0], [2], 0)",
    ),
    Contradiction(
        "paddle.scatter",
        "`scatter` takes integers and a column of indices",
        "The docstring allows float32 and float64 data, and an index of rank 0 or 1.",
        """
        x, index = paddle.to_tensor([10, 20, 30]), paddle.to_tensor([[2], [0]])
        paddle.scatter(x, index, paddle.to_tensor([1, 2])).tolist()
        """,
        "[2, 20, 1]",
        "sr.paddle.scatter([10, 20, 30], [[2], [0]], [1, 2])",
    ),
    Contradiction(
        "tf.scatter_add",
        "`scatter_add` takes updates of the wrong shape",
        "`updates` must have the shape `indices.shape + ref.shape[1:]`, here (1, 2, 3). A resource "
        "variable takes other shapes. If the updates are too few, it reads past their end.",
        """
        ref = tf.Variable(tf.zeros([1, 2, 3], tf.int32))
        tf.compat.v1.scatter_add(ref, [0], [[[1, 2], [3, 4], [5, 6]]]).numpy().tolist()
        """,
        "[1, 2, 3]",
        'sr.tf.scatter_add(np.zeros((1, 2, 3), "int32"), [0], [[[1, 2], [3, 4], [5, 6]]])',
        silent=True,
    ),
    Contradiction(
        "tf.math.unsorted_segment_max",
        "`unsorted_segment_max` turns -inf into a finite number",
        "The lowest finite value is documented as the result for an empty segment. A segment that holds only "
        "-inf gets it too.",
        "tf.math.unsorted_segment_max([-np.inf], [0], 1).numpy().tolist()",
        "-3.40",
        "sr.tf.math.unsorted_segment_max([-np.inf], [0], 1)",
        silent=True,
    ),
    Contradiction(
        "tf.scatter_div",
        "`scatter_div` refuses to divide a float by zero",
        "The op is documented as `/=`, which gives inf.",
        "tf.compat.v1.scatter_div(tf.Variable([1.0]), [0], [0.0])",
        "InvalidArgumentError",
        "sr.tf.scatter_div(np.ones(1), [0], [0.0])",
    ),
    Contradiction(
        "tf.scatter_nd",
        "`scatter_nd` has no kernel for int16 indices",
        "The docstring lists int16 among the dtypes of `indices`.",
        "tf.scatter_nd(tf.constant([[1]], tf.int16), [5.0], tf.constant([3], tf.int16))",
        "NotFoundError",
        "sr.tf.scatter_nd(np.int16([[1]]), [5.0], [3])",
    ),
    Contradiction(
        "tf.tensor_scatter_nd_add",
        "`scatter_nd` and `tensor_scatter_nd_add` differ on bool",
        "The docstring of `scatter_nd` calls it identical to `tensor_scatter_nd_add` on zeros.",
        """
        assert tf.scatter_nd([[1]], [True], [2])[1]
        tf.tensor_scatter_nd_add([False, False], [[1]], [True])
        """,
        "NotFoundError",
        "sr.tf.tensor_scatter_nd_add([False, False], [[1]], [True])",
    ),
    Contradiction(
        "tf.tensor_scatter_nd_update",
        "An index tuple has at most seven coordinates",
        "The docstring allows any length up to the rank of the tensor.",
        "tf.tensor_scatter_nd_update(tf.zeros([1] * 8), [[0] * 8], [5.0])",
        "InvalidArgumentError",
        "sr.tf.tensor_scatter_nd_update(np.zeros([1] * 8), [[0] * 8], [5.0])",
    ),
    Contradiction(
        "onnx.ScatterND",
        "onnxruntime loses updates when `ScatterND` runs on two threads",
        'With `reduction="add"` every update counts, so each cell of row 0 should reach 8000. The threads '
        "race. The program tries up to 200 times, and says whether any sum came out short.",
        """
        model = onnx.parser.parse_model('''
            <ir_version: 10, opset_import: ["": 18]>
            g (float[2, 256] x, int64[8000, 1] i, float[8000, 256] u) => (float[2, 256] y) {
                y = ScatterND <reduction = "add"> (x, i, u)
            }''')
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 2
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        feed = {"x": np.zeros((2, 256), "f"), "i": np.zeros((8000, 1), "int64")}
        feed["u"] = np.ones((8000, 256), "f")
        any(session.run(None, feed)[0][0].min() < 8000 for _ in range(200))
        """,
        "True",
        'sr.onnx.ScatterND(np.zeros((2, 1)), [[0]] * 8000, [[1]] * 8000, reduction="add")[0, 0] < 8000',
        silent=True,
    ),
    Contradiction(
        "onnx.ScatterElements",
        "An unknown reduction overwrites",
        'The schema lists the reductions of each opset, and "sum" is never among them. The checker passes '
        "the model, and onnxruntime treats the name as `none`.",
        """
        model = onnx.parser.parse_model('''
            <ir_version: 10, opset_import: ["": 18]>
            g (float[3] x, int64[2] i, float[2] u) => (float[3] y) {
                y = ScatterElements <reduction = "sum"> (x, i, u)
            }''')
        onnx.checker.check_model(model, full_check=True)
        session = onnxruntime.InferenceSession(model.SerializeToString())
        session.run(None, {"x": [10.0, 20, 30], "i": [0, 0], "u": [1.0, 2]})[0].tolist()
        """,
        "[2.0, 20.0, 30.0]",
        'sr.onnx.ScatterElements([10.0, 20, 30], [0, 0], [1, 2], reduction="sum", opset=18)',
        silent=True,
    ),
    Contradiction(
        "onnx.GatherND",
        "onnxruntime's `GatherND` takes unequal batch sizes",
        "The specification says that `data` and `indices` agree on the first `batch_dims` axes.",
        """
        model = onnx.parser.parse_model('''
            <ir_version: 10, opset_import: ["": 18]>
            g (float[1, 2] x, int64[2, 1] i) => (float[2] y) {
                y = GatherND <batch_dims = 1> (x, i)
            }''')
        session = onnxruntime.InferenceSession(model.SerializeToString())
        session.run(None, {"x": [[10.0, 20.0]], "i": [[1], [0]]})[0].tolist()
        """,
        "[20.0, 10.0]",
        "sr.onnx.GatherND([[10.0, 20.0]], [[1], [0]], batch_dims=1)",
    ),
    Contradiction(
        "jax.at.set",
        "A huge index is cut to 32 bits and then lands",
        'With `mode="drop"` an index that is out of range is ignored.',
        'jnp.zeros(3).at[jnp.array([2**32 + 1])].set(9, mode="drop").tolist()',
        "9.0",
        'sr.jax.at.set(np.zeros(3), np.array([2**32 + 1]), 9, mode="drop")',
        silent=True,
    ),
    Contradiction(
        "jax.at.divide",
        "`.divide` divides once, by the product of the updates",
        "Each update to a cell is documented to be applied, which here leaves 1e-10. The product of the two "
        "divisors overflows float32.",
        """
        x, values = jnp.float32([1e30]), jnp.float32([1e20, 1e20])
        x.at[jnp.array([0, 0])].divide(values).tolist()
        """,
        "[0.0]",
        "sr.jax.at.divide(np.float32([1e30]), np.array([0, 0]), np.float32([1e20, 1e20]))",
        silent=True,
    ),
    Contradiction(
        "jax.at.set",
        "A negative int8 index fails on a long axis",
        "A negative index counts from the end. JAX adds the size of the axis in the dtype of the index.",
        "jnp.zeros(200).at[jnp.int8([-1])].set(9)",
        "OverflowError",
        "sr.jax.at.set(np.zeros(200), np.int8([-1]), 9)[-1]",
    ),
    Contradiction(
        "numpy.add.at",
        "`add.at` reads past the end of its values",
        "The values are documented to broadcast against `a[indices]`, so only 1 and 10 should be added. With "
        "a 1-D array, a 2-D index and 1-D values, NumPy reads on into the memory that follows.",
        """
        a, memory = np.zeros(3), np.array([1.0, 10.0, 777.0, 9000.0])
        np.add.at(a, np.array([[0, 1], [1, 2]]), memory[:2])
        a.tolist()
        """,
        "9000.0",
        "a = np.zeros(3); sr.numpy.add.at(a, np.array([[0, 1], [1, 2]]), [1, 10]); a",
        silent=True,
    ),
    Contradiction(
        "numpy.put_along_axis",
        "`put_along_axis` with `axis=None` fails on a transposed array",
        "With `axis=None` the array is documented to be treated as a flat view of itself.",
        "np.put_along_axis(np.zeros((2, 2)).T, np.array([1]), 5, None)",
        "ValueError",
        "a = np.zeros((2, 2)).T; sr.numpy.put_along_axis(a, np.array([1]), 5, None); a",
    ),
    Contradiction(
        "numpy.put",
        "`put` does not check the indices when there are no values",
        "The default mode is documented to raise for an index that is out of range.",
        """
        a = np.zeros(3)
        np.put(a, [7], [])
        a.tolist()
        """,
        "[0.0, 0.0, 0.0]",
        "a = np.zeros(3); sr.numpy.put(a, [7], []); a",
    ),
]
