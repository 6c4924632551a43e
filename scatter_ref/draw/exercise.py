"""A call and its inputs, with nothing that gives the result away."""

from dataclasses import dataclass

from ..words.numbers import described
from ..words.panel import Panel
from ..words.wording import joined, sentence
from .figure import Drawable
from .layout import MARGIN, column
from .parts.grid import grids
from .parts.sheet import Sheet
from .scene import Scene
from .views.captions import heading


@dataclass(frozen=True)
class Question(Drawable):
    panel: Panel

    def scene(self, view: str, width: int) -> Scene:
        assert self.panel.trace is not None
        room = width - 2 * MARGIN
        sheets = [Sheet(arg.name, arg.array, self.panel.axis_word) for arg in self.panel.trace.plan.arguments]
        if any(len(sheet.cells) < sheet.array.size for sheet in sheets):
            raise ValueError("an exercise needs inputs that are small enough to be drawn whole")
        return column([heading(self.panel.call_line, room), grids(sheets, room)], align=0.5).scene(str(self))

    def __str__(self) -> str:
        assert self.panel.trace is not None
        arrays = (described(arg.name, arg.array, arg.array.size) for arg in self.panel.trace.plan.arguments)
        return joined([sentence(self.panel.call_line), *arrays])
