"""Draw random calls of an op, and keep a few that expose every mistake that any of them exposes."""

import zlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..catalog import find
from ..checking.diagnosis import explains, run
from ..checking.mistakes import MISTAKES
from .case import Case
from .covering import greedy_cover
from .support import Support, read_count, read_support
from .valid_call import ValidCall

DRAWS_FOR_EACH_MODE = 50
LEAST_DRAWS = 160
LEAST_CASES = 12
# Telling a mistake from all the others is the slow test, so it stops after this many calls pass it.
ENOUGH_TO_CHOOSE_FROM = 5


@dataclass(frozen=True, eq=False)
class CandidateCase:
    """A set of cases needs one call for each thing that any call `covers`."""

    call: ValidCall
    catches: tuple[str, ...]
    covers: frozenset[Hashable]


def cases(
    op: str | Callable[..., Any],
    *,
    seed: int = 0,
    edges: bool = False,
    dtypes: Iterable[Any] | None = None,
    index_dtypes: Iterable[Any] | None = None,
    modes: Mapping[str, Any] | None = None,
    opset: int | None = None,
    without: Iterable[str] = (),
) -> list[Case]:
    """Small valid calls of `op` that expose the common mistakes in each of its modes, and tell them apart.

    They hold small whole numbers as float32, float64, int32 and int64. `edges` adds cases with fractions,
    NaN, infinity, extreme integers, empty and 0-d arrays and the op's other dtypes, except bfloat16.

    The other arguments say what an implementation supports, and the cases are made to suit it: the dtypes of
    the data and of the index, the values of each mode, an ONNX opset, and the features that it is `without`.
    """
    read_count("seed", seed)
    found = find(op)
    support = read_support(found, dtypes, index_dtypes, modes, opset, without)
    chosen = _choose(list(_candidates(support, seed, edges=False)), frozenset())
    if edges:
        covered = frozenset().union(*(candidate.covers for candidate in chosen))
        chosen += _choose(list(_candidates(support, seed, edges=True)), covered)
    stem = found.name.replace(".", "_")
    return [Case(f"{stem}_{n:02}", candidate.catches, candidate.call) for n, candidate in enumerate(chosen)]


def _candidates(support: Support, seed: int, edges: bool) -> Iterator[CandidateCase]:
    rng = np.random.default_rng([int(seed), zlib.crc32(support.op.name.encode()), edges])
    modes: set[Hashable] = set()
    seen: Counter[Hashable] = Counter()
    drawn = 0
    while drawn < max(LEAST_DRAWS, DRAWS_FOR_EACH_MODE * len(modes)):
        drawn += 1
        call = support.draw(rng, edges)
        if support.allows(call):
            modes.add(call.plan.reduction)
            yield _assess(call, edges, seen)


def _assess(call: ValidCall, edges: bool, seen: Counter[Hashable]) -> CandidateCase:
    plan, trace = call.plan, call.trace
    mode = plan.reduction.kind, plan.reduction.old, plan.address.style
    # For each way of making a mistake that this call exposes: the mistake's name, its number and its trace.
    exposed = [
        (name, number, wrong)
        for name, mistake in MISTAKES.items()
        for number, wrong in enumerate(map(run, mistake.variants(plan)))
        if not explains(trace, wrong.flat_result)
    ]
    covers: set[Hashable] = {("catches", mode, name, number) for name, number, _ in exposed}
    if trace.counts.max(initial=0) < 2 or not plan.reduction.overwrites:
        # ONNX forbids repeated indices under overwriting, so its layout holds only these.
        covers |= {("catches without a contest", mode, name) for name, _, _ in exposed}
    for name, _, wrong in exposed:
        alone, result = ("names alone", mode, name), wrong.flat_result
        rivals = (rival for other, _, rival in exposed if other != name)
        if seen[alone] < ENOUGH_TO_CHOOSE_FROM and not any(explains(rival, result) for rival in rivals):
            covers.add(alone)
    seen.update(covers)
    if exposed or edges:
        covers |= _variety(call, mode)
    return CandidateCase(call, tuple(dict.fromkeys(name for name, _, _ in exposed)), frozenset(covers))


def _variety(call: ValidCall, mode: Hashable) -> set[Hashable]:
    plan, trace = call.plan, call.trace
    return {
        ("rank", len(plan.target.shape)),
        ("dtype", plan.target.dtype.name),
        ("empty", plan.target.size == 0, plan.address.size == 0),
        ("finite", mode, bool(np.isfinite(trace.flat_result).all())),
        ("repeats", mode, int(min(trace.counts.max(initial=0), 3))),
        ("drops", bool(np.any(trace.destinations < 0))),
        *(("axis", axis, index.array.dtype.name) for axis, _, index in plan.address.indexed()),
        *(("mode", name, call.arguments.get(name)) for name in call.declared.entry.modes),
    }


def _choose(candidates: list[CandidateCase], covered: frozenset[Hashable]) -> list[CandidateCase]:
    """Enough to cover what is not yet `covered`, with the smallest calls first."""
    covers = {candidate: [candidate.covers - covered] for candidate in candidates}
    chosen: list[CandidateCase] = []
    for candidate, is_needed in greedy_cover(covers, lambda c: (len(c.catches), -c.call.size)):
        if not is_needed and len(chosen) >= LEAST_CASES:
            break
        chosen.append(candidate)
    return sorted(chosen, key=lambda candidate: candidate.call.size)
