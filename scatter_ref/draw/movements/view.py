"""The figure of any function: its formula, the inputs and the outputs, and what colours cannot show."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from ...core.movement import Movement
from ...words import movement as words
from ...words.arguments import call_line
from ...words.wording import say
from ..layout import MARGIN, Region, code, column, enclosed, framed, note, prose, row, wrap
from ..metrics import text_width
from ..palette import HUES
from ..parts.arrows import plain_arrow
from ..parts.footer import PADDING, footer, swatch
from ..parts.grid import grid, headed
from ..parts.mosaic import mosaic
from ..parts.sheet import Sheet
from ..scene import WIDE, Scene
from ..views import captions
from .annotations import Annotations, DrawnMovement, annotated
from .colouring import grouping
from .groups import Grouping
from .insets import equations, insets
from .links import one_line, with_arrows
from .script import movement_script
from .sheets import MovementSheets

_ARROW = 34
_GAP = 22
_INDENT = 16
_LEVEL_WITHIN = 100
_MOST_FORMULAS = 4
_LONGEST_FORMULA = 200
_MOST_SHAPES = 6
_TALLEST = 480
_MOST_IN_FULL, _MOST_TILES = 200, 2048

# How much of the arrays is drawn.
Detail = Literal["values", "colours", "shapes"]


def movement_scene(movement: DrawnMovement, width: int) -> Scene:
    room = width - 2 * MARGIN
    sheets, detail, picture = _best_picture(grouping(movement), room)
    sentence = words.headline(movement) if movement.sentence is None else movement.sentence
    heading = captions.heading(call_line(movement.name, movement.arguments), room)
    top = column([heading, _formulas(movement, room), note(sentence, room)], gap=5, align=0.5)
    miniatures = insets(sheets, room) if detail != "shapes" else None
    body = column([top, picture, miniatures, equations(sheets, room, detail == "values")], gap=12, align=0.5)
    has_arrows = any(item.tag and item.tag.role == "route" for item in picture.items(0, 0))
    key = list(_key(sheets, detail, has_arrows, room - 2 * PADDING))
    span = max(body.width, row(key, gap=18).width + 2 * PADDING)
    whole = column([body, footer(key, min(span, room))], gap=10, align=0.5)
    scene = whole.scene(words.alt_text(movement, sentence))
    return replace(scene, script=[movement_script(sheets, [item.tag for item in scene.items if item.tag])])


def has_room_for_cells(movement: Movement) -> bool:
    """Whether its figure shows more than the shapes."""
    return _best_picture(grouping(annotated(movement, Annotations())), WIDE - 2 * MARGIN)[1] != "shapes"


def _formulas(movement: DrawnMovement, width: float) -> Region:
    """Of many, the first two and the last."""
    texts = [text for each in movement.formulas if each and len(text := str(each)) <= _LONGEST_FORMULA]
    texts = texts if len(texts) <= _MOST_FORMULAS else [*texts[:2], "…", texts[-1]]
    lines = column((_in_clauses(text, width - 20) for text in texts), gap=0)
    return framed(lines, across=10, down=3) if texts else lines


def _in_clauses(formula: str, width: float) -> Region:
    """A long formula breaks before its loops and cases, and only then between coordinates."""
    if text_width(formula, 13) <= width:
        return code(formula, width)
    first, *rest = re.split(r" (?=for |else )|(?<=\)) (?=if )", formula)
    if text_width(first, 13) > width:
        first, _, value = first.partition(" = ")
        rest = [f"= {value}", *rest]
    rest = [
        piece
        for clause in rest
        for piece in (re.split("(?<=,) ", clause) if text_width(clause, 13) > width - _INDENT else [clause])
    ]
    clauses = wrap((code(clause, width - _INDENT) for clause in rest), width - _INDENT, 8, 0, leading=0)
    return column([code(first, width), Region().put(clauses, _INDENT) if rest else None], gap=0)


def _best_picture(groups: Grouping, width: float) -> tuple[MovementSheets, Detail, Region]:
    """The most detail that is not too tall on a desktop. A phone shows the same."""
    sheets, wide = MovementSheets(groups), max(width, WIDE - 2 * MARGIN)
    count = sum(sheet.array.size for sheet in (*sheets.inputs, *sheets.outputs))
    if count <= _MOST_IN_FULL and (picture := _with_values(sheets, wide)).height <= _TALLEST:
        return sheets, "values", picture if wide == width else _with_values(sheets, width)
    sheets, largest = MovementSheets(_one_hue_each(groups)), min(18, round(math.sqrt(90_000 / max(count, 1))))
    for tile in (largest, 7) if count <= _MOST_TILES and groups.count else ():
        if _with_colours(sheets, tile, wide).height <= _TALLEST:
            return sheets, "colours", _with_colours(sheets, tile, width)
    return MovementSheets(Grouping(groups.movement)), "shapes", _with_shapes(sheets, width)


def _one_hue_each(groups: Grouping) -> Grouping:
    """Without letters, a hue that came round again would join two groups."""
    inputs, outputs = (
        {place: group for place, group in side.items() if group < len(HUES)}
        for side in (groups.inputs, groups.outputs)
    )
    note = say("colours.first few", meaning=groups.meaning, count=len(HUES))
    meaning = note if groups.count > len(HUES) else groups.meaning
    return replace(groups, meaning=meaning, inputs=inputs, outputs=outputs, has_letters=False)


def _with_values(sheets: MovementSheets, width: float) -> Region:
    if picture := with_arrows(sheets, width):
        return picture
    picture, line = _arranged(sheets, grid, width), one_line(sheets)
    return column([picture, line if line and line.width <= width else None], align=0.5)


def _with_colours(sheets: MovementSheets, tile: int, width: float) -> Region:
    def drawn(sheet: Sheet, room: float) -> Region:
        return headed(sheet, Region().put(mosaic(sheet, sheet.style, tile, room), 0, 3), room)

    return _arranged(sheets, drawn, width)


def _with_shapes(sheets: MovementSheets, width: float) -> Region:
    def side(own: Sequence[Sheet]) -> list[Region]:
        boxes = [framed(headed(sheet, Region(), width - 24)) for sheet in own[:_MOST_SHAPES]]
        more = len(own) - len(boxes)
        return [*boxes, prose(say("and more", count=more), width, 12)] if more else boxes

    return _lowest([side(sheets.inputs)], [side(sheets.outputs)], width)


def _arranged(sheets: MovementSheets, draw: Callable[[Sheet, float], Region], width: float) -> Region:
    """An array of several planes may stand in one line, or in more to leave room beside it."""

    def ways(side: Sequence[Sheet]) -> list[list[Region]]:
        may_halve = width > 500 and any(sheet.array.ndim > 2 for sheet in side)
        rooms = [width, width / 2 - _ARROW] if may_halve else [width]
        return [[draw(sheet, room) for sheet in side] for room in rooms]

    return _lowest(ways(sheets.inputs), ways(sheets.outputs), width)


def _lowest(inputs: Sequence[list[Region]], outputs: Sequence[list[Region]], width: float) -> Region:
    """Each side has one or more ways to draw its arrays."""
    downward = enclosed(plain_arrow((0, 0), (0, _ARROW - 8)))
    befores, afters = (
        [each for own in side for each in (row(own, _GAP), column(own, gap=12, align=0.5))]
        for side in (inputs, outputs)
    )
    beside = [_beside(before, after) for before in befores for after in afters]
    above, below = (wrap(side[0], width, _GAP, justify=0.5) for side in (inputs, outputs))
    stacked = column([above, downward, below], gap=8, align=0.5)
    return min([*(each for each in beside if each.width <= width), stacked], key=lambda each: each.height)


def _beside(before: Region, after: Region) -> Region:
    """Arrays of about one height have their first rows level."""
    arrow = enclosed(plain_arrow((0, 0), (_ARROW, 0)))
    depths = [side.height - (side.level or 0) for side in (before, after)]
    if None in (before.level, after.level) or max(depths) - min(depths) > _LEVEL_WITHIN:
        return row([before, arrow, after], gap=16, align=0.5)
    return row([before, replace(arrow, level=(arrow.height - min(depths)) / 2), after], gap=16)


def _key(sheets: MovementSheets, detail: Detail, has_arrows: bool, width: float) -> Iterator[Region]:
    groups, movement = sheets.groups, sheets.groups.movement
    if detail == "shapes":
        yield note(say("key.too large"), width, "ink")
        return
    if groups.meaning and groups.count > 1:
        yield note(groups.meaning, width, "ink")
    if movement.has_winners:
        yield note(say("key.arrows by value" if has_arrows else "key.by value"), width, "ink")
    if movement.unread:
        yield swatch("grey", say("key.unused"))
    if detail == "values" and any(style.hatch for sheet in sheets.outputs for style in sheet.styles.values()):
        yield swatch("hatched", say("origin.constant"))
    if detail == "colours" or words.rounds(movement, sheets.spell):
        yield note(say("key.no values" if detail == "colours" else "key.rounded"), width)
    yield from (note(text, width) for text in words.conversions(movement))
