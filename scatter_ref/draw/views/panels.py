"""One call's share of the flow view: its heading, its picture and the words below."""

from collections.abc import Callable
from dataclasses import dataclass

from ...words.panel import Panel
from ...words.story import Story
from ..layout import Region, code, column
from ..parts.sharing import Inputs
from ..parts.sheets import CallSheets
from ..pictures import Picture, Space, Spacing, picture
from . import captions, inputs
from .refusal import refusal

# What a legend says under one panel, in a given width.
Footnote = Callable[[Story, float], Region]


@dataclass(frozen=True)
class PanelContent:
    """`sheets` is None for a call that is refused. A call that stands alone has no title here."""

    panel: Panel
    sheets: CallSheets | None
    footnote: Footnote | None
    title: str = ""
    subtitle: str = ""
    formula: str = ""

    def heading(self, width: float) -> Region:
        lines = [captions.panel_heading(self.title, width, self.subtitle), code(self.formula, width, 12)]
        return column(lines, gap=2, align=0.5)

    def body(self, given: Inputs, spacing: Spacing, width: float, room: float, in_line: bool) -> "PanelBody":
        """`given` are drawn elsewhere: to the left if `in_line`. Only the picture may exceed `room`."""
        if self.sheets is None:
            return PanelBody(self, refusal(self.panel, room, given.sheets))
        covered = given.covered(self.sheets.story)
        with_inputs = not self.title or not covered & {"indices", "updates"}
        drawn = picture(self.sheets, Space(width, spacing, with_inputs, in_line and "target" in covered))
        own = Inputs.of(self.sheets).without(covered | drawn.holds)
        above = inputs.across(own, max(room, drawn.region.width), drawn.in_rows)
        return PanelBody(self, column([above, drawn.region], gap=14, align=0.5), drawn, bool(own.sheets))


@dataclass(frozen=True)
class PanelBody:
    """Between a call's heading and its words: inputs of its own and its picture, or its refusal."""

    part: PanelContent
    region: Region
    picture: Picture | None = None
    has_own_inputs: bool = False

    @property
    def has_arrows(self) -> bool:
        return self.picture is not None and self.picture.says != "nothing"

    def words(self, width: float) -> Region:
        part = self.part
        if part.sheets is None or self.picture is None:
            return Region()
        story = part.sheets.story
        lines = [
            captions.equations(story, self.picture.says, width),
            captions.notes(story, width, with_promise=part.footnote is None),
            None if part.title else captions.glosses(story, width),
            part.footnote(story, width) if part.footnote else None,
        ]
        return column(lines, gap=2, align=0.5)
