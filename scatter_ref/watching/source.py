"""Read the statement that a watched call was made by, where its source is at hand."""

import ast
import functools

from ..catalog import OPS, scatters
from ..catalog.call import Call
from ..catalog.statement import Statement, is_changed_in_place, read_statement
from .places import Line, Location, Position
from .sites import miss
from .source_files import parse_file

_UNREAD = (
    "bugs that show only in the source code, such as a result that is thrown away; "
    "to see them, run the code from a file, and with --eager if it is under paddle.jit"
)


def statement_at(place: Location, call: Call) -> Statement:
    """What the source says, or else what the call's hook could tell without it."""
    if place.position is None or place.within or not _can_read(place.at.file, place.position):
        return call.statement
    found = _statement(place.at.file, place.position, call.op, tuple(call.parameters))
    return found if found.source else call.statement


def changes_a_copy(file: str, position: Position) -> bool:
    """For a subscript that is being read, whether its statement only writes into the result."""
    return _can_read(file, position) and _changes_a_copy(file, position)


def _can_read(file: str, position: Position) -> bool:
    """If not, the report says so, once for the file."""
    if position.column is not None and _has_source(file):
        return True
    miss(_UNREAD, Location(Line(file, 0)))
    return False


@functools.lru_cache(maxsize=4096)
def _has_source(file: str) -> bool:
    return bool(parse_file(file).nodes)


@functools.lru_cache(maxsize=4096)
def _changes_a_copy(file: str, position: Position) -> bool:
    whole, node = parse_file(file).nodes.get(position[:2], (None, None))
    return isinstance(node, ast.Subscript) and whole is not None and is_changed_in_place(whole, node)


@functools.lru_cache(maxsize=4096)
def _statement(file: str, position: Position, op: str, parameters: tuple[str, ...]) -> Statement:
    parsed, declared = parse_file(file), OPS[op]
    if position[:2] not in parsed.nodes:
        return Statement()
    whole, node = parsed.nodes[position[:2]]
    is_write = declared in scatters(declared.entry.framework.name)
    if isinstance(node, ast.Subscript) and is_write == isinstance(node.ctx, ast.Load):
        return Statement()
    if position.is_shown and isinstance(whole, ast.Expr):
        whole = ast.Return(whole.value)
    return read_statement(whole, node, declared, parameters, parsed.modules.__contains__)
