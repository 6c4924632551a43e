"""The catalog: each op is declared once, and pages, legends, the command line and tests all read it."""

import difflib
import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, ParamSpec, TypeAlias

from ..backends import placed
from ..core.arrays import Array, as_array, numeric_array, on_device, to_device, to_host, writable_target
from ..core.framework import Framework
from ..core.plan import Plan
from ..core.rules import Fault, Refusal, Rule, ScatterError, rule
from ..core.shared_rules import integer_argument, out_fits

P = ParamSpec("P")
Arguments: TypeAlias = tuple[tuple[Any, ...], dict[str, Any]]
Lowering = Callable[..., Plan]
IndexFit: TypeAlias = Literal["within", "broadcast", "mutual"]
UpdatesFit: TypeAlias = Literal["exact", "crop", "broadcast", "cycle"]


@dataclass(frozen=True)
class Names:
    """What an op calls its arguments. They fill the sentences of its rules."""

    target: str
    index: str
    updates: str = "updates"
    axis: str = "axis"
    out: str = "out"
    sizes: str = ""


@dataclass(frozen=True)
class Fit:
    """How far the op lets the shapes of its arguments differ, which a single call need not show.

    updates
        They have exactly the shape that the index selects, or their surplus is cropped, or they broadcast
        to it, or they repeat.
    index
        Along an axis, how the index meets the target's other axes: it may be shorter, it broadcasts to
        them, or each broadcasts to the other.
    form
        The index argument is one array, a sequence of arrays, a NumPy-style subscript, or a mask that
        broadcasts with the target.
    shape, rows
        For an op that makes its own target, the argument that gives its shape, or else its first size.
    in_mode
        The fit that holds instead when the call gives this argument this value.
    """

    updates: UpdatesFit
    index: IndexFit = "within"
    form: Literal["array", "arrays", "expression", "mask"] = "array"
    shape: str | None = None
    rows: str | None = None
    in_mode: Mapping[tuple[str, object], "Fit"] = field(default_factory=dict)

    def of(self, arguments: Mapping[str, Any]) -> "Fit":
        return next(
            (fit for (name, value), fit in self.in_mode.items() if arguments.get(name) == value), self
        )


class Probe(NamedTuple):
    """How the comparison pages call the op, with one row for the keywords in each of `modes`.

    `arguments` is call text with gaps, such as `{x}` and `{index}`, that `conformance/probes/rows.py` fills.
    """

    arguments: str
    modes: tuple[str, ...] = ("",)


