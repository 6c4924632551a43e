"""What the recorded run of `python -m audits` found."""

from collections import Counter

from docutils.nodes import make_id

from audits.findings import SOFTWARE, Fault
from audits.record import Seen, load
from scatter_ref.draw import Scene

from .myst import blocks, code, op_link, table, values


def summary() -> str:
    rows = []
    for name, software in SOFTWARE.items():
        record = load(name)
        calls = sum(map(Counter, record.calls.values()), Counter[str]())
        release = f"[{record.versions[software.packages[0]]}]{{.aside}}"
        links = (f"[{fault.title}](#{_anchor(fault)})" for fault in software.faults)
        rows.append([f"**{software.title}** {release}", "<br>".join(links), calls.total(), calls["failed"]])
    return table(["Software", "Faults", "Calls", "Failed"], rows, "compact")


def _anchor(fault: Fault) -> str:
    return make_id(f"fault {fault.name}")


def _smallest(name: str, fault: Fault) -> Seen:
    """A wrong result says more than an exception."""
    failures = filter(fault.matches, load(name).failures)
    return min(failures, key=lambda seen: (seen.end != "wrong", len(seen.excerpt)))


def _call(seen: Seen) -> list[str]:
    """The call, with the two answers as comments."""
    if seen.call is None:
        return [seen.excerpt.splitlines()[0], *(f"# {line.strip()}" for line in seen.reason.splitlines()[:2])]
    got = seen.error if seen.end == "raised" else values(seen.verdict.actual)
    return [seen.excerpt, f"# Expected: {values(seen.case.expected)}", f"# Got:      {_last_clause(got)}"]


def _last_clause(message: str) -> str:
    """onnxruntime leads up to its message with codes and names."""
    kind, found, clause = message.rpartition("Status Message: ")
    return f"{kind.partition(':')[0]}: {clause}" if found else message


def _fault(name: str, fault: Fault) -> str:
    printed = (f"# {label}: {text}" for label, text in load(name).confirmations[fault.name].items())
    script = code(fault.script.read_text("utf-8").rstrip(), *printed)
    drawn = [f"```{{generated-scene}} audits.{fault.name}\n```"] if fault.name in DRAWN else []
    return blocks(
        [
            f"({_anchor(fault)})=\n### {fault.title}",
            fault.note,
            code(*_call(_smallest(name, fault))),
            *drawn,
            f":::{{dropdown}} Reproduce it without scatter_ref\n{script}\n:::",
        ]
    )


def faults() -> str:
    parts = []
    for name, software in SOFTWARE.items():
        record = load(name)
        releases = ", ".join(f"{package} {version}" for package, version in record.versions.items())
        ops = ", ".join(map(op_link, record.calls))
        parts += [f"## {software.title}", f"{{.aside}}\n{releases}. Compared with {ops}: {software.scope}."]
        parts += [_fault(name, fault) for fault in software.faults]
    return blocks(parts)


def differences() -> str:
    rows = [
        [software.title, f"{entry.title}. [{entry.note}]{{.aside}}", entry.kind.capitalize()]
        for software in SOFTWARE.values()
        for entry in software.differences
    ]
    return table(["Software", "Difference", "Why it is no fault"], rows, "compact")


def _scene(name: str, fault_name: str, width: int) -> Scene:
    (fault,) = (fault for fault in SOFTWARE[name].faults if fault.name == fault_name)
    return _smallest(name, fault).verdict.scene("flow", width)


def export_mean(width: int) -> Scene:
    return _scene("torch_export", "export_mean", width)


def mlx_transposed(width: int) -> Scene:
    return _scene("mlx", "mlx_transposed", width)


DRAWN = {export_mean.__name__, mlx_transposed.__name__}
