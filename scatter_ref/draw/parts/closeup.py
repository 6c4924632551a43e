"""One collision, enlarged: its updates meet, and one value comes out."""

from dataclasses import replace

from ..blocks import Block, code, column
from ..scene import Hook, Text
from ..story import Story, shown_places
from ..words.formula import cell_name
from ..words.numbers import number
from .arrows import Strand, fan, operator_sign
from .cells import HEIGHT, PILL_HEIGHT, Look, pill, pill_width
from .sheets import out_sheet, write_look

_PITCH = PILL_HEIGHT + 6
_FAN = 92


def closeup(story: Story, width: float) -> Block | None:
    flat, reduction = story.collision, story.plan.reduction
    if flat is None:
        return None
    tokens = _tokens(story, flat)
    pills = max(pill_width(look.letter if look else "", value) for look, value in tokens)
    middle = (len(tokens) * _PITCH - 6) / 2
    block, strands = Block(), []
    for n, (look, value) in enumerate(tokens):
        y = n * _PITCH + PILL_HEIGHT / 2
        if look is None:
            block.add(Text(pills / 2, y, value, 12, "muted", "middle"))
            continue
        block.put(pill(look, value, pills), 0, n * _PITCH)
        hook = look.hook and replace(look.hook, role="arrow")
        strands.append(Strand(y, middle, look.stroke or "muted", hook, "loses" if look.dashed else "lands"))
    operators = {} if reduction.kind == "assign" else {middle: operator_sign(reduction)}
    block.put(fan(strands, operators, _FAN, down=False), pills, 0)
    out = out_sheet(story)
    result = Block(out.size.width, HEIGHT)
    out.draw(result, flat, 0, 0)
    block.put(result, pills + _FAN, middle - HEIGHT / 2)
    heading = code(f"at {cell_name('out', flat, story.result.shape)}", width, 13, bold=True)
    return column([heading, block], gap=8) if block.width <= width else None


def _tokens(story: Story, flat: int) -> list[tuple[Look | None, str]]:
    """Each operand's look and value. None marks a run that is left out."""
    history, reduction = story.cell(flat), story.plan.reduction
    tokens: list[tuple[Look | None, str]] = []
    if reduction.uses_old or reduction.old == "zero":
        look = Look("muted", dashed=reduction.uses_old and not story.old_counts(flat))
        name = "old" if reduction.uses_old and not story.plan.implicit_target else ""
        tokens.append((replace(look, letter=name), number(history.old) if reduction.uses_old else "0"))
    places = shown_places(history)
    for before, place in zip([-1, *places], places, strict=False):
        if place > before + 1:
            tokens.append((None, f"{place - before - 1:,} more"))
        element = int(history.elements[place])
        write = story.write_of(element)
        look = write_look(story, write, Hook("update", story.number, (write,)), story.loses(element))
        tokens.append((look, number(history.values[place])))
    return tokens
