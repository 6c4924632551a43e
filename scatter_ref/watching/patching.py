"""Put wrappers in the place of a framework's functions, and take them out again."""

import ctypes
import functools
import inspect
import sys
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, TypeAlias, TypeVar

from .examining import harmless
from .places import here, hide_our_frames, module_of, owner
from .sites import OPEN

T = TypeVar("T")
Function: TypeAlias = Callable[..., Any]
# It takes the real function and then that function's own arguments.
Hook: TypeAlias = Callable[..., Any]

# From CPython's object.h: Py_TPFLAGS_IMMUTABLETYPE, and where tp_as_sequence and tp_flags lie.
_IMMUTABLE = 1 << 8
_POINTER = ctypes.sizeof(ctypes.c_void_p)
_SEQUENCE_IN_TYPE, _FLAGS_IN_TYPE = (object.__basicsize__ + n * _POINTER for n in (11, 19))
# A function keeps its globals and its closure when its code is replaced. So the new code has as many free
# variables as the old, and gets what it needs as a default.
_REDIRECT = """
def outer({cells}):
    def redirected(*args, scatter_ref_hook, **kwargs):
        lambda: [{cells}]
        call, hide = scatter_ref_hook
        try:
            return call(*args, **kwargs)
        except BaseException as error:
            hide(error)
            raise
    return redirected
"""


def wrapper(real: Function, hook: Hook) -> Function:
    @functools.wraps(real)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        try:
            return hook(real, *args, **kwargs)
        except BaseException as error:
            hide_our_frames(error)
            raise

    # So that it is pickled by name, as the method of a built-in type is.
    wrapped.__module__ = getattr(real, "__objclass__", wrapped).__module__
    return wrapped


def before(look: Function) -> Hook:
    """A hook that only shows a call's arguments to `look`."""

    def hook(real: Function, /, *args: Any, **kwargs: Any) -> Any:
        _show(look, args, kwargs)
        return real(*args, **kwargs)

    return hook


def after(look: Function) -> Hook:
    """Likewise once the call has ended. `look` first gets the error that it raised, or None."""

    def hook(real: Function, /, *args: Any, **kwargs: Any) -> Any:
        try:
            result = real(*args, **kwargs)
        except Exception as error:
            _show(look, (error, *args), kwargs)
            raise
        _show(look, (None, *args), kwargs)
        return result

    return hook


