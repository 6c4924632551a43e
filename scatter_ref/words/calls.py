"""Say what a call is and how it behaves."""

from collections.abc import Sequence
from typing import NamedTuple

from ..catalog import Op
from ..core.plan import Plan
from ..core.trace import Trace
from .arguments import call_line, settings
from .formula import cell_name, destination_parts, fill_text, start_name
from .panel import Panel
from .story import Story
from .wording import say


def glossed_call_line(story: Story) -> str:
    """For a figure that spells out the plan's glosses below."""
    panel, glossed = story.panel, {gloss.argument for gloss in story.plan.glosses}
    return call_line(panel.op.name, tuple((n, None if n in glossed else v) for n, v in panel.arguments))


def headings(panels: Sequence[Panel]) -> tuple[str, list[str]]:
    """What the panels have in common, and for each panel what sets it apart."""
    first = panels[0]
    if len(panels) == 1:
        return first.call_line, [""]
    common = set.intersection(*(set(panel.arguments) for panel in panels))
    own = [[(n, v) for n, v in panel.arguments if (n, v) not in common and v is not None] for panel in panels]
    if len({panel.op.name for panel in panels}) > 1:
        # The axis of a vector goes without saying.
        is_vector = all(panel.trace and panel.trace.plan.target.ndim == 1 for panel in panels)
        obvious = {(panel.axis_word, "0") for panel in panels if is_vector}
        shared = settings([pair for pair in first.arguments if pair in common - obvious])
        titles = [
            f"{p.op.name}({settings(pairs)})" if pairs else p.op.name
            for p, pairs in zip(panels, own, strict=True)
        ]
        return shared and say("call.each with", settings=shared), titles
    shared = call_line(first.op.name, tuple(pair for pair in first.arguments if pair not in own[0]))
    unset = "call.default" if any(own) else "call.number"
    return shared, [settings(pairs) or say(unset, number=n) for n, pairs in enumerate(own, 1)]


def behaviour(plan: Plan) -> str:
    """What happens at a cell that is hit, in a few words."""
    kind, old = plan.reduction.kind, plan.reduction.old
    if plan.is_gather:
        return say("does.read")
    if kind == "assign":
        return say("does.assign")
    if old in ("reread", "zero"):
        return say(f"does.{old}")
    return say(f"becomes.{kind}" if old == "ignore" or plan.implicit_target else f"does.{kind}")


