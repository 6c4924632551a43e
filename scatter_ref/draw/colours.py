"""Give each write of a call its colour."""

from ..core.weak_cache import remembered
from ..words.story import Story
from .palette import HUES


@remembered
def write_colours(story: Story) -> dict[int, str]:
    """A colour for each destination. When colours run short, one for each value of the index."""
    landing = [n for n, write in story.writes.items() if write.lands]
    # A write that is dropped keeps its turn, so that the others look the same in a panel where it lands.
    keys: dict[int, object] = dict(story.labels)
    if len(set(keys.values())) > len(HUES):
        keys = {n: keys[n] for n in landing}
    if len(set(keys.values())) > len(HUES):
        keys = {n: tuple(lookup.used for lookup in story.writes[n].lookups) for n in keys}
    order = list(dict.fromkeys(keys.values()))
    labels = [story.labels[n] for n in landing]
    read_again = [n for n in landing if labels.count(story.labels[n]) > 1]
    if repeated := read_again if story.plan.is_gather else story.colliding:
        # The repeated index is the point of most figures, so it takes the warm colour.
        order.remove(keys[repeated[0]])
        order.insert(1, keys[repeated[0]])
    return {n: HUES[order.index(keys[n]) % len(HUES)] if n in landing else "muted" for n in story.writes}