class Overload(NamedTuple):
    """A second signature of an op, and the test on `(args, kwargs)` that selects it."""

    applies: Callable[[Sequence[Any], Mapping[str, Any]], bool]
    lower: Lowering


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What the catalog knows of an op besides its code. In call text, `OP` stands for the op's own name.

    loop
        The plain-loop definition. It takes the op's arguments, valid and as NumPy arrays, and returns the
        result without changing them. Siblings share one through `functools.partial`.
    sample
        Draws the arguments of a small valid call from a NumPy generator, as `samples.sample` describes.
    probe
        None keeps the op off the comparison pages.
    fit
        Without it the op is not ported.
    rules
        Each rule, with call text that breaks it.
    legend
        Call text for the API legend: one call, or two modes on one input.
    diagram
        Call text for the index diagram, where the legend's first call leaves something to guess.
    counterpart
        Call text for two calls on one input, the overwriting one first, of which one is this op. None where
        indices cannot repeat, and for gathers.
    modes
        Arguments that choose a behaviour, each with its values.
    half_precision
        How float16 and bfloat16 accumulate, where the op does arithmetic.
    facts
        Lines of the legend that the plan cannot tell, such as a check that the framework lacks. Each maps
        a "topic" of words/english.py to a "fact" there.
    writes
        "copy" returns a new array. The others write into the first argument.
    twin_of
        For an in-place twin, the name of the op that returns a copy.
    """

    framework: Framework
    names: Names
    loop: Callable[..., Array]
    sample: Callable[[Any, bool], Arguments]
    probe: Probe | None
    fit: Fit | None
    rules: Mapping[Rule[...], str]
    legend: str
    diagram: str | None = None
    counterpart: str | None = None
    modes: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    half_precision: Literal["round each step", "round once"] | None = None
    facts: Mapping[str, str] = field(default_factory=dict)
    writes: Literal["copy", "in place", "in place, returning None"] = "copy"
    twin_of: str | None = None
    other_form: Overload | None = None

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

    @property
    def only_reads(self) -> bool:
        """Whether it is a gather, which takes no updates."""
        return self.entry.names.updates not in _signature(self.lowering).parameters

    @property
    def shape_argument(self) -> str | None:
        """The argument that is a list of sizes, and so no array of the call."""
        return self.entry.fit.shape if self.entry.fit else None

    def real_functions(self) -> dict[str, Callable[..., Any]]:
        """The framework's own functions for this op, by dotted name. Empty until the user loads it."""
        framework, rest = self.entry.framework, self.name.partition(".")[2]
        endings = ("", framework.in_place_suffix)
        paths = [f"{namespace}.{rest}{ending}" for namespace in framework.namespaces for ending in endings]
        return {path: found for path in paths if callable(found := _loaded(path))}

    def text(self, call_text: str) -> str:
        """One of the entry's examples, with the op's name filled in."""
        return inspect.cleandoc(call_text).replace("OP(", f"{self.name}(")

    def sentence(self, rule: Rule[...]) -> str:
        return rule.sentence.format(**vars(self.entry.names))

    def signature(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> inspect.Signature:
        return _signature(self._form(args, kwargs))

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> inspect.BoundArguments:
        signature = self.signature(args, kwargs)
        with self.refusals():
            fits_signature(signature, args, kwargs)
        return signature.bind(*args, **kwargs)

    def lower(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Plan:
        """Check every rule but the bounds of the index, which the back end checks, and give the plan."""
        out = self.bind(args, kwargs).arguments.get(self.entry.names.out)
        with self.refusals():
            plan = self._form(args, kwargs)(*args, **kwargs)
            out_fits(out, plan)
        return plan

    def run(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        with placed(args, kwargs) as execute, self.refusals():
            plan = self.lower(args, kwargs)
            if not self.in_place:
                return execute(plan)
            name, target = next(iter(self.bind(args, kwargs).arguments.items()))
            writable_target(name, target)
            execute(plan, into=as_array(name, target))
        return target if self.entry.writes == "in place" else None

    def fill_out(self, result: Array, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        """Copy the result into the call's `out`, if it has one."""
        if (out := self.bind(args, kwargs).arguments.get(self.entry.names.out)) is not None:
            with placed(args, kwargs):
                array = as_array(self.entry.names.out, out)
                array[...] = to_device(result) if on_device(array) else to_host(result)

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """Report a broken rule in this op's name."""
        try:
            yield
        except Refusal as refusal:
            # From Python 3.12 its frames would form a cycle, and keep the caller's arrays alive.
            refusal.__traceback__ = None
            sentence = self.sentence(refusal.rule).replace("`", "")
            raise ScatterError(self.name, refusal.rule.id, sentence, refusal.fault) from None

    def _form(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Lowering:
        other = self.entry.other_form
        return other.lower if other and other.applies(args, kwargs) else self.lowering


_signature = functools.cache(inspect.signature)

# Both are filled as the ops are declared, and kept in the order of the frameworks.
OPS: dict[str, Op] = {}
FRAMEWORKS: dict[str, Framework] = {}


def _register(new: Op) -> None:
    framework = new.entry.framework
    if new.name in OPS:
        raise ValueError(f"The op {new.name} is declared twice.")
    if FRAMEWORKS.get(framework.name, framework) is not framework:
        raise ValueError(f"The framework {framework.name} is declared twice.")
    if not new.name.startswith(f"{framework.name}."):
        raise ValueError(f"The name {new.name} does not start with that of its framework, {framework.name}.")
    ops = sorted([*OPS.values(), new], key=lambda known: known.entry.framework.order)
    OPS.clear()
    OPS.update((known.name, known) for known in ops)
    FRAMEWORKS.clear()
    FRAMEWORKS.update((known.entry.framework.name, known.entry.framework) for known in ops)


def op(name: str, entry: Entry) -> Callable[[Callable[P, Plan]], Callable[P, Any]]:
    """Declare an op. The decorated function lowers a call to a plan, and the returned one runs it."""

    def declare(lowering: Callable[P, Plan]) -> Callable[P, Any]:
        declared = Op(name, entry, lowering)
        _register(declared)

        @functools.wraps(lowering)
        def public(*args: P.args, **kwargs: P.kwargs) -> Any:
            result = declared.run(args, kwargs)
            if out_fits in entry.rules:
                declared.fill_out(result, args, kwargs)
            return result

        returns = None if entry.writes == "in place, returning None" else "Array"
        public.__signature__ = _signature(lowering).replace(return_annotation=returns)  # type: ignore[attr-defined]
        return public

    return declare


@rule("known-op", "The op is one of those that `scatter-ref list` prints.")
def known_op(op: object) -> Fault | None:
    if declared(op):
        return None
    mend = suggestion(op, OPS) if isinstance(op, str) else None
    if hasattr(getattr(op, "__self__", None), "shape"):
        mend = "This method is bound to an array. Pass the method of its class, and then the array."
    return Fault("op", "there is no such op", mend=mend)


def find(op: str | Callable[..., Any]) -> Op:
    """Look an op up by its name, our function for it, or the framework's own."""
    if found := declared(op):
        return found
    fault = known_op.check(op)
    assert fault is not None
    name = str(getattr(op, "__qualname__", op))
    raise ScatterError(name, known_op.id, known_op.sentence.replace("`", ""), fault)


def declared(op: object) -> Op | None:
    if not callable(op):
        return OPS.get(str(op))
    lowering = getattr(op, "__wrapped__", None)
    ours = next((known for known in OPS.values() if known.lowering is lowering), None)
    # A bound method, such as `np.add.at`, is a new object at each access. It is equal but not identical.
    return ours or next((known for known in OPS.values() if op in known.real_functions().values()), None)


def scatters(framework: str) -> list[Op]:
    """The framework's ops in the catalog, less the gathers."""
    return [op for op in OPS.values() if op.entry.framework.name == framework and not op.only_reads]


def _loaded(path: str) -> object:
    """What a dotted name stands for, or None. It imports no package."""
    package, *names = path.split(".")
    return functools.reduce(lambda owner, name: getattr(owner, name, None), names, sys.modules.get(package))


def suggestion(word: str, known: Mapping[str, Any]) -> str | None:
    close = difflib.get_close_matches(word, known, n=1)
    return f"Did you mean {close[0]}?" if close else None
