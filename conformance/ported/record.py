"""For each op and target, a digest of the ports that last passed on the real framework."""

import hashlib
import json
from pathlib import Path

from scatter_ref import ScatterError
from scatter_ref.catalog import OPS
from scatter_ref.porting.modules import module
from scatter_ref.porting.translation import ports_of

from .inputs import calls_of

PATH = Path(__file__).with_name("record.json")


def digest(op: str, target: str) -> str:
    """It covers the code of each call of a default run, and the behaviour that its notes are drawn from."""
    written = []
    for call, _, _ in calls_of(op):
        try:
            ports = ports_of(call, target)
            written += [module(ports), *(repr(port.kernel) for port in ports)]
        except ScatterError as error:
            written.append(error.rule)
    return hashlib.sha256(json.dumps(written).encode()).hexdigest()[:8]


def read() -> dict[str, dict[str, str]]:
    return json.loads(PATH.read_text("utf-8"))


def update(op: str, target: str) -> None:
    """Record today's ports of one op to one target, and forget ops that are gone."""
    record = read()
    record.setdefault(op, {})[target] = digest(op, target)
    lines = [f'"{name}": {json.dumps(record[name], sort_keys=True)}' for name in sorted(record.keys() & OPS)]
    PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
