"""PyTorch's hooks: a kernel for each scatter, at the dispatcher's last stop before the device.

There we meet the calls of libraries, of the backward pass and of every thread, as plain tensors. A dispatch
mode would serve one thread, slow every other op, turn torch.compile off and change some backward formulas.
"""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from itertools import takewhile
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from ..backends.engine import check_bounds
from ..catalog import scatters
from ..catalog.call import Call, map_values
from ..core.arrays import Array, to_host
from ..core.bounds import index_in_range
from ..core.foreign import from_dlpack, resolved
from ..core.rules import ScatterError
from . import backward
from .augmented import MOST_VALUES_KEPT, as_written, keep_step
from .devices import borrowed
from .dynamo import hide, naming_libraries
from .examining import CannotSee, Told, call_of, harmless, observe, observe_read, require_bfloat16
from .numpy import getitem, setitem
from .patching import Function, methods, wrapper
from .places import Location, here, is_program, stack
from .sites import OPEN
from .source import changes_a_copy
from .statements import assignment

torch = import_module("torch")

Reader = Callable[..., Call | Told]

# A mask picks each cell at most once and this op has one value, so nothing can go wrong in it.
HARMLESS = ("masked_fill", "masked_fill_")
UNKNOWN = (
    "_embedding_bag_dense_backward",
    "as_strided_scatter",
    "max_unpool2d",
    "max_unpool3d",
    "segment_reduce",
)
LATE_ERROR = "On CUDA this shows later, and at another line, as a “device-side assert”."
_PLAIN = (torch.Tensor, torch.nn.Parameter)
_BELOW = torch._C._dispatch_keyset_full_after(torch._C.DispatchKey.BackendSelect)
_NUMPYS_DTYPES = {torch.bool, torch.int32, torch.int64, torch.float16, torch.float32, torch.float64}
# Those of a dense tensor on the CPU, with no pending negation or conjugation.
_PLAIN_KEYS = functools.reduce(
    lambda keys, name: keys | torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, name)),
    ("ADInplaceOrView", "AutogradCPU", "AutocastCPU"),
    torch._C.DispatchKeySet(torch._C.DispatchKey.CPU),
).raw_repr()


class _Exported(NamedTuple):
    capsule: Any

    def __dlpack__(self, **options: Any) -> Any:
        return self.capsule


@contextmanager
def hooks() -> Iterator[None]:
    readers: dict[str, Reader] = {
        op.name.removeprefix("torch."): partial(call_of, op.name) for op in scatters("torch")
    }
    readers |= {name: partial(call_of, f"aten.{name}") for name in UNKNOWN}
    readers |= {
        "index_put": partial(_index_put, "torch.index_put"),
        "index_put_": _index_put_,
        "_index_put_impl_": _index_put_,
        "embedding_dense_backward": _embedding_gradient,
    }
    gathers: dict[str, Reader] = {
        name: partial(call_of, f"torch.{name}") for name in ("gather", "index_select", "take")
    }
    hide(wrapper(print, print), getitem, setitem)
    with (
        torch.library._scoped_library("aten", "IMPL") as library,
        methods(torch.Tensor, {"__iadd__": _augment, "__isub__": _augment}),
        backward.hooks(),
        naming_libraries(),
    ):
        for table, hook in ((readers, _kernel), (gathers | {"index": _index}, _read_kernel)):
            for name, read in table.items():
                for overload in _overloads(name):
                    kernel = wrapper(overload, partial(hook, read))
                    library.impl(overload, kernel, "BackendSelect", with_keyset=True)
        yield


def _overloads(name: str) -> list[Any]:
    if name in HARMLESS or not hasattr(torch.ops.aten, name):
        return []
    packet = getattr(torch.ops.aten, name)
    overloads = [getattr(packet, overload) for overload in packet.overloads()]
    return [overload for overload in overloads if torch._C._dispatch_has_kernel(overload.name())]


