"""Find a gradient that is cut: values that a tape records go into a variable, which is then read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from ..catalog import Op
from ..catalog.call import Call
from ..findings import Finding
from ..findings.fixes import Fixes
from .examining import harmless, is_watching
from .patching import Function, Hook, after, methods, replaced
from .places import Location, here
from .sites import count_calls
from .source import statement_at

tf, record = import_module("tensorflow"), import_module("tensorflow.python.eager.record")

_SENTENCE = (
    "A tape records these updates, but a write into a variable has no gradient. "
    "So none reaches them from the later read of the variable."
)
# By the identity of a variable's handle, which each entry keeps alive until the tapes have stopped.
_written: dict[int, tuple[Any, Location, Op]] = {}


def noting_the_write(op: Op, arguments: Callable[..., tuple[Any, ...]], examine: Hook) -> Hook:
    def hook(real: Function, /, *args: Any, **kwargs: Any) -> Any:
        result = examine(real, *args, **kwargs)
        if is_watching() and tf.executing_eagerly() and record.could_possibly_record():
            with harmless(place := here()):
                variable, _, updates = arguments(*args, **kwargs)
                tensors = [value for value in tf.nest.flatten(updates) if isinstance(value, tf.Tensor)]
                # A variable that is given as the updates is read only inside the op.
                is_trained = isinstance(updates, tf.Variable) and updates.trainable
                if (handle := vars(variable).get("_handle")) is not None and (
                    is_trained or record.should_record_backprop(tensors)
                ):
                    _written[id(handle)] = handle, place, op
        return result

    return hook


@contextmanager
def noting_reads(variables: type) -> Iterator[None]:
    """Most reads are made from C++, and all that they show of themselves is a look at the handle."""

    def get(variable: Any) -> Any:
        if "_handle" not in (own := vars(variable)):
            raise AttributeError("_handle")
        if id(own["_handle"]) in _written and is_watching() and record.could_possibly_record():
            with harmless(None):
                _report(*_written.pop(id(own["_handle"]))[1:])
        return own["_handle"]

    def leave(*_: Any) -> None:
        if not record.could_possibly_record():
            _written.clear()

    handle: Any = property(get, lambda variable, value: vars(variable).update(_handle=value))
    try:
        with replaced(variables, {"_handle": handle}), methods(tf.GradientTape, {"__exit__": after(leave)}):
            yield
    finally:
        _written.clear()


def _report(place: Location, op: Op) -> None:
    call = Call(op.name, ())
    names, how = Fixes(call.written_as(statement_at(place, call))), op.name.rpartition("_")[2]
    x, i, v = names.x, names.i, names.v
    if how in ("mul", "div"):
        line = f"{x} {'*' if how == 'mul' else '/'} tf.math.unsorted_segment_prod({v}, {i}, {x}.shape[0])"
    else:
        line = f"tf.tensor_scatter_nd_{how}({x}, {f'tf.expand_dims({i}, -1)' if op.in_place else i}, {v})"
    finding = Finding("gradient", 1, _SENTENCE, f"Use a tensor in place of the variable: updated = {line}")
    count_calls(place, op.name, [finding], calls=0)
