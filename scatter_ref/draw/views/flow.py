"""The main view: the inputs, then for each call where its updates go and what comes out."""

from collections.abc import Sequence

from ...words.calls import behaviour, contrasts, glossed_call_line, headings, reading, traced_address
from ...words.formula import formula, route
from ...words.panel import Panel
from ...words.story import Story
from ..layout import Region, code, column, note
from ..parts.sharing import Inputs, shared_inputs
from ..parts.sheets import CallSheets
from . import captions
from .arrangement import arranged
from .panels import Footnote, PanelContent
from .refusal import refusal


def flow(
    panels: Sequence[Panel], stories: Sequence[Story | None], width: float, footnote: Footnote | None = None
) -> Region:
    """With `footnote` it is a legend, whose facts take the place of the subtitles."""
    if len(panels) > 1:
        sections = _several(panels, stories, width, footnote)
    elif stories[0] is None:
        sections = [captions.heading(headings(panels)[0], width), refusal(panels[0], width)]
    else:
        sections = _single(stories[0], width, footnote)
    return column(sections, gap=12, align=0.5)


def _single(story: Story, width: float, footnote: Footnote | None) -> list[Region]:
    sheets = CallSheets(story)
    heading = captions.heading(glossed_call_line(story), width, "" if footnote else behaviour(story.plan))
    in_words = "" if story.plan.glosses else _reading([story], is_legend=footnote is not None)
    rule = captions.rule(str(formula(story.plan)), width, in_words)
    return [
        column([heading, rule, _address([story], in_words, width)], gap=5, align=0.5),
        arranged([PanelContent(story.panel, sheets, footnote)], Inputs.of(sheets), width),
    ]


def _several(
    panels: Sequence[Panel], stories: Sequence[Story | None], width: float, footnote: Footnote | None
) -> list[Region]:
    known, is_legend = [story for story in stories if story], footnote is not None
    common, titles = headings(panels)
    is_one_op = len({panel.op.name for panel in panels}) == 1
    top = [captions.heading(common, width) if is_one_op else code(common, width, 12, "muted")]
    needs_formula = is_legend or any(story.plan.target.ndim > 1 for story in known)
    shared_formula = _shared_formula(known) if needs_formula else ""
    if shared_formula:
        in_words = _reading(known, is_legend)
        top += [captions.rule(shared_formula, width, in_words), _address(known, in_words, width)]
    subtitles = dict(zip(known, contrasts([story.trace for story in known]), strict=True))

    def part(panel: Panel, story: Story | None, title: str) -> PanelContent:
        if story is None:
            return PanelContent(panel, None, footnote, title)
        own_formula = str(formula(story.plan)) if needs_formula and not shared_formula else ""
        subtitle = "" if is_legend else subtitles[story]
        return PanelContent(panel, CallSheets(story), footnote, title, subtitle, own_formula)

    parts = list(map(part, panels, stories, titles))
    return [column(top, gap=5, align=0.5), arranged(parts, shared_inputs(known), width)]


def _shared_formula(stories: Sequence[Story]) -> str:
    """The whole formula if all have the same, or else just where updates go."""
    for spelling in (formula, route):
        if len(texts := {str(spelling(story.plan)) for story in stories}) == 1:
            return texts.pop()
    return ""


def _address(stories: Sequence[Story], in_words: str, width: float) -> Region:
    """One write as an example of the rule `in_words`, if it goes the same way in every call."""
    texts = {traced_address(story) for story in stories}
    return note(texts.pop(), width, "ink") if in_words and len(texts) == 1 else Region()


def _reading(stories: Sequence[Story], is_legend: bool) -> str:
    """The formula in words. Outside legends only an index along an axis needs them."""
    readings = {reading(story.plan, story.panel.axis_word) for story in stories}
    is_along_axis = all(
        story.plan.address.style == "axis" and story.plan.target.ndim > 1 for story in stories
    )
    return readings.pop() if len(readings) == 1 and (is_legend or is_along_axis) else ""