def _kernel(read: Reader, overload: Any, keys: Any, /, *args: Any, **kwargs: Any) -> Any:
    remember = None
    if backward.is_recorded(args):
        has_derivative = "reduce" not in overload._overloadname
        remember = partial(backward.remember_write, backward.is_recorded(args[1:]), has_derivative)
    return observe(
        lambda: overload.redispatch(keys & _BELOW, *args, **kwargs),
        lambda: _call(read, _to_array, args, kwargs),
        _to_array,
        in_place=_is_in_place(overload),
        locate=lambda: _locate(assignment(sys._getframe()) if read is _index_put_ else None),
        late_error=LATE_ERROR if _is_on_cuda(args[0]) else "",
        then=remember,
    )


def _read_kernel(read: Reader, overload: Any, keys: Any, /, *args: Any, **kwargs: Any) -> Any:
    def run() -> Any:
        return overload.redispatch(keys & _BELOW, *args, **kwargs)

    def call() -> Any:
        return _call(read, _to_array, args, kwargs)

    if not OPEN or torch._C._current_autograd_node():
        return run()
    place, is_suspect = here(), False
    with harmless(place), contextlib.suppress(CannotSee):
        if backward.is_recorded(args[:1]):
            backward.remember_read(place)
        if read is _index:
            is_suspect = place.position is not None and changes_a_copy(place.at.file, place.position)
        elif overload.overloadpacket is torch.ops.aten.gather and args[0].ndim == args[2].ndim > 1:
            sizes = enumerate(zip(args[0].shape, args[2].shape, strict=True))
            is_suspect = any(own > asked and axis != args[1] % args[0].ndim for axis, (own, asked) in sizes)
        is_suspect = is_suspect or (_is_on_cuda(args[0]) and _is_out_of_range(read, args, kwargs))
    if is_suspect:
        late_error = LATE_ERROR if _is_on_cuda(args[0]) else ""
        return observe(run, call, _to_array, in_place=False, locate=lambda: place, late_error=late_error)
    return observe_read(run, call, lambda: place)


