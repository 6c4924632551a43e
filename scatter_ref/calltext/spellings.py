"""From each framework's own way of writing an op to the op's name in the catalog."""

import difflib
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ..catalog import FRAMEWORKS, OPS
from ..core.framework import Framework
from ..core.rules import listed
from .errors import Advice, CallTextError, Raises, Unknown
from .values import BARE, NUMPY, IndexedSlices, Tensor, origin_of


class Spelling(NamedTuple):
    """The op that some text calls, and whether the text then writes into its first argument."""

    op: str
    writes: bool
    takes_slices: bool = False

    @property
    def only_reads(self) -> bool:
        return OPS[self.op].only_reads


def usual_meaning(name: str) -> str:
    """What a name means where the text neither assigns nor imports it."""
    meanings = (framework.imports[name] for framework in FRAMEWORKS.values() if name in framework.imports)
    return canonical(next(meanings, "scatter_ref" if name == "sr" else name))


def canonical(path: str) -> str:
    path = path.removeprefix("scatter_ref.")
    for framework in FRAMEWORKS.values():
        for pattern, replacement in framework.aliases.items():
            path = re.sub(pattern, replacement, path)
    return path


def function_op(path: str) -> Spelling | None:
    """The op behind a dotted name."""
    if path in OPS:
        return Spelling(path, OPS[path].in_place)
    framework = FRAMEWORKS.get(path.partition(".")[0])
    copying = path.removesuffix(framework.in_place_suffix) if framework else path
    return Spelling(copying, writes=True) if copying in OPS else None


def at_op(method: str, receiver: Any, imported: set[Framework]) -> str:
    """The op behind `x.at[index].method(...)`."""
    (framework,) = (framework for framework in FRAMEWORKS.values() if framework.at_methods)
    if framework in imported and origin_of(receiver) is NUMPY:
        raise Raises(f"{NUMPY.title}'s arrays have no attribute at")
    if (name := f"{framework.at_methods}{method}") in OPS:
        return name
    if method in ("apply", "power"):
        raise Unknown(f"{framework.title}'s .at[...].{method} is not supported")
    raise no_op(name, OPS)


def _method(framework: Framework, name: str) -> Spelling | None:
    for method in framework.methods:
        if (match := re.fullmatch(method.pattern, name)) and (found := function_op(match.expand(method.op))):
            return Spelling(found.op, found.writes or method.writes, method.takes_slices)
    return None


def ops_of(framework: Framework) -> list[str]:
    """A bare name may be that of any op."""
    return [name for name, op in OPS.items() if framework in (BARE, op.entry.framework)]


def method_names(whose: Framework = BARE, gathers: bool = True) -> set[str]:
    """The methods that are named as their ops are."""
    ops = [op for op in ops_of(whose) if gathers or not OPS[op].only_reads]
    names = ((OPS[op].entry.framework, op.partition(".")[2]) for op in ops)
    return {name for framework, name in names if _method(framework, name)}


def method_ops(
    name: str, receiver: Any, arguments: list[Any], chosen: Framework, imported: set[Framework]
) -> list[Spelling]:
    """The ops that `receiver.name(...)` may be.

    The constructors say whose method it is, or else the `chosen` framework, or else the imports.
    """
    has_slices = bool(arguments) and isinstance(arguments[0], IndexedSlices)
    known = {whose: found for whose in FRAMEWORKS.values() if (found := _method(whose, name))}
    offers = {whose: found for whose, found in known.items() if found.takes_slices == has_slices}
    if not known or has_slices:
        return list(offers.values())
    owner = _origin(receiver)
    if owner not in offers and not owner.numpy_arrays:
        if owner in known:
            raise ValueError(f"a variable's {name} takes tf.IndexedSlices(updates, indices)")
        if any(re.fullmatch(method.pattern, name) for method in owner.methods):
            raise no_op(f"{owner.name}.{name}", ops_of(owner))
        if all(found.only_reads for found in known.values()):
            # It may have one that is not in the catalog, as JAX has `take`.
            return []
        raise ValueError(f"{owner.title}'s arrays have no method {name}")
    imported = imported & offers.keys()
    if owner is not BARE and owner not in offers and imported:
        # In a real program, a NumPy array stands for nothing else.
        raise Raises(f"{owner.title}'s arrays have no method {name}")
    for whose in (owner, *map(_origin, arguments), chosen, *(imported if len(imported) == 1 else ())):
        if whose in offers:
            return [offers[whose]]
    return list(offers.values())


def which_is_meant(name: str, ops: list[str]) -> CallTextError:
    titles = listed([OPS[op].entry.framework.title for op in ops], "and")
    return CallTextError(
        f"{titles} both have a method {name}, and they differ on this call",
        f"Which is meant? Write {listed([f'{op}(...)' for op in ops])}",
        Advice.NAME_THE_FRAMEWORK,
    )


def subscript_op(target: Any, index: Any, adds: bool) -> tuple[str, Any]:
    """The op behind `target[index] = ...` or `+=`, and the index as that op takes it."""
    framework, plain = _origin(target), NUMPY.assignment
    own = plain if framework.numpy_arrays else framework.assignment
    op, verb, like = (own.adds, "add", plain.adds) if adds else (own.sets, "set", plain.sets)
    if op is not None:
        if not ((fit := OPS[op].entry.fit) and fit.form == "arrays"):
            return op, index
        parts = index if isinstance(index, tuple) else (index,)
        if isinstance(target, Tensor) and not target.array.size and int in map(type, parts):
            raise Unknown(f"call text does not know how {framework.title} assigns to an empty array")
        if all(isinstance(part, Tensor | list | int) for part in parts):
            return op, tuple(
                Tensor(np.array(part, ndmin=own.integer_rank), framework) if isinstance(part, int) else part
                for part in parts
            )
    raise Raises(own.refusal.format(verb=verb, numpy=like))


def no_op(word: str, known: Iterable[str]) -> Unknown:
    return Unknown(f"call text does not support the op {word:.80}", did_you_mean(word, known))


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Ask it, if anything is close."""
    known = sorted(known)
    # A prefix that two names share would make any two look alike.
    prefix = word[: word.rfind(".") + 1]
    endings = [name.removeprefix(prefix) for name in known if name.startswith(prefix)]
    close = [name for name in known if name.lower().endswith(f".{word.lower()}")]
    if not close:
        ending = word.removeprefix(prefix)[:80] if endings else word[:80]
        matches = difflib.get_close_matches(ending, endings or known, n=1, cutoff=0.8)
        close = [prefix + match if endings else match for match in matches]
    return f"Did you mean {listed(close)}?" if close else ""


def _origin(value: Any) -> Framework:
    """A list is of the framework of the first arrays in it."""
    if isinstance(value, list | tuple):
        return next((origin for origin in map(_origin, value[:8]) if origin is not BARE), BARE)
    return origin_of(value)
