"""CUDA tensors of the real PyTorch and JAX. Without a GPU their CPU tensors pose as such to the stand-in."""

import os

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.backends.gpu import Gpu
from scatter_ref.watching import devices
from scatter_ref.watching.examining import CHECKED_CALLS
from tests.backends import plans
from tests.backends.emulator import dlpack

PLACES = [pytest.param("posing", marks=pytest.mark.slow), pytest.param("cuda", marks=pytest.mark.gpu)]
INDEX = np.array([2, 0, 2, 2], np.int32)


def pose_as_cuda(monkeypatch, tensor_type):
    """A consumer that names a stream is on a GPU. To any other, the tensor stays what it is."""
    export = tensor_type.__dlpack__

    def posing(self, *, stream=None, **options):
        capsule = export(self, **options)
        return capsule if stream is None else dlpack.moved(capsule, dlpack.CUDA)

    monkeypatch.setattr(tensor_type, "__dlpack__", posing)
    monkeypatch.setattr(tensor_type, "__dlpack_device__", lambda self: (dlpack.CUDA, 0))


@pytest.fixture(params=PLACES)
def torch(request, monkeypatch):
    """PyTorch, making its tensors on the GPU."""
    request.getfixturevalue("real_cupy" if request.param == "cuda" else "emulated")
    torch = pytest.importorskip("torch")
    if request.param == "posing":
        pose_as_cuda(monkeypatch, torch.Tensor)
    with torch.device("cuda" if request.param == "cuda" else "cpu"):
        yield torch


@pytest.fixture(params=PLACES)
def jax(request, monkeypatch):
    """JAX, making its arrays on the GPU."""
    request.getfixturevalue("real_cupy" if request.param == "cuda" else "emulated")
    # Otherwise JAX takes most of the device's memory from the other tests.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    with jax.default_device(jax.devices("gpu" if request.param == "cuda" else "cpu")[0]):
        if request.param == "posing":
            pose_as_cuda(monkeypatch, type(jax.numpy.zeros(1)))
        yield jax


@pytest.fixture
def gpu_calls(monkeypatch):
    """Gains an item whenever the GPU's back end runs a plan."""
    calls, start = [], Gpu.__init__
    monkeypatch.setattr(Gpu, "__init__", lambda *args: calls.append(start(*args)))
    return calls


def refusal(function, *args):
    with pytest.raises(sr.ScatterError) as caught:
        function(*args)
    return caught.value


def numbers(dtype):
    """A target and updates that every dtype holds exactly."""
    return np.array([1, 0, 96]).astype(dtype), np.array([3, 0, 2, 1]).astype(dtype)


@pytest.mark.parametrize("dtype", ["bool", "int8", "float16", "bfloat16", "float64", "complex64"])
def test_torch_tensors_are_computed_on_the_gpu(torch, gpu_calls, dtype):
    target, updates = numbers(dtype)
    x, src = (torch.tensor(a.tolist(), dtype=getattr(torch, dtype)) for a in (target, updates))
    got = sr.torch.index_add(x, 0, torch.tensor(INDEX.tolist()), src)
    assert type(got) is np.ndarray and len(gpu_calls) == 1
    plans.assert_identical(got, sr.torch.index_add(target, 0, INDEX, updates))
    assert sr.torch.index_add_(x, 0, INDEX, src) is x
    assert x.tolist() == got.tolist()


def test_torch_flags_and_strides_are_honoured(torch, gpu_calls):
    data = torch.tensor([[1 + 2j, 3], [4j, 5 - 1j]])
    views = [data.clone().requires_grad_(), data.conj(), data.conj().imag, data.T, data[1:, 1:].expand(2, 3)]
    for view in views:
        assert sr.torch.index_select(view, 0, [1, 0]).tolist() == view.flip(0).tolist()
    assert sr.torch.index_select(data[:, :0], 0, [1]).shape == (1, 0)
    assert np.signbit(sr.torch.index_fill(torch.ones(1), 0, [0], torch.tensor(-0.0))).all()
    assert len(gpu_calls) == len(views) + 2


def test_a_torch_target_that_would_not_hold_the_write_is_refused(torch):
    data = torch.tensor([1j, 2])
    for target in (data.detach().requires_grad_(), data.conj(), data.conj().imag, data[:1].expand(2)):
        assert refusal(sr.torch.index_fill_, target, 0, [0], 7).rule == "writable-target"
    assert data.tolist() == [1j, 2]


