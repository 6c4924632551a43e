"""The choices of behaviour that the catalog lists for a call's op."""

import ast
import inspect
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import Any

from scatter_ref.calltext.formatting import spell
from scatter_ref.catalog import OPS
from scatter_ref.core.call import Call

from .arguments import named, parameters, with_argument, without_keyword
from .rewriting import Patch, end_of, replacing, rewrite

NOT_GIVEN = "not given"


def choices(call: Call) -> list[dict[str, Any]]:
    """Each mode with its `options` and its present `value`, as call text."""
    found, given = [], named(call)
    for name, options in _options(call).items():
        value = given.get(name, parameters(call)[name].default)
        value = NOT_GIVEN if value is inspect.Parameter.empty or _is_sentinel(value) else spell(value)[:40]
        found.append({"name": name, "options": list(dict.fromkeys([*options, value])), "value": value})
    return found


def _is_sentinel(default: object) -> bool:
    """Such a default has no spelling, so it is chosen by leaving the argument out."""
    return isinstance(default, Enum)


def _options(call: Call) -> dict[str, dict[str, Any]]:
    known = parameters(call)
    return {
        name: ({NOT_GIVEN: None} if _is_sentinel(known[name].default) else {}) | {spell(v): v for v in values}
        for name, values in OPS[call.op].entry.modes.items()
        if name in known
    }


def edit(text: str, calls: Sequence[Call], call: int, name: str, value: str) -> tuple[str, list[Call]]:
    options = _options(calls[call]).get(name, {}) if call < len(calls) else {}
    if value not in options:
        raise ValueError(f"This call has no mode {name}={value}.")
    old, drops = calls[call], value == NOT_GIVEN
    new = without_keyword(old, name) if drops else with_argument(old, name, options[value])

    def guesses(nodes: list[ast.AST]) -> Iterator[list[Patch]]:
        written = [node for node in nodes if isinstance(node, ast.Call) and (node.args or node.keywords)]
        for node in written:
            arguments: list[ast.expr | ast.keyword] = [*node.args, *node.keywords]
            keyword = next((keyword for keyword in node.keywords if keyword.arg == name), None)
            if keyword and drops:
                yield [Patch(end_of(arguments[arguments.index(keyword) - 1]), end_of(keyword), "")]
            elif keyword:
                yield [replacing(keyword.value, value)]
            elif name not in named(old):
                yield [Patch(end_of(arguments[-1]), end_of(arguments[-1]), f", {name}={value}")]
            else:
                for argument in node.args:
                    if isinstance(argument, ast.Constant) and spell(argument.value) == spell(
                        named(old)[name]
                    ):
                        yield [replacing(argument, value)]

    return rewrite(text, [*calls[:call], new, *calls[call + 1 :]], guesses, settled=call + 1)