def contrasts(traces: Sequence[Trace]) -> list[str]:
    """For each of several calls, a few words on the first thing in which they are seen to differ."""
    behaviours = [behaviour(trace.plan) for trace in traces]
    reaches = (trace.plan.address.size // max(trace.write_count, 1) for trace in traces)
    candidates = [behaviours, [say("differs.cells", count=cells) for cells in reaches]]
    strays = [lookup for trace in traces for n in trace.detours[:8] for lookup in trace.write(n).lookups]
    signs = {lookup.given < 0 for lookup in strays if lookup.fate != "direct"}
    for topic in ("negative" if negative else "out of range" for negative in sorted(signs)):
        each = (_fact(_plan_facts(trace.plan).get(topic, "impossible"), trace.plan) for trace in traces)
        candidates.append([say(f"differs.{topic}", fact=fact) for fact in each])
    return next((texts for texts in candidates if len(set(texts)) > 1), behaviours)


def reading(plan: Plan, word: str) -> str:
    """How to read the index, in one line. `word` is the framework's word for an axis."""
    return say(f"index.{_index_kind(plan)}", axis=f"{word} {', '.join(map(str, plan.address.indexed_axes))}")


def traced_address(story: Story) -> str:
    """How one write finds its place, where the index gives only a part of it and nothing else says so."""
    address, fit = story.plan.address, story.panel.op.entry.fit
    indexed = [(axis, index) for axis, _, index in address.indexed()]
    if len(indexed) != 1 or story.plan.target.ndim < 2 or story.plan.is_flat:
        return ""
    ((axis, index),) = indexed
    is_subscript = address.style == "tuple" or (fit is not None and fit.form == "expression")
    if address.style == "axis":
        kind = _index_kind(story.plan)
    elif is_subscript and index.mask is None and axis < story.plan.target.ndim - 1:
        kind = "slice"
    else:
        return ""
    for n, write in story.writes.items():
        lookup, rest = write.lookups[0], [p for d, p in enumerate(write.position) if d != axis]
        if kind == "slice":
            is_telling = destination_parts(story.plan, write).count(":") == story.plan.target.ndim - 1
        else:
            is_telling = None not in rest and lookup.used != write.position[axis]
        if is_telling and lookup.fate == "direct":
            return say(
                f"address.{kind}",
                letter=story.letters[n],
                entry=cell_name(index.name, lookup.cell, index.argument.shape),
                used=lookup.used,
                own=rest[0] if rest else "",
                axis=f"{story.panel.axis_word} {axis}",
                place=story.labels[n],
            )
    return ""


class Control(NamedTuple):
    """Arguments with their values, and the first and last position on an axis of `out` that they set."""

    text: str
    first: int
    last: int


def controls(story: Story) -> dict[int, Control]:
    """By axis: where a view starts and how it steps, or how long a target is that the op makes."""
    address, fit, found = story.plan.address, story.panel.op.entry.fit, {}
    for axis, (each, size) in enumerate(zip(address.coordinates, address.target_shape, strict=True)):
        named = [(each.start_name, each.start), (each.step_name if each.step != 1 else "", each.step)]
        text = settings((name, str(value)) for name, value in named if name)
        if text and (each.start, each.step, each.extent(address.shape)) != (0, 1, size):
            ends = (each.start, each.start + each.step if each.step != 1 else each.start)
            found[axis] = Control(text, max(min(ends), 0), min(max(ends), size - 1))
        elif each.index and fit and dict(story.panel.arguments).get(fit.rows or "") == str(size):
            found[axis] = Control(f"{fit.rows}={size}", 0, size - 1)
    return found


def _index_kind(plan: Plan) -> str:
    style, axes, rank = plan.address.style, plan.address.indexed_axes, plan.target.ndim
    if style == "window":
        return "window"
    if style == "mask":
        return "mask of one" if plan.updates is not None and not plan.updates.follows else "mask"
    if not axes:
        return "none"
    if plan.is_flat:
        return "flat"
    if rank == 1:
        return "cell"
    if style == "tuple":
        return "cell tuple" if len(axes) == rank else "slice tuple"
    if style == "slice":
        return ("row", "column")[axes[0]] if rank == 2 else "slice"
    return ("in column", "in row")[axes[0]] if rank == 2 else "along"


def facts(op: Op, plan: Plan) -> dict[str, str]:
    """A legend's lines, by topic. Those on bad indices are left out where there is no index array."""
    keys = _plan_facts(plan) | dict(op.entry.facts)
    return {topic: _fact(key, plan, op.entry.framework.title) for topic, key in keys.items()}


def _fact(key: str, plan: Plan, framework: str = "") -> str:
    key = "fill" if key == "drop" and plan.is_gather else key
    return say(
        f"fact.{key}",
        target=plan.target.name,
        start=start_name(plan),
        fill=fill_text(plan),
        framework=framework,
    )


def _plan_facts(plan: Plan) -> dict[str, str]:
    bounds = next((c.bounds for _, c, index in plan.address.indexed() if index.mask is None), None)
    if bounds is None:
        return {"duplicates": "impossible", "old value": _old_value(plan)}
    bad = {"negative": "wrap" if bounds.wrap else bounds.below, "out of range": bounds.above}
    return {"duplicates": duplicates(plan), "old value": _old_value(plan), **bad}


def duplicates(plan: Plan) -> str:
    """What becomes of an index that repeats, as the key of a fact."""
    reduction, walked = plan.reduction, {c.along for c in plan.address.coordinates if c.index is None}
    if all(index.mask is not None or set(index.follows) <= walked for _, _, index in plan.address.indexed()):
        return "impossible"
    if plan.updates is None:
        return "read again"
    if not reduction.overwrites:
        return reduction.kind
    if plan.updates.array.ndim == 0:
        return "same value"
    return "any wins"


def _old_value(plan: Plan) -> str:
    if plan.is_gather:
        return "only read"
    if plan.implicit_target:
        return f"starts {plan.target.name}" if plan.target.name in ("highest", "lowest") else "starts"
    if plan.reduction.uses_old:
        return "takes part"
    return plan.reduction.old if plan.reduction.old in ("zero", "ignore") else "replaced"
