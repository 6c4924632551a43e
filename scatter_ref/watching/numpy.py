"""NumPy's hooks, on the methods of its array and ufunc types. Only calls from the user's files are examined.

The program's code is left as it is, since numba, torch.compile and cloudpickle read its bytecode.
"""

import contextlib
import functools
import inspect
import operator
import sys
import threading
from collections.abc import Callable, Iterator
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from ..catalog.call import Call
from ..core.arrays import Array
from .augmented import MOST_VALUES_KEPT, as_written, keep_step
from .examining import CannotSee, Examination, Told, call_of, failed_read, harmless, observe
from .patching import Function, methods, replaced
from .places import STAND_IN, here, hide_our_frames, owner, spot, stack
from .sites import miss
from .source import changes_a_copy
from .statements import assignment, coming_store, is_storing, operator_of

_PLAIN = (np.ndarray, np.memmap)
_NUMBERS = frozenset({bool, int, float, np.float64, np.int64})
# Integers and slices cannot repeat a cell, and a string names a field.
_BASIC = frozenset({int, slice, type(...), type(None), str, np.int32, np.int64})
# NumPy and subclasses hand a write on through functions of these names.
_FORWARDING = ("__setitem__", "put", "put_along_axis", "__getitem__", "take", "_wrapfunc", "take_along_axis")
_GETITEM, _SETITEM = np.ndarray.__getitem__, np.ndarray.__setitem__
_OWN_UFUNCS = np.ndarray.__array_ufunc__


class _Thread(threading.local):
    # The user's frame, while an argument's `__array_ufunc__` has its call of `ufunc.at`.
    delegating: FrameType | None = None


_thread = _Thread()


@contextlib.contextmanager
def hooks() -> Iterator[None]:
    with (
        replaced(np.ndarray, {"__setitem__": setitem, "__getitem__": getitem}),
        methods(np.ndarray, {"__iadd__": _augment, "__isub__": _augment, "put": _put, "take": _take}),
        methods(np.flatiter, {"__setitem__": _set_flat}),
        methods(np.ufunc, {"at": _at}),
    ):
        yield


def setitem(array: Array, index: Any, values: Any) -> None:
    """Every store into every array comes by here, so it has no wrapper, and the commonest leave first."""
    try:
        if type(index) in _BASIC and type(values) in _NUMBERS:
            return _SETITEM(array, index, values)
        if type(index) in _BASIC or (type(index) is tuple and _BASIC.issuperset(map(type, index))):
            if type(values) in _NUMBERS or type(values) is array.dtype.type:
                return _SETITEM(array, index, values)
            return _from(sys._getframe().f_back)(_SETITEM, array, index, values)
        return _store(sys._getframe().f_back, array, index, values)
    except BaseException as error:
        hide_our_frames(error)
        raise


def getitem(array: Array, index: Any) -> Any:
    """A read is looked at only if it fails, or if its index makes a copy."""
    try:
        if type(index) in _BASIC:
            return _GETITEM(array, index)
        return _load(sys._getframe().f_back, array, index)
    except BaseException as error:
        hide_our_frames(error)
        raise


def _load(caller: FrameType | None, array: Array, index: Any) -> Any:
    if (type(index) is tuple and _BASIC.issuperset(map(type, index))) or caller is None:
        return _GETITEM(array, index)
    if owner(caller.f_code.co_filename) == "ours":
        return _GETITEM(array, index)
    try:
        result = _GETITEM(array, index)
    except IndexError as error:
        if frame := _users_frame(caller, array):
            failed_read(error, lambda: _call("numpy.getitem", array, index), lambda: here(frame=frame))
        raise
    is_copy = isinstance(result, np.ndarray) and not result.dtype.hasobject
    if is_copy and (frame := _users_frame(caller, array)) and not np.may_share_memory(result, array):
        line, position = spot(frame)
        if changes_a_copy(line.file, position):
            _observe(lambda: None, lambda: _call("numpy.getitem", array, index), array, frame)
    return result