def _is_out_of_range(read: Reader, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    """On a GPU it must be known beforehand. Only the index is fetched for it."""

    def index_only(value: Any) -> Any:
        return np.broadcast_to(0.0, value.shape) if value is args[0] else to_host(_to_array(value))

    call = _call(read, index_only, args, kwargs)
    try:
        if isinstance(call, Call):
            with call.declared.refusals():
                check_bounds(call.plan)
    except ScatterError as error:
        return error.rule == index_in_range.id
    return False


def _call(
    read: Reader, convert: Function, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Call | Told | None:
    # Such tensors have shapes and no values, and are how compilers trace.
    if args[0].is_meta:
        return None
    return read(
        *map_values(convert, args), **{name: value for name, value in kwargs.items() if name != "out"}
    )


def _locate(frame: FrameType | None) -> Location:
    """A step of the backward pass is filed under its forward line, where that is known."""
    if (node := torch._C._current_autograd_node()) is None:
        return here(frame=frame)
    forward = backward.forward_of(node)
    # The `backward` of a custom function, and a hook, are the program's own code.
    inside = takewhile(lambda each: each.f_code.co_name != "_engine_run_backward", stack(sys._getframe()))
    place = forward.place if forward else here()
    return place._replace(within=node.name(), is_autograds=not any(map(is_program, inside)))


@functools.cache
def _is_in_place(overload: Any) -> bool:
    return overload._schema.is_mutable


def _is_on_cuda(tensor: Any) -> bool:
    return tensor.is_cuda


def _to_array(value: Any) -> Any:
    if not isinstance(value, torch.Tensor):
        return value
    keys = torch._C._dispatch_keys(value)
    if not keys.raw_repr() & ~_PLAIN_KEYS and value.dtype in _NUMPYS_DTYPES and "cupy" not in sys.modules:
        # Most tensors are such, and the way below costs ten times as much.
        return np.from_dlpack(_Exported(torch._C._to_dlpack(value)))
    if value.layout != torch.strided or value.is_quantized or value.is_nested:
        raise CannotSee("a scatter of sparse, quantized or nested tensors")
    if keys.has(torch._C.DispatchKey.Python):
        raise CannotSee(f"a scatter of a {type(value).__name__}, which has no memory of its own")
    if value.dtype.is_floating_point and value.dtype.itemsize == 1:
        raise CannotSee(f"a scatter in {value.dtype}")
    if value.is_cuda and torch.cuda.is_current_stream_capturing():
        raise CannotSee("a scatter inside a CUDA graph")
    if value.dtype == torch.bfloat16:
        require_bfloat16()
    if (array := borrowed(value)) is not None:
        return array
    # `Tensor.numpy` would mark the program's storage as one that can never be resized.
    return from_dlpack(resolved(value).cpu())


def _embedding_gradient(gradient: Array, index: Array, rows: int, padding: int, by_frequency: bool) -> Call:
    if by_frequency:
        raise CannotSee("the gradient of an embedding with scale_grad_by_freq")
    index, gradient = index.reshape(-1), gradient.reshape(index.size, gradient.shape[-1])
    if not (kept := index != padding).all():
        index, gradient = index[kept], gradient[kept]
    zeros = np.broadcast_to(np.zeros((), gradient.dtype), (rows, gradient.shape[-1]))
    return Call("torch.index_add", (zeros, 0, index, gradient))


def _index_put_(
    target: Array, indices: Sequence[Any], values: Array, accumulate: bool = False, *_: Any
) -> Call | Told:
    """`x[i] = v` and `x[i] += v` both arrive here. The instruction that the program is at tells which."""
    frame = assignment(sys._getframe())
    if frame is None or accumulate:
        return _index_put("torch.index_put_", target, indices, values, accumulate)
    return as_written(Call("torch.setitem", (target, _subscript(indices), values)), frame, _to_array)


def _index(target: Array, indices: Sequence[Any]) -> Call:
    return Call("torch.getitem", (target, _subscript(indices)))


def _subscript(indices: Sequence[Any]) -> Any:
    parts = tuple(slice(None) if part is None else _mask_if_bytes(part) for part in indices)
    return parts[0] if len(parts) == 1 else parts


def _mask_if_bytes(index: Array) -> Array:
    return index != 0 if index.dtype == np.uint8 else index


def _index_put(
    op: str, target: Array, indices: Sequence[Any], values: Array, accumulate: bool = False
) -> Call:
    if any(index is None for index in indices):
        indices = _without_gaps(target, indices)
    return Call(op, (target, tuple(indices), values), {"accumulate": True} if accumulate else {})


def _without_gaps(target: Array, indices: Sequence[Any]) -> list[Array]:
    """The dispatcher writes `x[:, i]` as `[None, i]`, which the public op refuses. Count along such axes."""
    parts: list[Any] = []
    for index in (index if index is None else _mask_if_bytes(index) for index in indices):
        parts += index.nonzero() if index is not None and index.dtype == bool else [index]
    given = [axis for axis, part in enumerate(parts) if part is not None]
    parts = parts[: given[-1] + 1]
    gaps = [axis for axis, part in enumerate(parts) if part is None]
    # The indices' own axes come after the gaps if the indices are neighbours, and otherwise before them.
    if given[-1] - given[0] + 1 == len(given):
        after_indices, after_gaps = 0, max(parts[axis].ndim for axis in given)
    else:
        after_indices, after_gaps = len(gaps), 0
    for axis in given:
        parts[axis] = parts[axis].reshape(parts[axis].shape + (1,) * after_indices)
    for n, axis in enumerate(reversed(gaps)):
        parts[axis] = np.arange(target.shape[axis]).reshape((-1,) + (1,) * (n + after_gaps))
    return parts


def _augment(real: Function, tensor: Any, step: Any) -> Any:
    def copy() -> Any:
        # A subclass may add in a way of its own, and the tensors of a transform have no memory to read.
        if type(tensor) not in _PLAIN or torch._C._are_functorch_transforms_active():
            return None
        if type(step) not in _PLAIN:
            return step if type(step) in (bool, int, float, complex) else None
        with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
            is_small = step.layout == torch.strided and step.numel() <= MOST_VALUES_KEPT
            return step.detach().clone() if is_small else None

    keep_step(sys._getframe(2), copy)
    return real(tensor, step)