def _show(look: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    if OPEN:
        with harmless(here()):
            look(*args, **kwargs)


def once_each(compute: Callable[[Any], T]) -> Callable[[Any], T]:
    """Like `functools.cache`, but it does not keep the program's graph or session alive."""
    known: weakref.WeakKeyDictionary[Any, T] = weakref.WeakKeyDictionary()
    return lambda key: known[key] if key in known else known.setdefault(key, compute(key))


@contextmanager
def together(patches: Iterable[AbstractContextManager[None]]) -> Iterator[None]:
    with ExitStack() as stack:
        for patch in patches:
            stack.enter_context(patch)
        yield


@contextmanager
def rules(table: dict[Any, Function], hooks: Mapping[Any, Hook]) -> Iterator[None]:
    """Wrap the functions in a table, such as JAX's rule for each primitive."""
    own = {key: table[key] for key in hooks}
    table.update({key: functools.partial(hook, own[key]) for key, hook in hooks.items()})
    try:
        yield
    finally:
        table.update(own)


def methods(holder: Any, hooks: Mapping[str, Hook]) -> AbstractContextManager[None]:
    """Wrap the functions of one class or module."""
    return replaced(holder, {name: wrapper(getattr(holder, name), hook) for name, hook in hooks.items()})


@contextmanager
def replaced(holder: Any, new: Mapping[str, Any]) -> Iterator[None]:
    own = {name: vars(holder)[name] for name in new if name in vars(holder)}
    with _unlocked(holder):
        for name, function in new.items():
            setattr(holder, name, function)
    try:
        yield
    finally:
        with _unlocked(holder):
            for name, function in new.items():
                # What the program has put there since is left alone.
                if vars(holder).get(name) is function:
                    setattr(holder, name, own[name]) if name in own else delattr(holder, name)


@contextmanager
def _unlocked(holder: Any) -> Iterator[None]:
    """Let attributes be set on a type that is written in C. Python then updates its slots and subclasses."""
    if not (isinstance(holder, type) and holder.__flags__ & _IMMUTABLE):
        yield
        return
    flags = ctypes.c_ulong.from_address(id(holder) + _FLAGS_IN_TYPE)
    if flags.value != holder.__flags__:
        raise RuntimeError("this build of Python lays out its types in an unknown way")
    # A loop over an array would go through a new `__getitem__` too, so that slot is put back.
    sequence = ctypes.c_void_p.from_address(id(holder) + _SEQUENCE_IN_TYPE).value
    item = ctypes.c_void_p.from_address(sequence + 3 * _POINTER) if sequence else ctypes.c_void_p()
    own_item = item.value
    flags.value &= ~_IMMUTABLE
    try:
        yield
    finally:
        item.value = own_item
        flags.value |= _IMMUTABLE


def functions(hooks: Mapping[Function, Hook], spared: tuple[str, ...]) -> AbstractContextManager[None]:
    """Hook functions wherever the program holds them, as in a `partial` that it made before the watch.

    The modules whose names start with `spared` are the framework's inside, whose own calls pass unseen.
    A function that is not written in Python can only be replaced in each module that has it.
    """
    wrappers = {real: wrapper(real, hook) for real, hook in hooks.items() if type(real) is not FunctionType}
    redirects = (_redirected(real, hooks[real], spared) for real in hooks if type(real) is FunctionType)
    return together([*redirects, swapped(wrappers, spared)])


@contextmanager
def swapped(new: Mapping[Function, Function], spared: tuple[str, ...] = ()) -> Iterator[None]:
    """Replace functions in each module that has them, unless its name starts with `spared`."""
    _swap({id(old): function for old, function in new.items()}, spared)
    try:
        yield
    finally:
        _swap({id(function): old for old, function in new.items()}, ())


def clone(function: FunctionType) -> FunctionType:
    """A function that goes on running this code once the given one is hooked."""
    made = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    made.__kwdefaults__ = function.__kwdefaults__
    return made


@contextmanager
def _redirected(function: FunctionType, hook: Hook, spared: tuple[str, ...]) -> Iterator[None]:
    code, keywords, real = function.__code__, function.__kwdefaults__, clone(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        caller = sys._getframe(1).f_back
        if caller and _is_inside(caller, function.__name__, spared):
            return real(*args, **kwargs)
        return hook(real, *args, **kwargs)

    looks = {"__signature__": inspect.signature(function), "__wrapped__": real}
    with replaced(function, {name: look for name, look in looks.items() if name not in vars(function)}):
        function.__kwdefaults__ = (keywords or {}) | {"scatter_ref_hook": (call, hide_our_frames)}
        function.__code__ = _redirecting_code(len(code.co_freevars))
        try:
            yield
        finally:
            function.__code__, function.__kwdefaults__ = code, keywords


def _is_inside(caller: FrameType, name: str, spared: tuple[str, ...]) -> bool:
    """A function such as `vmap`, which does not know what it calls, calls it for the program."""
    if owner(caller.f_code.co_filename) == "ours":
        return True
    return module_of(caller).startswith(spared) and name in caller.f_code.co_names


@functools.cache
def _redirecting_code(free_variables: int) -> CodeType:
    names: dict[str, Any] = {}
    cells = [f"cell{n}" for n in range(free_variables)]
    exec(compile(_REDIRECT.format(cells=", ".join(cells)), __file__, "exec"), names)
    return names["outer"](*cells).__code__


def _swap(replacements: Mapping[int, Function], spared: tuple[str, ...]) -> None:
    for name, module in list(sys.modules.items()):
        if issubclass(type(module), ModuleType) and not name.startswith(spared):
            # A lazy module would load itself at a plain `vars`.
            names = object.__getattribute__(module, "__dict__")
            if not replacements.keys().isdisjoint(map(id, list(names.values()))):
                pairs = list(names.items())
                names.update({key: replacements[id(old)] for key, old in pairs if id(old) in replacements})
