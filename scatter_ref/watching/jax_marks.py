"""Two JAX primitives that every transform can pass.

A mark follows a traced call. It gives its first operand back and compiles to nothing, so XLA gets the program
that it would get unwatched. Only in a copy of that program does it run its probe, which sends values to the
host.
"""

import functools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from .examining import CannotSee, harmless, unwatched
from .places import here
from .sites import OPEN, miss

jax, core = import_module("jax"), import_module("jax.extend.core")
ad, mlir, partial_eval = (import_module(f"jax.interpreters.{n}") for n in ("ad", "mlir", "partial_eval"))
batching = import_module("jax._src.interpreters.batching")
source_info = import_module("jax.extend.source_info_util")

MARK, _SEND = core.Primitive("scatter_ref_mark"), core.Primitive("scatter_ref_send")
_SEND.multiple_results = True
_REACHES_OUTSIDE = re.compile("callback|debug_print|infeed|outfeed|rng_uniform")


class Run:
    """A run of a copy, whose probes send `is_whole` arrays or else only what goes with the index.

    The `tally` of the latter counts only if no probe has `fallen_short`.
    """

    def __init__(self, is_whole: bool) -> None:
        self.is_whole, self.fallen_short = is_whole, False
        self.tally: Counter[Callable[[int], None]] = Counter()

    def add(self, count: Callable[[int], None], times: int) -> None:
        if self.is_whole:
            count(times)
        else:
            self.tally[count] += times


# It is traced for one member of a batch, with a `Run`, whether the member is live, and the mark's operands.
Probe = Callable[..., None]


def marked(probe: Probe, result: Any, *arrays: Any) -> Any:
    return MARK.bind(result, *arrays, probe=probe, run=None)


def send(receive: Callable[..., None], is_live: Any, *arrays: Any) -> None:
    """`receive` gets all members of a batch at once, on leading axes that broadcast to those of `is_live`."""
    _SEND.bind(jax.numpy.asarray(is_live), *map(jax.numpy.asarray, arrays), receive=receive)


def over_batch(probe: Probe, batch: Any, axes: Sequence[int | None]) -> Probe:
    def batched(run: Run, is_live: Any, *operands: Any) -> None:
        member = functools.partial(probe, run, is_live)
        jax.vmap(member, tuple(axes), axis_name=batch.name, axis_size=batch.size)(*operands)

    return batched


class CacheKey:
    """What keeps JAX from mixing up the functions that it traced in a watch and those traced outside one.

    The option is in the keys of JAX's caches, and every value below 1 means what the default does.
    `jax.make_user_context` is meant for this, but JAX 0.6 lacks it.
    """

    OPTION = "jax_xla_profile_version"
    value = -1


def miss_in_trace(what: str) -> None:
    """What is noticed only while tracing must be traced again in the next watch."""
    miss(what, here())
    CacheKey.value -= 1


def is_ref(aval: Any) -> bool:
    return hasattr(aval, "inner_aval")


def equations(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple | list):
        for item in value:
            yield from equations(item)
    elif isinstance(value, core.Jaxpr | core.ClosedJaxpr):
        for equation in value.eqns:
            yield equation
            yield from equations(list(equation.params.values()))


def has_marks(value: Any) -> bool:
    """Whether it is part of the program, and not of a copy, and has something to examine."""
    return any(_has_probe(equation) and equation.params["run"] is None for equation in equations(value))


def rewritten(value: Any, change: Callable[[Any], list[Any]], effects: Callable[[Any, Any], Any]) -> Any:
    """Apply `change` to the marks and callbacks at any depth, and `effects` to all that holds them."""
    if not any(_has_probe(equation) or _reaches_outside(equation) for equation in equations(value)):
        return value
    if isinstance(value, tuple | list):
        return getattr(value, "_make", type(value))([rewritten(item, change, effects) for item in value])
    if isinstance(value, core.ClosedJaxpr):
        return core.ClosedJaxpr(rewritten(value.jaxpr, change, effects), value.consts)
    new = []
    for old in value.eqns:
        if _has_probe(old) or _reaches_outside(old):
            new += change(old)
        else:
            params = {name: rewritten(param, change, effects) for name, param in old.params.items()}
            new.append(old.replace(params=params, effects=effects(old.effects, list(params.values()))))
    return value.replace(eqns=new, effects=effects(value.effects, value))


