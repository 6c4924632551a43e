"""The catalog: each op is declared once, and pages, legends, the command line and tests all read it."""

import difflib
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, ParamSpec

from .backends import execute
from .core.arrays import Array, Framework, as_array, numeric_array, writable_target
from .core.checks import integer_argument
from .core.plan import Plan
from .core.rules import Fault, Refusal, Rule, ScatterError, rule

P = ParamSpec("P")
Lowering = Callable[..., Plan]


@dataclass(frozen=True)
class Names:
    """What an op calls its arguments. They fill the sentences of its rules."""

    target: str
    index: str
    updates: str = "updates"
    axis: str = "axis"


class Form(NamedTuple):
    """A second signature of an op, and the test on `(args, kwargs)` that selects it."""

    applies: Callable[[Sequence[Any], Mapping[str, Any]], bool]
    lower: Lowering


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What the catalog knows of an op besides its code. In call text, `OP` stands for the op's own name.

    loop
        The plain-loop definition. It takes the op's arguments, valid and as NumPy arrays, and returns the
        result without changing them. Siblings share one through `functools.partial`.
    rules
        Each rule, with call text that breaks it.
    legend
        Call text for the API legend: one call, or two modes on one input. Its first call is also the
        index diagram.
    counterpart
        Call text for two calls on one input, the overwriting one first, of which one is this op. None where
        indices cannot repeat, and for gathers.
    modes
        Arguments that choose a behaviour, each with its values.
    half_precision
        How float16 and bfloat16 accumulate, where the op does arithmetic.
    facts
        Lines of the legend that the plan cannot tell, such as a check that the framework lacks.
    writes
        "copy" returns a new array. The others write into the first argument.
    """

    framework: Framework
    names: Names
    loop: Callable[..., Array]
    rules: Mapping[Rule[...], str]
    legend: str
    counterpart: str | None = None
    modes: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    half_precision: Literal["round each step", "round once"] | None = None
    facts: Mapping[str, str] = field(default_factory=dict)
    writes: Literal["copy", "in place", "in place, returning None"] = "copy"
    other_form: Form | None = None

    def but(self, **changes: Any) -> "Entry":
        return replace(self, **changes)


@rule("signature", "The arguments fit the op's signature.")
def fits_signature(
    signature: inspect.Signature, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Fault | None:
    for name in kwargs:
        if name not in signature.parameters:
            return Fault(name, f"there is no argument {name!r}", mend=suggestion(name, signature.parameters))
    try:
        signature.bind(*args, **kwargs)
    except TypeError as error:
        given = {*list(signature.parameters)[: len(args)], *kwargs}
        missing = [n for n, p in signature.parameters.items() if p.default is p.empty and n not in given]
        takes = f"It takes {', '.join(signature.parameters)}."
        return Fault(missing[0] if missing else "arguments", str(error), mend=takes)
    return None


# These hold for every op, so no entry lists them.
COMMON_RULES: tuple[Rule[...], ...] = (fits_signature, numeric_array, integer_argument, writable_target)


@dataclass(frozen=True)
class Op:
    name: str
    entry: Entry
    lowering: Lowering

    @property
    def doc(self) -> str:
        """A one-line summary, then any notes, then doctest examples."""
        return inspect.getdoc(self.lowering) or ""

    @property
    def summary(self) -> str:
        return self.doc.partition("\n")[0]

    @property
    def in_place(self) -> bool:
        return self.entry.writes != "copy"

    def text(self, call_text: str) -> str:
        """One of the entry's examples, with the op's name filled in."""
        return inspect.cleandoc(call_text).replace("OP(", f"{self.name}(")

    def sentence(self, rule: Rule[...]) -> str:
        return rule.sentence.format(**vars(self.entry.names))

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> inspect.BoundArguments:
        signature = _signature(self._form(args, kwargs))
        with self.refusals():
            fits_signature(signature, args, kwargs)
        return signature.bind(*args, **kwargs)

    def lower(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Plan:
        """Check every rule but the bounds of the index, which the back end checks, and give the plan."""
        self.bind(args, kwargs)
        with self.refusals():
            return self._form(args, kwargs)(*args, **kwargs)

    def run(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        plan = self.lower(args, kwargs)
        with self.refusals():
            if not self.in_place:
                return execute(plan)
            name, target = next(iter(self.bind(args, kwargs).arguments.items()))
            writable_target(name, target)
            execute(plan, into=as_array(name, target))
        return target if self.entry.writes == "in place" else None

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """Report a broken rule in this op's name."""
        try:
            yield
        except Refusal as refusal:
            sentence = self.sentence(refusal.rule).replace("`", "")
            raise ScatterError(self.name, refusal.rule.id, sentence, refusal.fault) from None

    def _form(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Lowering:
        other = self.entry.other_form
        return other.lower if other and other.applies(args, kwargs) else self.lowering


_signature = functools.cache(inspect.signature)

OPS: dict[str, Op] = {}


def op(name: str, entry: Entry) -> Callable[[Callable[P, Plan]], Callable[P, Any]]:
    """Declare an op. The decorated function lowers a call to a plan, and the returned one runs it."""

    def declare(lowering: Callable[P, Plan]) -> Callable[P, Any]:
        declared = OPS[name] = Op(name, entry, lowering)

        @functools.wraps(lowering)
        def public(*args: P.args, **kwargs: P.kwargs) -> Any:
            return declared.run(args, kwargs)

        returns = None if entry.writes == "in place, returning None" else "Array"
        public.__signature__ = _signature(lowering).replace(return_annotation=returns)  # type: ignore[attr-defined]
        return public

    return declare


@rule("known-op", "The op is one of those that `scatter-ref list` prints.")
def known_op(name: str) -> Fault | None:
    return None if name in OPS else Fault("op", "there is no such op", mend=suggestion(name, OPS))


def find(op: str | Callable[..., Any]) -> Op:
    """Look an op up by its name or its public function."""
    lowering = getattr(op, "__wrapped__", None)
    name = next((known.name for known in OPS.values() if known.lowering is lowering), str(op))
    if fault := known_op.check(name):
        raise ScatterError(name, known_op.id, known_op.sentence.replace("`", ""), fault)
    return OPS[name]


def suggestion(word: str, known: Mapping[str, Any]) -> str | None:
    close = difflib.get_close_matches(word, known, n=1)
    return f"Did you mean {close[0]}?" if close else None
