"""Which cells of its arguments a cell of an op's result is made from."""

from .arrays import Arg, position_of
from .trace import Trace


def sources_of(trace: Trace, flat: int) -> list[tuple[str, tuple[int, ...]]]:
    """All that is combined or compared. Of updates that overwrite, the one that wins in index order."""
    plan = trace.plan
    if plan.updates is None:
        read = int(trace.grouped.destination_of(flat))
        return [_named(plan.target, read)] if read >= 0 else []
    elements = trace.cell(flat).elements
    has_old = (plan.reduction.uses_old or not elements.size) and not plan.implicit_target
    counted = elements[-1:] if plan.reduction.overwrites else elements
    updates = [_named(plan.updates.argument, int(cell)) for cell in trace.source_of(counted)]
    return [_named(plan.target, flat), *updates] if has_old else updates


def _named(arg: Arg, flat: int) -> tuple[str, tuple[int, ...]]:
    return arg.name, position_of(flat, arg.shape)
