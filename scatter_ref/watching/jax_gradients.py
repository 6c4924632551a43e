"""Lead from JAX's refusal to differentiate a product to its line, which may be in an earlier trace."""

from ..catalog.call import Call
from ..findings import Finding
from ..findings.fixes import Fixes
from .examining import quoted, report
from .jax_marks import source_info
from .places import Line, Location
from .source import statement_at

_PRODUCTS = ("jax.at.multiply", "jax.at.divide", "jax.lax.scatter_mul", "jax.ops.segment_prod")
TRACED = "traced, with zeros for its values"

# It lasts as long as JAX's own cache of traces, and grows with the lines of the program.
_products: dict[Line, tuple[Call, Location]] = {}


def remember(call: Call, place: Location) -> None:
    if call.op in _PRODUCTS:
        _products[place.at] = call, place


def blame(call: Call, place: Location, error: Exception) -> bool:
    """Report the error, if it says that this call has no derivative."""
    if call.op not in _PRODUCTS or not isinstance(error, NotImplementedError):
        return False
    call = call.written_as(statement_at(place, call))
    sentence = f"This call has no derivative for its updates. {quoted(error)}"
    mend = f"If no index repeats, declare that: {Fixes(call).with_keywords('unique_indices=True')}"
    report(call, place._replace(within=TRACED), Finding("gradient", 1, sentence, mend))
    return True


def blame_earlier_trace(error: Exception) -> None:
    frames = getattr(source_info.current().traceback, "frames", ())
    lines = (Line(frame.file_name, frame.line_num) for frame in frames)
    if found := next(filter(None, map(_products.get, lines)), None):
        blame(*found, error)