def _take(real: Function, array: Array, /, *args: Any, **kwargs: Any) -> Any:
    try:
        return real(array, *args, **kwargs)
    except IndexError as error:
        if frame := _users_frame(_caller(), array):
            failed_read(error, lambda: _call("numpy.take", array, *args, **kwargs), lambda: here(frame=frame))
        raise


def _store(caller: FrameType | None, array: Array, index: Any, values: Any) -> None:
    make, frame = _from(caller), _users_frame(caller, array)
    # Compiled code, such as that of `rng.choice`, stores without a frame of its own.
    if frame is None or (frame is caller and not _asks_for_a_store(frame)):
        return make(_SETITEM, array, index, values)
    index = tuple(map(_as_index, index)) if isinstance(index, tuple) else _as_index(index)
    parts = index if isinstance(index, tuple) else (index,)
    if all(type(part) in _BASIC or isinstance(part, np.integer) for part in parts):
        return make(_SETITEM, array, index, values)
    values = make(_read_once, values, array.dtype)
    statement = assignment(frame) or frame

    def read() -> Call | Told:
        assert caller is not None
        if caller is not frame and caller.f_code.co_name == "put_along_axis":
            given = [caller.f_locals[name] for name in ("indices", "axis")]
            return _call("numpy.put_along_axis", array, given[0], values, given[1])
        return as_written(_call("numpy.setitem", array, index, values), statement)

    return _observe(lambda: make(_SETITEM, array, index, values), read, array, statement)


def _augment(real: Function, array: Array, step: Any) -> Any:
    def copy() -> Any:
        if type(array) in _PLAIN and type(step) in _PLAIN and step.size <= MOST_VALUES_KEPT:
            return np.array(step)
        return step if type(array) in _PLAIN and np.isscalar(step) else None

    caller = _caller()
    if caller is None or owner(caller.f_code.co_filename) != "user":
        return _from(caller)(real, array, step)
    keep_step(caller, copy)
    try:
        return _from(caller)(real, array, step)
    except Exception as error:
        if coming_store(caller) is not None and (type(step) in _PLAIN or np.isscalar(step)):
            # No store will follow, so what `x[i]` gave has to stand for the target.
            with harmless(place := here()):
                examination = Examination(_call("numpy.setitem_iadd", array, ..., step), place)
                if examination.error:
                    examination.raised(error)
        raise


def _put(real: Function, array: Array, /, *args: Any, **kwargs: Any) -> Any:
    caller = _caller()
    make, frame = _from(caller), _users_frame(caller, array)
    given = dict(zip(("indices", "values", "mode"), args, strict=False))
    if frame is None or len(args) > 3 or given.keys() & kwargs or {"indices", "values"} - {*given, *kwargs}:
        return make(real, array, *args, **kwargs)
    given |= kwargs
    index = make(_read_once, given.pop("indices"), np.intp)
    values = make(_read_once, given.pop("values"), array.dtype)
    return _observe(
        lambda: make(real, array, index, values, **given),
        lambda: _call("numpy.put", array, index, values, **given),
        array,
        frame,
    )


def _set_flat(real: Function, cells: Any, index: Any, values: Any) -> Any:
    caller = _caller()
    make, frame = _from(caller), _users_frame(caller, cells.base)
    if frame is None or type(index) not in (list, np.ndarray) or not is_storing(frame):
        return make(real, cells, index, values)
    values = make(_read_once, values, cells.base.dtype)

    def read() -> Call | None:
        call = _call("numpy.put", cells.base, index, values)
        if np.asarray(index).dtype == bool:
            return None
        if operator_of(frame) in ("+", "-"):
            raise CannotSee("x.flat[i] += v; to see it, write x.reshape(-1)[i] += v")
        return call

    return _observe(lambda: make(real, cells, index, values), read, cells.base, frame)