def copy_of(jaxpr: Any, run: Run) -> Any:
    """A jaxpr that runs the probes, computes only what they need, and has none of the program's effects."""
    dropped: set[Any] = set()

    def change(old: Any) -> list[Any]:
        if old.primitive is MARK:
            return [old.replace(params=old.params | {"run": run}, effects=_sending())]
        dropped.update(old.effects)
        return [old.replace(effects=frozenset())] if old.outvars else []

    def effects(old: Any, inside: Any) -> frozenset[Any]:
        return frozenset(old - dropped) | (_sending() if any(map(_has_probe, equations(inside))) else set())

    outputs = [False] * len(jaxpr.outvars)
    needed, _ = partial_eval.dce_jaxpr(rewritten(jaxpr, change, effects), outputs, instantiate=True)
    if any(map(_reaches_outside, equations(needed))):
        what = "the scatters and gathers of a JAX function in which one depends on a callback"
        raise CannotSee(f"{what}; to see them, call it under jax.disable_jit()")
    return needed


def _has_probe(equation: Any) -> bool:
    return equation.primitive is MARK and equation.params["probe"] is not None


def _reaches_outside(equation: Any) -> bool:
    name = equation.primitive.name
    return bool(_REACHES_OUTSIDE.search(name) or (name == "ffi_call" and equation.params["has_side_effect"]))


@functools.cache
def _sending() -> frozenset[Any]:
    return frozenset(jax.make_jaxpr(lambda: jax.debug.callback(print))().effects)


def _run_mark(*operands: Any, probe: Probe | None, run: Run | None) -> Any:
    if probe and OPEN:
        with harmless(here()), unwatched(), jax.transfer_guard("allow"):
            probe(Run(is_whole=True), True, *operands)
            jax.effects_barrier()
    return operands[0]


def _lower_mark(context: Any, *operands: Any, probe: Probe | None, run: Run | None) -> Any:
    if probe and run:
        with unwatched():
            return mlir.lower_fun(lambda *given: probe(run, True, *given) or given[:1])(context, *operands)
    if probe and type(context.module_context.axis_context).__name__ == "ReplicaAxisContext":
        miss_in_trace("a call under jax.pmap; to see it, use jax.vmap, shard_map, or JAX 0.8 or later")
    return operands[:1]


def _batch_mark(batch: Any, operands: Any, axes: Any, *, probe: Probe | None, run: Run | None) -> Any:
    return MARK.bind(*operands, probe=probe and over_batch(probe, batch, axes), run=run), axes[0]


def _run_send(*arrays: Any, receive: Callable[..., None]) -> list[Any]:
    receive(*map(np.asarray, arrays))
    return []


def _lower_send(is_live: Any, *arrays: Any, receive: Callable[..., None]) -> list[Any]:
    callback = functools.partial(_run_send, receive=receive)
    jax.lax.cond(is_live.any(), lambda: jax.debug.callback(callback, is_live, *arrays), lambda: None)
    return []


def _batch_send(operands: Any, axes: Any, *, receive: Callable[..., None]) -> Any:
    jnp, pairs = jax.numpy, zip(operands, axes, strict=True)
    is_live, *arrays = (
        jnp.expand_dims(a, 0) if axis is None else jnp.moveaxis(a, axis, 0) for a, axis in pairs
    )
    size = next(a.shape[axis] for a, axis in zip(operands, axes, strict=True) if axis is not None)
    return _SEND.bind(jnp.broadcast_to(is_live, (size, *is_live.shape[1:])), *arrays, receive=receive), []


MARK.def_impl(_run_mark)
MARK.def_effectful_abstract_eval(lambda result, *_, probe, run: (result, _sending() if run else frozenset()))
mlir.register_lowering(MARK, _lower_mark)
batching.fancy_primitive_batchers[MARK] = _batch_mark
ad.primitive_jvps[MARK] = lambda primals, tangents, **given: (MARK.bind(*primals, **given), tangents[0])
ad.primitive_transposes[MARK] = lambda cotangent, _, *arrays, **given: [cotangent, *(None for _ in arrays)]

_SEND.def_impl(_run_send)
_SEND.def_effectful_abstract_eval(lambda *_, receive: ([], _sending()))
mlir.register_lowering(_SEND, mlir.lower_fun(_lower_send))
batching.primitive_batchers[_SEND] = _batch_send
