"""The main view: the inputs, then for each call where its updates go and what comes out."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..blocks import Block, centred, code, column, ruled
from ..panel import Panel
from ..parts import captions
from ..parts.sharing import Inputs, shared_inputs
from ..parts.sheets import Sheets
from ..pictures import SQUEEZES, Fit, Picture, Squeeze, picture
from ..scene import line
from ..story import Story
from ..words.calls import behaviour, contrasts, glossed_call_line, headings, reading
from ..words.formula import formula, route
from . import inputs
from .refusal import refusal

_LEAST_GUTTER, _MOST_GUTTER = 14, 36
_LEAST_PANEL = 150
_SECTION_GAP = 8
_TALLEST_HOLE = 50

# What a legend says under one panel, in a given width.
Footnote = Callable[[Story, float], Block]


@dataclass(frozen=True)
class _Call:
    panel: Panel
    sheets: Sheets | None
    title: str
    subtitle: str
    formula: str


@dataclass(frozen=True)
class _Body:
    """A panel between its heading and its words: its own inputs and its picture, or its refusal."""

    call: _Call
    block: Block
    picture: Picture | None = None


def flow(
    panels: Sequence[Panel], stories: Sequence[Story | None], width: float, footnote: Footnote | None = None
) -> Block:
    """With `footnote` it is a legend, whose facts take the place of the subtitles."""
    known = [story for story in stories if story]
    common, titles = headings(panels)
    if not known and len(panels) == 1:
        return column([captions.heading(common, width), refusal(panels[0], width)], gap=14, align=0.5)
    if len(panels) == 1:
        sheets = Sheets(known[0])
        head = [
            captions.heading(glossed_call_line(known[0]), width, "" if footnote else behaviour(known[0].plan))
        ]
        rule, given, calls = formula(known[0].plan), Inputs.of(sheets), [_Call(panels[0], sheets, "", "", "")]
    else:
        is_one_op = len({panel.op for panel in panels}) == 1
        head = [captions.heading(common, width) if is_one_op else code(common, width, 12, "muted")]
        rule, own_rules = _rules(known, always=footnote is not None)
        given, subtitles = shared_inputs(known), contrasts([story.trace for story in known])
        words = dict(zip(known, zip(subtitles, own_rules, strict=True), strict=True))
        calls = [
            _Call(panel, Sheets(story), title, "" if footnote else words[story][0], words[story][1])
            if story
            else _Call(panel, None, title, "", "")
            for panel, story, title in zip(panels, stories, titles, strict=True)
        ]
    readings = {reading(story.plan, story.panel.axis_word) for story in known}
    is_along_axis = all(story.plan.address.style == "axis" and story.plan.target.ndim > 1 for story in known)
    is_glossed = any(story.plan.glosses for story in known)
    in_words = readings.pop() if len(readings) == 1 and (footnote or is_along_axis) and not is_glossed else ""
    top = column([*head, captions.rule(rule, width, in_words) if rule else None], gap=5, align=0.5)
    return column([top, _Arrangement(calls, given, width, footnote).best()], gap=12, align=0.5)


def _rules(stories: Sequence[Story], always: bool) -> tuple[str, list[str]]:
    """A formula for all panels, or else one for each. Vectors need none."""
    none = [""] * len(stories)
    if not always and all(story.plan.target.ndim < 2 for story in stories):
        return "", none
    for spelling in (formula, route):
        if len(texts := {spelling(story.plan) for story in stories}) == 1:
            return texts.pop(), none
    return "", [formula(story.plan) for story in stories]


@dataclass(frozen=True)
class _Arrangement:
    """Tries ways to place the `given` inputs, which all calls share, and the calls' panels."""

    calls: Sequence[_Call]
    given: Inputs
    width: float
    footnote: Footnote | None

    def best(self) -> Block:
        return next(filter(None, self._attempts()), None) or self._stacked()

    def _attempts(self) -> Iterator[Block | None]:
        """The lowest first: everything in one line, then the panels in pairs below the inputs."""
        for place in (self._in_one_line, self._below_inputs):
            for squeeze in SQUEEZES:
                yield place(squeeze)

    def _in_one_line(self, squeeze: Squeeze) -> Block | None:
        has_target = all(
            call.sheets and "target" in self.given.covered(call.sheets.story) for call in self.calls
        )
        bodies = self._bodies(Fit(self.width, squeeze, self._is_single, has_target), self._half)
        pictures = [body.picture for body in bodies if body.picture]
        if (
            len(bodies) > 2
            or len(pictures) < len(bodies)
            or any(b.block is not b.picture.block for b in bodies if b.picture)
        ):
            return None
        rest, first = self._rest(bodies), pictures[0]
        if first.out_level:
            left = inputs.stacked(rest, self.width, first.out_level)
        else:
            left = inputs.across(rest, self.width, first.in_rows)
        return (
            self._line(bodies, left)
            if self._room(bodies, left) >= 0 and _has_arrows(bodies, squeeze)
            else None
        )

    def _below_inputs(self, squeeze: Squeeze) -> Block | None:
        bodies = self._bodies(Fit(self.width, squeeze, self._is_single, False), self._half)
        pairs = [bodies[n : n + 2] for n in range(0, len(bodies), 2)]
        if any(self._room(pair, Block()) < 0 for pair in pairs) or not _has_arrows(bodies, squeeze):
            return None
        return self._under_inputs(bodies, pairs)

    def _stacked(self) -> Block:
        """One panel under another, each as comfortable as it can be with arrows."""
        fits = [Fit(self.width, squeeze, self._is_single, False) for squeeze in SQUEEZES]
        bodies = []
        for call in self.calls:
            tried = (self._body(call, fit, self.width) for fit in fits)
            drawn = (body for body in tried if body.picture is None or body.picture.says != "nothing")
            bodies.append(next(drawn, None) or self._body(call, fits[0], self.width))
        return self._under_inputs(bodies, [[body] for body in bodies])

    @property
    def _is_single(self) -> bool:
        return len(self.calls) == 1

    @property
    def _half(self) -> float:
        return self.width if self._is_single else max((self.width - _MOST_GUTTER) // 2, 280)

    def _bodies(self, fit: Fit, room: float) -> list[_Body]:
        return [self._body(call, fit, room) for call in self.calls]

    def _body(self, call: _Call, fit: Fit, room: float) -> _Body:
        if call.sheets is None:
            return _Body(call, refusal(call.panel, room, self.given.sheets))
        covered = self.given.covered(call.sheets.story)
        has_own_writes = not covered & {"indices", "updates"}
        drawn = picture(
            call.sheets, replace(fit, with_inputs=fit.with_inputs or (has_own_writes and not self._is_single))
        )
        own = Inputs.of(call.sheets).without(covered | drawn.holds)
        if not own.sheets:
            return _Body(call, drawn.block, drawn)
        above = inputs.across(own, max(room, drawn.block.width), drawn.in_rows)
        return _Body(call, column([above, drawn.block], gap=14, align=0.5), drawn)

    def _rest(self, bodies: Sequence[_Body]) -> Inputs:
        """The shared inputs, less those that every picture holds."""
        held = [body.picture.holds for body in bodies if body.picture]
        return self.given.without(frozenset.intersection(*held) if len(held) == len(bodies) else ())

    def _under_inputs(self, bodies: Sequence[_Body], lines: Sequence[Sequence[_Body]]) -> Block:
        by_rows = all(body.picture and body.picture.in_rows for body in bodies)
        parts = [
            inputs.across(self._rest(bodies), self.width, by_rows),
            *(self._line(own, Block()) for own in lines),
        ]
        return column(parts, gap=16, align=0.5) if self._is_single else ruled(parts)

    def _room(self, bodies: Sequence[_Body], left: Block) -> float:
        """The width that is left over when these stand in one line."""
        widths = [max(body.block.width, _LEAST_PANEL) for body in bodies] + (
            [left.width] if left.width else []
        )
        return self.width - sum(widths) - _LEAST_GUTTER * (len(widths) - 1)

    def _line(self, bodies: Sequence[_Body], left: Block) -> Block:
        """Panels side by side after `left`, with their headings, their cells and their words level."""
        spare = max(self._room(bodies, left), 0)
        gutters = len(bodies) - (0 if left.width else 1)
        gutter = min(_LEAST_GUTTER + spare // max(gutters, 1), _MOST_GUTTER)
        share = 0 if self._is_single else (spare - (gutter - _LEAST_GUTTER) * gutters) // len(bodies)
        rooms = [max(body.block.width, 0 if self._is_single else _LEAST_PANEL) + share for body in bodies]
        xs = list(
            itertools.accumulate(
                (room + gutter for room in rooms), initial=left.width and left.width + gutter
            )
        )
        out = Block()
        for body, x, room in zip(bodies, xs, rooms, strict=False):
            out.put(centred(_heading(body.call, room), room), x, 0)
        # The inputs have no heading, so they may reach up beside those of the panels.
        top = out.height and out.height + _SECTION_GAP
        level = max(top + max(body.block.level or 0 for body in bodies), left.level or 0)
        out.put(left, 0, level - (left.level or 0))
        bottoms = []
        for body, x, room in zip(bodies, xs, rooms, strict=False):
            y = top if body.block.level is None else level - body.block.level
            out.put(centred(body.block, room), x, y)
            bottoms.append(y + body.block.height)
        if self._is_single:
            return column([out, self._words(bodies[0], self.width)], gap=_SECTION_GAP + 2, align=0.5)
        if max(bottoms) - min(bottoms) <= _TALLEST_HOLE:
            bottoms = [max(bottoms)] * len(bodies)
        for body, x, room, bottom in zip(bodies, xs, rooms, bottoms, strict=False):
            if (words := self._words(body, room)).height:
                out.put(centred(words, room), x, bottom + _SECTION_GAP)
        return out.add(*(line((x - gutter / 2, 0), (x - gutter / 2, out.height)) for x in xs[:-1] if x))

    def _words(self, body: _Body, room: float) -> Block:
        if body.call.sheets is None or body.picture is None:
            return Block()
        story = body.call.sheets.story
        parts = [
            captions.equations(story, body.picture.says, room),
            captions.notes(story, room, with_promise=self.footnote is None),
            captions.glosses(story, room) if self._is_single else None,
            self.footnote(story, room) if self.footnote else None,
        ]
        return column(parts, gap=2, align=0.5)


def _has_arrows(bodies: Sequence[_Body], squeeze: Squeeze) -> bool:
    """Or else could not have them however tight, for arrows are worth more than a low figure."""
    return squeeze == SQUEEZES[-1] or all(
        body.picture is None or body.picture.says != "nothing" for body in bodies
    )


def _heading(call: _Call, room: float) -> Block:
    return column(
        [captions.heading(call.title, room, call.subtitle), code(call.formula, room, 12)], gap=2, align=0.5
    )
