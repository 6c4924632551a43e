"""Paddle's hooks, for dynamic mode."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from importlib import import_module
from inspect import getmembers, ismethoddescriptor
from typing import Any

import numpy as np

from ..catalog import OPS, scatters
from ..catalog.call import Call
from ..catalog.statement import Statement
from ..core.arrays import Array
from ..core.foreign import to_numpy
from ..findings import Finding
from .eager import eager_hook, only_if, plain, read_hook, unknown
from .examining import CannotSee, harmless, is_watching, observe, quoted, report, require_bfloat16
from .patching import Function, after, before, functions, methods, once_each
from .places import here, owner
from .sites import miss
from .source import changes_a_copy
from .statements import assignment, operator_of

paddle = import_module("paddle")

_SCATTER = re.compile("(?!_).*(scatter|segment_|send_ue?_recv|index_(add|put|fill|copy)|put_along_axis)")
_IN_A_PROGRAM = re.compile(
    r"pd_op\.(?!reduce_)(?!\w*_grad)\w*"
    r"(scatter|segment_pool|send_ue?_recv|index_(add|put|elementwise_put)|put_along_axis)"
)
_READS = ("paddle.gather", "paddle.gather_nd", "paddle.take_along_axis")
_READS_ELSEWHERE = "Paddle raised no error, and may have read memory outside the tensor."
_SPANS = (slice, type(...), type(None))
_BASIC = (int, np.integer, *_SPANS)


@contextmanager
def hooks() -> Iterator[None]:
    graphs = import_module("paddle.jit.dy2static.pir_partial_program").PartialProgramLayer
    spaces = {"paddle.Tensor": paddle.Tensor, "paddle": paddle, "paddle.geometric": paddle.geometric}
    found = {
        getattr(space, name): unknown(f"{prefix}.{name}")
        for prefix, space in spaces.items()
        for name in filter(_SCATTER.match, dir(space))
    }
    for op in [*scatters("paddle"), *(OPS[name] for name in _READS)]:
        hook = (read_hook if op.name in _READS else eager_hook)(op, _to_host)
        found |= dict.fromkeys(op.real_functions().values(), hook)
    found[paddle.index_select] = read_hook(OPS["paddle.gather"], _to_host, _index_select)
    found[paddle.nn.functional.embedding] = after(_embedding)
    found = only_if(paddle.in_dynamic_mode, found)
    # A tensor's other methods are Python functions, which are hooked wherever they are held.
    native = {
        name: found[real] for name, real in getmembers(paddle.Tensor, ismethoddescriptor) if real in found
    }
    # `take` has no hook of its own, and is seen through the `index_select` that it calls.
    select = {paddle.index_select: found.pop(paddle.index_select)}
    with (
        functions(found, spared=("paddle.tensor",)),
        functions(select, spared=()),
        methods(paddle.Tensor, native | {"__setitem__": _setitem, "__getitem__": _getitem}),
        methods(graphs, dict.fromkeys(("__call__", "sot_call"), before(_graph))),
        methods(paddle.static.Executor, {"run": before(_execute)}),
        methods(import_module("paddle.jit.sot.translate"), {"eval_frame_callback": _translated}),
    ):
        yield


def eagerly() -> AbstractContextManager[None]:
    """Run what is under `paddle.jit.to_static` as plain Python. `enable_to_static` would stop `jit.save`."""

    def call(_: Function, static: Any, /, *args: Any, **kwargs: Any) -> Any:
        return static._call_dygraph_function(*args, **kwargs)

    return methods(
        import_module("paddle.jit.dy2static.program_translator").StaticFunction, {"__call__": call}
    )


def _translated(real: Function, frame: Any, **options: Any) -> Any:
    """Where `to_static` falls back to Python, it would try to trace our hooks and all that they call."""
    if owner(frame.f_code.co_filename) != "ours":
        return real(frame, **options)
    return paddle.jit.sot.opcode_translator.custom_code.CustomCode(None, disable_eval_frame=True)


def _setitem(real: Function, tensor: Any, index: Any, values: Any) -> Any:
    if _is_basic(index):
        return real(tensor, index, values)

    def read() -> Call:
        target, frame = _to_host(tensor), assignment(sys._getframe())
        updates = np.asarray(_to_host(values)).astype(target.dtype)
        statement = Statement(change=operator_of(frame) if frame else "")
        return Call("paddle.index_put", (target, _arrays(index, target.shape), updates), {}, statement)

    return observe(lambda: real(tensor, index, values), read, lambda _: _to_host(tensor), in_place=False)


def _getitem(real: Function, tensor: Any, index: Any) -> Any:
    """Paddle may read outside the tensor without an error, so the index is looked at first."""
    run = partial(real, tensor, index)
    if _is_basic(index) or not is_watching():
        return run()
    with harmless(place := here()), suppress(CannotSee):
        parts = _arrays(index, tensor.shape)
        arrays = [each for part in parts for each in (part.nonzero() if part.dtype == bool else [part])]
        is_outside = any(((a < -n) | (a >= n)).any() for a, n in zip(arrays, tensor.shape, strict=False))
        if is_outside or (place.position and changes_a_copy(place.at.file, place.position)):
            tuples = np.stack(np.broadcast_arrays(*arrays), axis=-1)
            read = partial(Call, "paddle.gather_nd", (_to_host(tensor), tuples))
            run = partial(observe, run, read, _to_host, in_place=False, late_error=_READS_ELSEWHERE)
    return run()


def _is_basic(index: Any) -> bool:
    parts = index if isinstance(index, tuple) else (index,)
    return all(isinstance(p, _BASIC) or (isinstance(p, paddle.Tensor) and not p.ndim) for p in parts)


def _arrays(index: Any, shape: Sequence[int]) -> tuple[Array, ...]:
    """A subscript as index arrays alone."""
    parts = list(index) if isinstance(index, tuple) else [index]
    while parts[-1] is ... or (isinstance(parts[-1], slice) and parts[-1] == slice(None)):
        parts.pop()
    if parts[0] is ...:
        parts[:1] = [slice(None)] * (len(shape) - len(parts) + 1)
    arrays = [np.asarray(_to_host(part)) for part in parts if not isinstance(part, _SPANS)]
    if len(arrays) == len(parts):
        return tuple(arrays)
    if len(arrays) > 1 or arrays[0].ndim != 1 or any(part is None or part is ... for part in parts):
        raise CannotSee("this subscript of a Paddle tensor; to see it, make it of tensors alone")
    pairs = zip(parts, shape, strict=False)
    return np.ix_(*(np.arange(size)[part] if isinstance(part, slice) else arrays[0] for part, size in pairs))


def _index_select(x: Any, index: Any, axis: int = 0, **_: Any) -> tuple[Any, ...]:
    return x, index, axis


def _embedding(error: Exception | None, /, *args: Any, **kwargs: Any) -> None:
    """Unlike a gather, it does not count from the end. An id of -1 may raise no error."""
    remark = quoted(error) if error else _READS_ELSEWHERE
    with suppress(CannotSee, KeyError):
        given = dict(zip(("x", "weight"), args, strict=False)) | kwargs
        ids, rows = np.ravel(_to_host(given.get("x", given.get("input")))), len(given["weight"])
        if (bad := ids[(ids < 0) | (ids >= rows)]).size:
            sentence = f"An id is {bad[0]}, but the table takes ids from 0 to {rows - 1:,}. {remark}"
            mend = "Make the table longer or, if this is padding, give it a row: padding_idx=0"
            call = Call("paddle.gather", (_to_host(given["weight"]), ids))
            report(call, here(), Finding("refused", 1, sentence, mend))


def _graph(layer: Any, /, *_: Any, **__: Any) -> None:
    if _layer_scatters(layer):
        miss("the scatters of a function under paddle.jit; to see them, use scatter-ref run --eager", here())


def _execute(executor: Any, /, program: Any = None, *_: Any, **__: Any) -> None:
    if _scatters(paddle.static.default_main_program() if program is None else program):
        miss("the scatters of a static Paddle program; to see them, run it in dynamic mode", here())


@once_each
def _layer_scatters(layer: Any) -> bool:
    return _scatters(layer._origin_main_program)


def _scatters(program: Any) -> bool:
    # A CompiledProgram wraps the program.
    return bool(_IN_A_PROGRAM.search(str(getattr(program, "_program", program))))


def _to_host(value: Any) -> Any:
    if not isinstance(value, paddle.Tensor):
        return plain(value)
    if value.dtype == paddle.bfloat16:
        require_bfloat16()
    return np.array(to_numpy(value))
