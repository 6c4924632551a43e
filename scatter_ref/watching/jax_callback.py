"""A JAX primitive that hands traced values to the host, and that every transform can pass.

It becomes `jax.debug.callback` only when it is compiled. Used directly, that would be compiled once for each
member of a vmapped batch, and would make `jax.export` fail.
"""

import functools
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from .sites import miss

jax = import_module("jax")
ad, batching, mlir = (import_module(f"jax.interpreters.{name}") for name in ("ad", "batching", "mlir"))

Receiver = Callable[..., None]

_SEND = import_module("jax.extend.core").Primitive("scatter_ref_send")
_SEND.multiple_results = True


def send(receive: Receiver, arrays: Sequence[Any]) -> None:
    """Call `receive` with the arrays' values whenever they are computed, and for each member of a batch."""
    _SEND.bind(*arrays, receive=receive)


def _run(*arrays: Any, receive: Receiver) -> list[Any]:
    jax.debug.callback(receive, *arrays)
    return []


@functools.cache
def _effects() -> Any:
    return jax.make_jaxpr(lambda: jax.debug.callback(print))().effects


def _lower(context: Any, *arrays: Any, receive: Receiver) -> Any:
    if context.module_context.lowering_parameters.for_export:
        miss("the scatters of an exported JAX function")
        return []
    return mlir.lower_fun(_run)(context, *arrays, receive=receive)


def _batch(arrays: Sequence[Any], axes: Sequence[int | None], *, receive: Receiver) -> tuple[Any, Any]:
    size = next(array.shape[axis] for array, axis in zip(arrays, axes, strict=True) if axis is not None)

    def each(*values: Any) -> None:
        hosts = [(np.asarray(value), axis) for value, axis in zip(values, axes, strict=True)]
        for n in range(size):
            receive(*(host if axis is None else host.take(n, axis) for host, axis in hosts))

    return _SEND.bind(*arrays, receive=each), []


_SEND.def_impl(_run)
_SEND.def_effectful_abstract_eval(lambda *_, receive: ([], _effects()))
mlir.register_lowering(_SEND, _lower)
batching.primitive_batchers[_SEND] = _batch
ad.primitive_jvps[_SEND] = lambda primals, _, receive: (_SEND.bind(*primals, receive=receive), [])
ad.primitive_transposes[_SEND] = lambda _, *arrays, receive: [None] * len(arrays)
