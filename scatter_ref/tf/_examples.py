"""Numbers for the overwrite-vs-accumulate figures, chosen so that every reduction shows what it does."""

from ..core.reductions import Kind

# With the index [3, 1, 0, 1]. Under min and max the first update loses to the old value, and the last one
# loses to the second.
_TARGETS = {"div": [90, 280, 30, 40, 50]}
_UPDATES = {"min": [45, 7, 6, 14], "max": [35, 70, 15, 60]}


def counterpart(kind: Kind, target: str, indices: str, overwriting: str, accumulating: str) -> str:
    """Call text for both ops on one input. This op is `overwriting` if `kind` is "assign"."""
    return f"""
        {target} = {_TARGETS.get(kind, [10, 20, 30, 40, 50])}
        indices = {indices}
        updates = {_UPDATES.get(kind, [2, 7, 6, 4])}
        {overwriting}({target}, indices, updates)
        {accumulating if kind == "assign" else "OP"}({target}, indices, updates)
    """
