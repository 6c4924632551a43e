"""Run a docstring's examples up to one call, and draw it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.movement import CellId, Origin
from ...draw.live import Drawing
from ...draw.movements.view import has_room_for_cells
from ...explanation import Explanation, explain
from ...movement import Observation
from .running import Caught, Docstring, Finished, Runner, described
from .statements import DoctestLine
from .surveying import Unfit, make, results_in
from .worker import Send

_MOST_PIXELS_HIGH = 900
_NAMESAKE = "the example calls a method of the same name, which differs"
_OBSTACLES = {
    "random": "the function is random",
    "shape": "the result's shape depends on the values",
    "refusal": "the function refuses other values",
    "no data": "every array looks like an index, so none can be varied",
}


@dataclass(frozen=True)
class Illustration:
    """The legend of a call in this `statement`."""

    drawing: Drawing
    statement: DoctestLine
    digest: bytes
    is_random: bool = False

    def to_bytes(self, format: str, theme: str = "light") -> bytes:
        from ...draw import paint

        return paint.to_bytes(self.drawing.scene, format, theme)


def draw(docstring: Docstring, seed: int, number: int, options: Mapping[str, Any], send: Send) -> None:
    """Send the legend of the call of this number, or why it has none. `options` are for `Drawable.figure`."""

    def handle(call: Caught) -> None:
        if call.number != number:
            return
        try:
            send(_illustration(call, docstring.name, options))
        except Unfit as unfit:
            send(str(unfit))
        except Exception as error:
            is_other = call.is_namesake and isinstance(error, TypeError)
            send(_NAMESAKE if is_other else f"the call cannot be explained ({described(error)})")
        raise Finished

    Runner(docstring, handle, seed, garbage=1).run()


def _illustration(call: Caught, name: str, options: Mapping[str, Any]) -> Illustration:
    # This comes first, as the call itself may change its arguments.
    explanation = explain(call.function, *call.args, **call.kwargs)
    explained, made = results_in(explanation.result), make(call)
    if isinstance(explanation, Observation):
        _require_origins(explanation)
    if len(explained) != len(made.outputs) or not all(map(_agree, explained, made.outputs)):
        is_ours = isinstance(explanation, Explanation)
        other = "the library may give another result" if is_ours else "the call differs when it is repeated"
        raise Unfit(_NAMESAKE if call.is_namesake else other)
    drawing = explanation.figure("legend", **options).drawing()
    has_cells = not isinstance(explanation, Observation) or has_room_for_cells(explanation.movement)
    if drawing.scene.height > _MOST_PIXELS_HIGH or not has_cells:
        raise Unfit("the arrays are too large to read")
    return Illustration(replace(drawing, file_stem=name), call.statement, made.digest)


def _require_origins(observation: Observation) -> None:
    movement = observation.movement
    if movement.obstacle:
        raise Unfit(_OBSTACLES[movement.obstacle])
    if any(origin.how == "unknown" for origin in movement.cells.values()):
        raise Unfit("the origin of some values is not known")
    if not any(_is_telling(*each) for each in movement.cells.items()):
        raise Unfit("the function does not rearrange values, and no formula was found")


def _is_telling(place: CellId, origin: Origin) -> bool:
    """Arithmetic without a name shows nothing, unless it also takes one value to another place."""
    if origin.how == "other":
        return len(origin.sources) == 1 and origin.sources[0].cell != place.cell
    return origin.how != "constant" or bool(origin.picked_by)


def _agree(one: Array, other: Array) -> bool:
    """A sum may be rounded in another order."""
    one, other = one.astype(np.complex128), other.astype(np.complex128)
    return one.shape == other.shape and np.allclose(one, other, rtol=1e-6, atol=0, equal_nan=True)
