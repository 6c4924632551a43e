"""Other libraries' tensors, by each protocol, and the real ones of those libraries that are installed."""

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.core.arrays import as_array


class OnlyArray:
    def __init__(self, data):
        self._data = data

    def __array__(self, dtype=None, copy=None):
        return self._data


class OnlyDLPack:
    def __init__(self, data):
        self.__dlpack__ = data.__dlpack__


class OldDLPack:
    def __init__(self, data):
        self.__dlpack__ = lambda stream=None: data.__dlpack__()


class OnlyNumpy:
    """As tinygrad's, it can be detached, has no `cpu`, and widens bfloat16."""

    def __init__(self, data):
        self._data, self.dtype = data, f"dtypes.{data.dtype}"

    def detach(self):
        return self

    def numpy(self):
        return self._data.astype("float32" if self._data.dtype == "bfloat16" else self._data.dtype)


class Unreadable:
    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("it has no values")


def refusal(function, *args):
    with pytest.raises(sr.ScatterError) as caught:
        function(*args)
    return caught.value


@pytest.mark.parametrize("wrap", [OnlyArray, OnlyDLPack, OldDLPack, OnlyNumpy])
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "float16", "complex64"])
def test_each_protocol_serves_as_an_argument_and_as_an_output(wrap, dtype):
    target = np.array([3, 9, 0, 9, 1], dtype)[::-2]
    args = wrap(target), wrap(np.array([2, 1]))
    got = sr.onnx.Gather(*args)
    assert (type(got), got.dtype, got.tolist()) == (np.ndarray, dtype, target[[2, 1]].tolist())
    assert sr.check("onnx.Gather", *args, actual=wrap(got))
    assert not sr.check("onnx.Gather", *args, actual=wrap(got[::-1]))


def test_bfloat16_that_comes_widened_or_as_bits_is_bfloat16():
    data = np.array([1.5, -2], "bfloat16")
    as_bits = OnlyArray(data.view(np.uint16))
    as_bits.dtype = "paddle.bfloat16"
    for tensor in (OnlyNumpy(data), as_bits):
        array = as_array("x", tensor)
        assert (array.dtype, array.tolist()) == ("bfloat16", [1.5, -2])


def test_the_next_protocol_is_tried_and_the_first_error_is_told():
    tensor = Unreadable()
    for value in (tensor, [tensor]):
        assert "input cannot be read as an array (it has no values)" in str(
            refusal(sr.torch.gather, value, 0, [0])
        )
    tensor.__dlpack__ = np.array(["text"]).__dlpack__
    assert "it has no values" in str(refusal(sr.torch.gather, tensor, 0, [0]))
    tensor.__dlpack__ = np.array([7]).__dlpack__
    assert sr.torch.gather(tensor, 0, [0]).tolist() == [7]


@pytest.mark.parametrize("wrap", [OldDLPack, OnlyNumpy])
def test_a_tensor_that_gives_a_copy_or_no_right_to_write_is_no_target(wrap):
    data = np.zeros(3)
    assert refusal(sr.torch.index_fill_, wrap(data), 0, [0], 7).rule == "writable-target"
    assert not data.any()


MAKERS = {
    "torch": lambda torch, values, dtype: torch.tensor(values, dtype=getattr(torch, dtype)),
    "jax.numpy": lambda jnp, values, dtype: jnp.array(values, dtype),
    "paddle": lambda paddle, values, dtype: paddle.to_tensor(values).astype(dtype),
    "tensorflow": lambda tf, values, dtype: tf.cast(values, dtype),
    "mlx.core": lambda mx, values, dtype: mx.array(values).astype(
        getattr(mx, dtype.replace("bool", "bool_"))
    ),
    "tinygrad": lambda tinygrad, values, dtype: tinygrad.Tensor(values).cast(dtype),
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "library",
    [
        name if name in ("torch", "jax.numpy") else pytest.param(name, marks=pytest.mark.optional)
        for name in MAKERS
    ],
)
@pytest.mark.parametrize("dtype", ["bool", "int32", "float16", "bfloat16", "float32"])
def test_a_real_tensor_keeps_its_values_and_dtype(library, dtype):
    values = [[-2.0, 0.0], [1.0, 96.0]]
    tensor = MAKERS[library](pytest.importorskip(library), values, dtype)
    ways = [tensor, *(wrap(tensor) for wrap in (OnlyDLPack, OldDLPack) if hasattr(tensor, "__dlpack__"))]
    for array in (as_array("x", way) for way in ways):
        assert (array.dtype, array.tolist()) == (dtype, np.array(values).astype(dtype).tolist())


@pytest.mark.slow
def test_torch_tensors_are_read_whatever_their_flags():
    torch = pytest.importorskip("torch")
    data = torch.tensor([1 + 2j, 3])
    assert as_array("x", data.clone().requires_grad_()).tolist() == [1 + 2j, 3]
    assert as_array("x", data.conj()).tolist() == [1 - 2j, 3]
    assert as_array("x", data.conj().imag).tolist() == [-2, 0]
    assert as_array("x", torch._efficientzerotensor(2)).tolist() == [0, 0]
    for unreadable in (torch.ones(2).to_sparse(), torch.ones(2, device="meta")):
        assert refusal(sr.torch.gather, unreadable, 0, [0]).rule == "numeric-array"


@pytest.mark.slow
def test_a_torch_tensor_is_written_in_place_where_it_would_hold_the_write():
    torch = pytest.importorskip("torch")
    x = torch.tensor([1.5, 2], dtype=torch.bfloat16)
    assert sr.torch.scatter_add_(x, 0, [0], [2]) is x
    assert x.tolist() == [3.5, 2]
    assert "input.detach()" in str(refusal(sr.torch.index_fill_, x.requires_grad_(), 0, [0], 7))
    assert "of type Tensor" in str(refusal(sr.torch.index_fill_, torch.tensor([1j]).conj(), 0, [0], 7))
