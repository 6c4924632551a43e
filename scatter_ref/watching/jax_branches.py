"""Leave out the branches and iterations that `vmap` computes only to discard them.

As a `cond` or `while` is batched, the marks inside are switched off, and one mark stands for them all. Its
probe goes through the statement once more, and tells each of theirs whether its member really gets there.
"""

import functools
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from .jax_marks import (
    MARK,
    Run,
    batching,
    copy_of,
    core,
    equations,
    has_marks,
    is_ref,
    jax,
    marked,
    over_batch,
    rewritten,
)
from .patching import Function, once_each, rules

lax = jax.lax
# The parameter that holds the function of `jit`, `checkpoint`, `custom_jvp` and the like.
_CALLED = {"jit": "jaxpr", "pjit": "jaxpr", "remat2": "jaxpr", "checkpoint": "jaxpr"}
_CALLED |= dict.fromkeys(("closed_call", "custom_jvp_call", "custom_vjp_call"), "call_jaxpr")
_CALLED |= {"custom_vjp_call_jaxpr": "fun_jaxpr"}


def live_members_only() -> AbstractContextManager[None]:
    hooks = {primitive: functools.partial(_batch, primitive) for primitive in (lax.cond_p, lax.while_p)}
    return rules(batching.fancy_primitive_batchers, hooks)


def _batch(primitive: Any, real: Function, batch: Any, args: Any, axes: Any, **params: Any) -> Any:
    is_uniform = axes[0] is None if primitive is lax.cond_p else all(axis is None for axis in axes)
    if is_uniform or not has_marks(list(params.values())):
        return real(batch, args, axes, **params)
    refs = [is_ref(jax.typeof(arg)) for arg in args]

    def probe(run: Run, is_live: Any, *values: Any) -> None:
        # The program's references must not be written twice.
        operands = [jax.new_ref(value) if ref else value for value, ref in zip(values, refs, strict=True)]
        statement = jax.make_jaxpr(lambda *given: primitive.bind(*given, **params))(*operands)
        _evaluate(core.ClosedJaxpr(copy_of(statement.jaxpr, run), statement.consts), is_live, *operands)

    values = [arg[...] if ref else arg for arg, ref in zip(args, refs, strict=True)]
    first = marked(over_batch(probe, batch, axes), *values)
    if refs[0]:
        args[0][...], first = first, args[0]
    return real(batch, [first, *args[1:]], axes, **{name: _off(value) for name, value in params.items()})


def _off(value: Any) -> Any:
    if not has_marks(value):
        return value
    return tuple(map(_off, value)) if isinstance(value, tuple) else _switched_off(value)


# JAX compiles again for a jaxpr that it has not met.
@once_each
def _switched_off(jaxpr: Any) -> Any:
    def change(old: Any) -> list[Any]:
        return [old.replace(params=old.params | {"probe": None}) if old.primitive is MARK else old]

    return rewritten(jaxpr, change, lambda effects, _: effects)


def _evaluate(program: Any, is_live: Any, *args: Any) -> list[Any]:
    def guarded(equation: Any) -> Any:
        name = equation.primitive.name
        if equation.primitive is MARK:
            rule: Function | None = _mark
        elif any(inner.primitive is MARK for inner in equations(list(equation.params.values()))):
            rule = functools.partial(_call, _CALLED[name]) if name in _CALLED else _RULES.get(name)
        else:
            rule = None
        if rule is None:
            return equation
        stand_in = core.Primitive(name)
        stand_in.multiple_results, stand_in.bind = True, functools.partial(rule, is_live)
        return equation.replace(primitive=stand_in)

    jaxpr, consts = (
        (program.jaxpr, program.consts) if isinstance(program, core.ClosedJaxpr) else (program, ())
    )
    return list(jax.core.eval_jaxpr(jaxpr.replace(eqns=list(map(guarded, jaxpr.eqns))), consts, *args))


def _mark(is_live: Any, *args: Any, probe: Function | None, run: Run) -> Sequence[Any]:
    if probe:
        probe(run, is_live, *args)
    return args[:1]


def _call(name: str, is_live: Any, /, *args: Any, **params: Any) -> Any:
    return _evaluate(params[name], is_live, *args)


def _cond(is_live: Any, index: Any, *args: Any, branches: Sequence[Any], **_: Any) -> Any:
    taken = [
        functools.partial(_evaluate, branch, is_live & (index == n)) for n, branch in enumerate(branches)
    ]
    return lax.switch(index, taken, *args)


def _while(is_live: Any, *args: Any, cond_jaxpr: Any, body_jaxpr: Any, **counts: int) -> Any:
    first, second = counts["cond_nconsts"], counts["cond_nconsts"] + counts["body_nconsts"]

    def state(is_live: Any, carry: Sequence[Any]) -> tuple[Any, list[Any]]:
        return is_live & _evaluate(cond_jaxpr, is_live, *args[:first], *carry)[0], list(carry)

    def step(old: Any) -> Any:
        return state(old[0], _evaluate(body_jaxpr, old[0], *args[first:second], *old[1]))

    return lax.while_loop(lambda old: old[0], step, state(is_live, args[second:]))[1]


def _scan(is_live: Any, *args: Any, jaxpr: Any, num_consts: int, num_carry: int, **params: Any) -> Any:
    def step(carry: Any, items: Any) -> Any:
        outputs = _evaluate(jaxpr, is_live, *args[:num_consts], *carry, *items)
        return outputs[:num_carry], outputs[num_carry:]

    given = list(args[num_consts:])
    carry, items = lax.scan(step, given[:num_carry], given[num_carry:], params["length"], params["reverse"])
    return [*carry, *items]


_RULES: dict[str, Callable[..., Any]] = {"cond": _cond, "while": _while, "scan": _scan}
