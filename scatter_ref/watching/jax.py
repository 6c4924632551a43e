"""JAX's hooks. A traced call leaves a mark in its computation, by which we find its values at each run."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial, wraps
from importlib import import_module
from typing import Any

from ..catalog import scatters
from ..jax import rewrites
from . import jax_calls as calls
from . import jax_gradients
from .examining import CannotSee, Examination, call_of, harmless, is_watching
from .jax_branches import live_members_only
from .jax_calls import Reader, is_traced, jnp, joined, split, to_array, zeros
from .jax_marks import CacheKey, ad, jax, marked, miss_in_trace, source_info
from .jax_probe import CallProbe, is_in_range
from .jax_shadow import shadowing
from .jax_unseen import noting_primitives
from .patching import Function, Hook, after, clone, functions, methods, rules, swapped
from .places import OURS, here, module_of, owner, stack
from .source import statement_at

Observer = Callable[[Callable[[], Any], Reader, tuple[Any, ...], dict[str, Any]], Any]

# JAX's errors and profiles name the line that made a value, which is never one of ours.
source_info.register_exclusion(OURS)
# JAX's own functions, such as `jnp.unique`, drop and overwrite on purpose. Transforms only pass a call on.
_OWN_FUNCTIONS = re.compile(
    r"jax\.(experimental|_src\.(cudnn|image|lax|nn|numpy|ops|prng|random|scipy|state|third_party))"
)
# So do these, which lead from `x[index]` and `x.take(index)` to their functions.
_METHODS_OF_ARRAYS = ("__getitem__", "_getitem", "op", "_take", "meth")
_TAKES_NO_MARKS = re.compile(r"jax\.(_src|experimental)\.(pallas|jet)")
_GET = partial(call_of, "jax.at.get")
_METHODS = ("set", "add", "subtract", "multiply", "divide", "min", "max", "power", "apply")


@contextmanager
def hooks() -> Iterator[None]:
    at = {method: _hook(_write, partial(call_of, f"jax.at.{method}"), _of_at) for method in _METHODS}
    at |= {"mul": at["multiply"], "get": _hook(_read, _GET, _of_at)}
    writers: dict[Function, Reader] = {
        real: partial(call_of, op.name) for op in scatters("jax") for real in op.real_functions().values()
    }
    writers |= {jnp.put: rewrites.put, jnp.put_along_axis: rewrites.put_along_axis}
    writers |= {jax.lax.scatter_apply: partial(call_of, "jax.lax.scatter_apply")}
    found = {real: _hook(_write, read) for real, read in writers.items()}
    found |= {real: _hook(_read, read) for real, read in calls.READERS.items()}
    # A trace is shared by all callers, so JAX's own jitted functions leave every module for a stand-in.
    # Only a program that held one before the watch then reaches it, and what it traces can be hooked.
    stand_ins = {real: _jitted_anew(real) for real in found if hasattr(real, "_jit_info")}
    for real, stand_in in stand_ins.items():
        found[stand_in] = found[real.__wrapped__] = found.pop(real)  # type: ignore[attr-defined]
    indexing = {"rewriting_take": _subscript, "take": found[jnp.take]}
    before = getattr(jax.config, CacheKey.OPTION)
    jax.config.update(CacheKey.OPTION, CacheKey.value)
    try:
        with (
            methods(import_module("jax._src.numpy.array_methods")._IndexUpdateRef, at),
            methods(import_module("jax._src.numpy.indexing"), indexing),
            methods(jnp.ufunc, {"at": _hook(_write, calls.ufunc_at)}),
            swapped(stand_ins),
            functions(found, spared=("jax._src",)),
            shadowing(),
            noting_primitives(),
            live_members_only(),
            rules(ad.primitive_jvps, {jax.lax.scatter_mul_p: after(_differentiated)}),
        ):
            yield
    finally:
        jax.config.update(CacheKey.OPTION, before)


@cache
def _jitted_anew(real: Any) -> Function:
    own = wraps(real.__wrapped__)(clone(real.__wrapped__))
    anew = jax.jit(own, static_argnames=real._jit_info.static_argnames, inline=real._jit_info.inline)
    # Only the program calls these, so they trace the function that is hooked.
    vars(anew).update({name: getattr(real, name) for name in ("lower", "trace", "eval_shape", "clear_cache")})
    return anew


def _hook(observe: Observer, read: Reader, arguments: Function = lambda *args: args) -> Hook:
    def hook(real: Function, /, *args: Any, **kwargs: Any) -> Any:
        run = partial(real, *args, **kwargs)
        return observe(run, read, arguments(*args), kwargs) if _is_the_programs() else run()

    return hook


def _of_at(at: Any, *args: Any) -> tuple[Any, ...]:
    return at.array, at.index, *args


def _subscript(real: Function, array: Any, index: Any, /, *args: Any, **kwargs: Any) -> Any:
    run = partial(real, array, index, *args, **kwargs)
    if calls.is_plainly_in_range(index, array.shape) or not _is_the_programs():
        return run()
    return _read(run, _GET, (array, index), {})


def _write(run: Callable[[], Any], read: Reader, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    place = here()
    try:
        result = run()
    except Exception as error:
        with harmless(place):
            skeleton, arrays = split(args, kwargs)
            call = joined(read, skeleton, [zeros(a) if is_traced(a) else to_array(a) for a in arrays])
            if not jax_gradients.blame(call, place, error):
                within = jax_gradients.TRACED if any(map(is_traced, arrays)) else ""
                Examination(call, place._replace(within=within)).raised(error)
        raise
    with harmless(place):
        skeleton, arrays = split(args, kwargs)
        if is_traced(result):
            with suppress(CannotSee):
                jax_gradients.remember(joined(read, skeleton, list(map(zeros, arrays))), place)
        return _followed(CallProbe(read, skeleton, place), result, arrays)
    return result


def _differentiated(error: Exception | None, *_: Any, **__: Any) -> None:
    """A call that is still in its hook is blamed there, and not also for an earlier trace of its line."""
    if error and not any(frame.f_code is _write.__code__ for frame in stack(sys._getframe())):
        jax_gradients.blame_earlier_trace(error)


def _read(run: Callable[[], Any], read: Reader, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """For a call that can go wrong only by its index. It leaves no trace if that is known to be in range."""
    result = run()
    with harmless(place := here()):
        skeleton, arrays = split(calls.readable(args), kwargs)
        if not all(type(size) is int for array in arrays for size in array.shape):
            return result
        probe = CallProbe(read, skeleton, place, is_read=True)
        known = calls.without_data(skeleton, arrays)
        call = probe.call([zeros(array) if is_traced(array) else array for array in known])
        if call.in_role("updates") is not None and statement_at(place, call).is_discarded:
            probe.is_read = False
        if not is_in_range(call) or not probe.is_read or any(map(is_traced, known)):
            return _followed(probe, result, arrays)
    return result


def _followed(probe: CallProbe, result: Any, arrays: list[Any]) -> Any:
    if not any(map(is_traced, [result, *arrays])):
        probe.examine(result, *arrays)
    elif not any(map(_TAKES_NO_MARKS.match, _callers())):
        probe.keep_constants()
        return marked(probe, result, *arrays)
    else:
        miss_in_trace(
            "a scatter or gather in a Pallas kernel or under jet; to see it, call its function directly"
        )
    return result


def _is_the_programs() -> bool:
    return is_watching() and not _OWN_FUNCTIONS.match(next(_callers()))


def _callers() -> Iterator[str]:
    for frame in stack(sys._getframe(1)):
        module = module_of(frame)
        passes_on = frame.f_code.co_name in _METHODS_OF_ARRAYS and module.startswith("jax._src.")
        if not passes_on and owner(frame.f_code.co_filename) != "ours":
            yield module