def _at(real: Function, ufunc: np.ufunc, /, *args: Any) -> Any:
    caller, op = _caller(), f"numpy.{ufunc.__name__}.at"
    make, frame = _from(caller), _thread.delegating or _users_frame(caller, None)
    if frame is None or len(args) < 2:
        return make(real, ufunc, *args)
    if any(getattr(type(arg), "__array_ufunc__", _OWN_UFUNCS) is not _OWN_UFUNCS for arg in args):
        # pandas, for one, takes the call over, and makes it again on plain arrays.
        _thread.delegating = frame
        try:
            result = make(real, ufunc, *args)
            if _thread.delegating:
                miss(f"{op} on an object that is no NumPy array; to see it, pass arrays", here(frame=frame))
            return result
        finally:
            _thread.delegating = None
    _thread.delegating = None
    target, index, *rest = args
    index = tuple(map(_as_index, index)) if isinstance(index, tuple) else _as_index(index)
    args = (target, index, *(make(_read_once, values, None) for values in rest))
    return _observe(lambda: make(real, ufunc, *args), lambda: _call(op, *args), target, frame)


def _observe(run: Callable[[], Any], read: Callable[[], Any], target: Array, frame: FrameType) -> Any:
    return observe(run, read, lambda _: np.asarray(target), in_place=True, locate=lambda: here(frame=frame))


def _call(op: str, /, *args: Any, **kwargs: Any) -> Call:
    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return np.asarray(value)
        if np.isscalar(value) or type(value) in _BASIC or type(value) is range:
            return value
        raise CannotSee(f"{op} with an argument of type {type(value).__name__}; to see it, pass arrays")

    return call_of(op, *args, **kwargs).map_values(plain)


def _read_once(value: Any, dtype: Any) -> Any:
    """Convert another library's array as NumPy is about to. A second reading may cost or change something."""
    is_foreign = hasattr(type(value), "__array__") and not isinstance(value, np.ndarray | np.generic)
    return np.asarray(value, dtype) if is_foreign else value


def _as_index(part: Any) -> Any:
    if isinstance(part, np.ndarray | np.generic | bool):
        return part
    with contextlib.suppress(Exception):
        return operator.index(part)
    array = _read_once(part, None)
    return array if array is part or array.size else array.astype(np.intp)


def _caller() -> FrameType | None:
    """The frame that called a hook's wrapper."""
    return sys._getframe(2).f_back


def _users_frame(frame: FrameType | None, target: Array | None) -> FrameType | None:
    """The user's frame that asked for this write, directly or through a subclass or NumPy's own function."""
    for each in stack(frame):
        code = each.f_code
        if owner(code.co_filename) == "user":
            return each
        if each is not frame and not code.co_argcount and code.co_flags & inspect.CO_VARARGS:
            # A decorator's.
            continue
        if target is None or code.co_name not in _FORWARDING or not code.co_argcount:
            break
        # A masked array also writes its mask.
        whole = each.f_locals.get(code.co_varnames[0])
        if not isinstance(whole, np.ndarray) or not (whole is target or np.may_share_memory(whole, target)):
            break
    return None


def _asks_for_a_store(frame: FrameType) -> bool:
    return is_storing(frame) or any(name.strip("_") == "setitem" for name in frame.f_code.co_names)


def _from(frame: FrameType | None) -> Function:
    """A function that makes a call as if from this frame's line, where NumPy's warnings then point."""
    if frame is None:
        return operator.call
    return FunctionType(_stand_in(frame.f_code.co_filename, frame.f_lineno or 0), frame.f_globals)


@functools.lru_cache(maxsize=1024)
def _stand_in(file: str, line: int) -> CodeType:
    own = (lambda function, /, *args, **kwargs: function(*args, **kwargs)).__code__
    return own.replace(co_filename=file, co_firstlineno=line, co_name=STAND_IN)
