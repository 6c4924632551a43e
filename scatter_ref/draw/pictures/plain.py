"""For a call with too many arrows to follow: the result, and for a large one the load on each destination."""

from ...words.wording import say
from ..layout import enclosed, row, wrap
from ..metrics import text_width
from ..parts.arrows import plain_arrow
from ..parts.cells import HEIGHT
from ..parts.folding import FOLDED_UP_TO
from ..parts.grid import grid
from ..parts.heatmap import heatmap
from ..parts.sheets import CallSheets
from ..scene import Text
from .picture import Picture

_LEAST_ARROW = 36


def plain(sheets: CallSheets, width: float) -> Picture:
    story, kind = sheets.story, sheets.story.plan.reduction.kind
    verb = say("arrow.read" if story.plan.is_gather else f"arrow.{kind}")
    span, y = max(_LEAST_ARROW, text_width(verb, 12, mono=False)), HEIGHT / 2
    word = Text(span / 2, y - 12, verb, 12, "muted", "middle", mono=False)
    arrow = enclosed([word, *plain_arrow((0, y), (span, y))])
    out = grid(sheets.out, width)
    led = row([arrow, out], gap=10)
    load = heatmap(story, width) if story.plan.target.size > FOLDED_UP_TO else None
    return Picture(
        wrap([led if led.width <= width else out, load], width, align=0, justify=0.5), says="nothing"
    )