def test_overlapping_torch_views_are_read_before_the_write(torch):
    x = torch.ones(3000, dtype=torch.int32)
    sr.torch.index_add_(x[1:], 0, torch.arange(2999), x[:-1])
    assert x.tolist() == [1] + [2] * 2999


@pytest.mark.gpu
def test_work_is_ordered_with_a_stream_of_torch(real_cupy):
    torch = pytest.importorskip("torch")
    index = torch.arange(1_000_000, device="cuda") % 1000
    target = torch.zeros(1000, dtype=torch.int32, device="cuda")
    sr.torch.index_add_(target, 0, index, torch.zeros_like(index, dtype=torch.int32))
    with torch.cuda.stream(torch.cuda.Stream()):
        # A kernel that did not wait would read the values before this slow sort had produced them.
        values = torch.ones(200_000_000, dtype=torch.int32, device="cuda").sort().values[: len(index)]
        sr.torch.index_add_(target, 0, index, values)
        assert target.tolist() == [1000] * 1000


@pytest.mark.parametrize("dtype", ["bool", "uint8", "bfloat16", "float32", "complex64"])
def test_jax_arrays_are_computed_on_the_gpu_and_never_written(jax, gpu_calls, dtype):
    target, updates = numbers(dtype)
    x, index, values = map(jax.numpy.asarray, (target, INDEX, updates))
    got = sr.jax.at.set(x, index, values)
    assert type(got) is np.ndarray and len(gpu_calls) == 1
    plans.assert_identical(got, sr.jax.at.set(target, INDEX, updates))
    assert refusal(sr.numpy.add.at, x, index, values).rule == "writable-target"
    assert (x * 1).tolist() == target.tolist()


def told(seen):
    assert not seen.unseen
    return [(site.op, site.calls, [finding.sentence for finding in site.findings]) for site in seen.sites]


def torch_program(torch):
    index, src = torch.tensor(INDEX.tolist()), torch.tensor([1.0, 2, 3, 4])
    x, table = torch.zeros(3), torch.nn.Embedding(3, 2, padding_idx=0)
    ones = torch.ones(512, dtype=torch.bfloat16)
    with sr.watch() as seen:
        x.scatter(0, index, src)
        x[index] -= src
        torch.zeros(2, 3)[:, index] = src
        ones.new_zeros(1).index_put_((index.new_zeros(512),), ones, accumulate=True)
        table(index).sum().backward()
        torch.zeros((2,) * 9).index_fill(0, index[1:2], 1.0)
    return told(seen)


def jax_program(jax):
    jnp = jax.numpy
    x, index, values = jnp.zeros(3), jnp.asarray(INDEX), jnp.arange(4.0)
    with sr.watch() as seen:
        x.at[index].set(values)
        x.at[index + 1].add(values)
        jnp.put(x, index, values[:3], mode="wrap", inplace=False)
        jnp.put_along_axis(x[None], index[None], 1.0, 1, inplace=False)
    return told(seen)


def assert_watched_as_on_the_host(program, gpu_calls, monkeypatch):
    on_gpu = program()
    assert len(gpu_calls) >= 4 and sum(bool(findings) for *_, findings in on_gpu) >= 3
    gpu_calls.clear()
    monkeypatch.setattr(devices, "cupy_if_usable", lambda: None)
    assert program() == on_gpu
    assert not gpu_calls


def test_watching_torch_runs_the_reference_on_the_gpu(torch, gpu_calls, monkeypatch):
    assert_watched_as_on_the_host(lambda: torch_program(torch), gpu_calls, monkeypatch)


def test_watching_jax_runs_the_reference_on_the_gpu(jax, gpu_calls, monkeypatch):
    assert_watched_as_on_the_host(lambda: jax_program(jax), gpu_calls, monkeypatch)


@pytest.mark.slow
def test_after_its_first_calls_a_watched_site_fetches_little_but_the_index(emulated, monkeypatch):
    torch = pytest.importorskip("torch")
    pose_as_cuda(monkeypatch, torch.Tensor)
    index = (torch.arange(400) % 100)[:, None].expand(400, 64)
    with sr.watch() as seen:
        for _ in range(CHECKED_CALLS + 1):
            emulated._state.downloaded = 0
            torch.zeros(100, 64).scatter_add_(0, index, torch.ones(400, 64))
    assert told(seen) == [("torch.scatter_add_", CHECKED_CALLS + 1, [])]
    assert 400 <= emulated._state.downloaded < 500
