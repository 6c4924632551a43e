"""Set ports out as Python modules. A `Sequence[Port]` holds one code, in each dtype that it serves."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from ..core.literals import WIDTH, spell
from ..core.rules import listed
from .notes import find_notes
from .port import Port
from .source_call import SourceCall


def module(ports: Sequence[Port]) -> str:
    return _joined([ports], [_function("ported", ports)])


def labelled_module(modes: Sequence[Sequence[Port]], remarks: Sequence[str]) -> str:
    """Each mode under its call and over its notes, in a function named after what sets it apart."""
    settings = [_settings(ports[0].source) for ports in modes]
    blocks: dict[str, str] = {}
    for ports, own in zip(modes, settings, strict=True):
        apart = [f"{name} {text}" for name, text in own.items() if any(s.get(name) != text for s in settings)]
        name = "_".join(re.findall(r"\w+", " ".join(["ported", *apart]).lower()))
        name = f"{name}_{len(blocks) + 1}" if name in blocks else name
        label, notes = comment(_call_line(ports[0].source)), "\n".join(map(comment, find_notes(ports)))
        blocks[name] = f"{label}\n{_function(name, ports)}\n\n{notes}".rstrip()
    return _joined(modes, [*blocks.values(), *map(comment, remarks)])


def comment(text: object) -> str:
    return textwrap.fill(str(text), WIDTH, initial_indent="# ", subsequent_indent="#   ")


def _joined(modes: Sequence[Sequence[Port]], blocks: Sequence[str]) -> str:
    imports = {line for ports in modes for line in ports[0].code.imports}
    return "\n\n\n".join(["\n".join(sorted(imports)), *blocks]) + "\n"


def _function(name: str, ports: Sequence[Port]) -> str:
    code = ports[0].code
    body = "\n".join([*(_dtype_comments(ports) if code.parameters else ()), code.body])
    return f"def {name}({', '.join(code.parameters)}):\n{textwrap.indent(body, '    ')}"


def _dtype_comments(ports: Sequence[Port]) -> Iterator[str]:
    data = ports[0].source.data
    for k, given in enumerate(ports[0].source.inputs):
        if given not in data and given.dtype.name in ("int32", "int64"):
            yield f"# {given.name}: int32 or int64"
        elif given in data[1:] and given.dtype == data[0].dtype:
            yield f"# {given.name}: the dtype of {data[0].name}"
        else:
            names = sorted({port.source.inputs[k].dtype.name for port in ports})
            yield f"# {given.name}: {listed(names)}"


def _call_line(source: SourceCall) -> str:
    settings = _settings(source)
    arguments = [
        f"{name}={settings[name]}"
        if name in settings and k >= len(source.call.args)
        else settings.get(name, name)
        for k, name in enumerate(source.call.arguments)
    ]
    return f"{source.call.op}({', '.join(arguments)})"


def _settings(source: SourceCall) -> dict[str, str]:
    """The arguments that are written into the code, as text. An array inside one goes by its name."""
    inputs = {(given.argument, given.item): given.name for given in source.inputs}

    def spelt(name: str, value: object) -> str:
        if not isinstance(value, tuple | list) or all(name != argument for argument, _ in inputs):
            return spell(value)
        items = [inputs.get((name, k)) or spell(item) for k, item in enumerate(value)]
        return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"

    given = source.call.arguments
    return {name: spelt(name, value) for name, value in given.items() if (name, None) not in inputs}
